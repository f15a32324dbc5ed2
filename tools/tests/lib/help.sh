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

# Each command, and each spelling of its options: "-o VALUE", or "--format csv" for each choice.
offered_options() {
	local command

	for command in $(help_commands); do
		help_options "$command" | awk -v command="$command" '{
			names = $1 ~ /,$/ ? 2 : 1
			sub(/,$/, "", $1)
			value = $(names + 1)
			count = split(value ~ /\|/ ? value : value ? "VALUE" : "", values, "|")
			for (n = 1; n <= names; n++)
				for (v = count ? 1 : 0; v <= count; v++)
					print command, $n (v ? " " values[v] : "")
		}'
	done
	help_keys | sed 's/^/report --by /'
}

offered_symbols() {
	local library

	for library in libmemprof.so.1 libmemprof-trace.so.1 libmemprof-heap.so; do
		exported_symbols $library | sed "s/^/$library /; s/@@/@/"
	done
}
