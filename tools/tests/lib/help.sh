# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What memprofctl and the libraries say that they offer, one item a line.

help_commands() {
	memprofctl --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\).*/\1/p'
}

# help_options COMMAND: such as "-o, --output FILE" and "--format text|csv|json".
help_options() {
	memprofctl "$1" --help | sed -nE 's/^  (-., |    )(--[^ ]+( [^ ]+)?).*/\1\2/p' | sed 's/^ *//'
}

help_keys() {
	memprofctl report --help | sed -n '/^KEY is/,$s/^  \([a-z]\+\).*/\1/p'
}

# exported_symbols LIBRARY: with their versions, if they have any.
exported_symbols() {
	nm -D --defined-only "$BUILD/lib/$1" | awk '$2 != "A" { print $3 }'
}
