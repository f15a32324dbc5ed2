#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The keys that a release's stat had are still there. host/compat.sh holds all the rest.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/compat/outputs.sh
. "$TOP/tools/tests/compat/outputs.sh"

offered_stat_keys >keys
for release in "$TOP"/tools/tests/compat/v*; do
	between "${release##*/}: the keys are listed" 50 999 "$(wc -l <"$release/stat-keys")"
	equal "${release##*/}: the keys of stat" "" "$(dropped "$release/stat-keys" <keys)"
done
finish
