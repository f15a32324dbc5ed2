#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each patch of the series passes checkpatch.pl --strict.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

tree=$("$TOP/tools/vm/build-kernel" --source)
check "make series" "$TOP/packaging/make-series"
lacks "no sign-off is made up" '^Signed-off-by' "$(cat "$BUILD"/series/*.patch)"

mkdir copy
cp -r "$TOP"/{Documentation,drivers,include,packaging,patches,selftests,tools} copy
touch copy/tools/memprofctl/new.c
refused "a file that no patch takes is named" 1 'takes: tools/memprofctl/new.c$' \
	copy/packaging/make-series
rm copy/tools/memprofctl/new.c copy/tools/install.mk
refused "and so is one that has gone" 1 'tools/install.mk' copy/packaging/make-series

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
