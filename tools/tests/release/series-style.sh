#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each patch of the series passes checkpatch.pl --strict.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

tree=$("$TOP/tools/vm/build-kernel" --source)
check "make series" "$TOP/packaging/make-series"
lacks "no sign-off is made up" '^Signed-off-by' "$(cat "$BUILD"/series/*.patch)"

# FILE_PATH_CHANGES asks for a MAINTAINERS entry, which like the sign-off needs a person.
for patch in "$BUILD"/series/*.patch; do
	ignored=FILE_PATH_CHANGES
	[[ $patch != */0000-* ]] || continue
	if grep -q '^+++ b/tools/.*\.[ch]$' "$patch"; then
		ignored+=" $(sed 's/#.*//' "$TOP/scripts/checkpatch-user-space" | xargs)"
	fi
	check "${patch##*/}" perl "$tree/scripts/checkpatch.pl" --root "$tree" --strict --terse \
		--show-types --showfile --no-signoff --ignore "${ignored// /,}" \
		--typedefsfile "$TOP/scripts/checkpatch-typedefs" "$patch"
done
finish
