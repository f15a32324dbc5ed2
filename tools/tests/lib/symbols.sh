# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of symbols: builds of symbol-target.c, and what a trace calls their parts.

TARGET=$TOP/tools/tests/programs/symbol-target.c
unset DEBUGINFOD_URLS

# build FILE TAG [OPTION...]
build() {
	"${COMPILER:-gcc}" -O2 -g -Wl,--build-id -DTAG="$2" -o "$1" "$TARGET" "${@:3}"
}

library() {
	build "$@" -shared -fPIC
}

# column NAME KEY: that column of the samples of NAME.data, on one line.
column() {
	memprofctl dump -i "$1.data" --format json 2>/dev/null | jq -r "[.rows[].$2] | join(\" \")"
}

# names NAME: the functions, and then the objects.
names() {
	echo "$(column "$1" function), $(column "$1" object)"
}

# named TAG: what names() gives for one use of that build.
named() {
	echo "hot_$1 hot_$1, data_$1 bss_$1"
}

# row_names NAME KEY: the names in that report, a line each.
row_names() {
	memprofctl report -i "$1.data" --by "$2" --limit 0 --format json 2>/dev/null | jq -r '.rows[].name'
}

notes() {
	memprofctl report -i "$1.data" --by function --format json 2>/dev/null | jq -r '.summary.notes[]'
}

# line_of WHAT: the line of the target's source that is marked so.
line_of() {
	grep -n "the $1's line" "$TARGET" | cut -d: -f1
}
