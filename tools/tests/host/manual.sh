#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The man pages and the completion agree with the programs that they describe.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/help.sh
. "$TOP/tools/tests/lib/help.sh"
# shellcheck source=tools/memprofctl/completion.bash
. "$TOP/tools/memprofctl/completion.bash"
# shellcheck source=tools/tests/compat/outputs.sh
. "$TOP/tools/tests/compat/outputs.sh"

pages=$TOP/Documentation/man
page=$pages/memprofctl.1.rst

# section TITLE: the text of memprofctl(1) from that title to the next.
section() {
	awk -v title="$1" '/^(---+|===+)$/ { inside = previous ~ "^" title "( |$)"; next }
		inside { print previous } { previous = $0 }' "$page"
}

# described COMMAND: its section, and those that it says it takes.
described() {
	local shared

	section "$1"
	for shared in $(section "$1" | grep -owE 'TARGETS|SAMPLING|FILTERS') COMMANDS; do
		section "$shared"
	done
}

# Reduces lines of options to their spellings, and whether they take a value.
spellings() {
	sed -nE 's/^((-., )?--[a-z][a-z0-9-]*)( [^ ]+)?(  .*|$)/\1\3/p' | sed -E 's/ [^- ][^ ]*$/=/' | sort
}

# absent TEXT WORD...: the words that the text lacks.
absent() {
	local text=$1 word

	shift
	for word; do
		grep -qwF -- "$word" <<<"$text" || echo "$word"
	done
}

# completions WORD...: for the last word of "memprofctl WORD...".
completions() {
	COMP_WORDS=(memprofctl "$@")
	COMP_CWORD=$#
	_memprofctl
	echo "${COMPREPLY[*]}"
}

for source in "$pages"/*.rst; do
	check "$(basename "$source" .rst) converts without a warning" \
		rst2man --halt=warning "$source" /dev/null
done

mapfile -t commands < <(help_commands)
mapfile -t keys < <(help_keys)
between "--help lists the commands" 11 99 "${#commands[@]}"
for command in "${commands[@]}"; do
	listed=$(help_options "$command")
	equal "memprofctl(1) has just the options of $command" \
		"$(spellings <<<"$listed")" "$(described "$command" | spellings)"
	mapfile -t words < <(grep '|' <<<"$listed" | sed 's/.* //; s/|/\n/g')
	[ "$command" != report ] || words+=("${keys[@]}")
	[ ${#words[@]} = 0 ] ||
		equal "and their values" "" "$(absent "$(described "$command")" "${words[@]}")"
	equal "and they complete" "$(grep -oE -- '--[^ ]+' <<<"$listed" | paste -sd ' ')" \
		"$(completions "$command" --)"
done

mapfile -t words < <({
	exported_symbols libmemprof.so.1
	exported_symbols libmemprof-trace.so.1
} | sed -E 's/(_sized)?@.*//')
between "the libraries export functions" 40 999 "${#words[@]}"
equal "libmemprof(3) has them all" "" "$(absent "$(<"$pages/libmemprof.3.rst")" "${words[@]}")"

# documented COMMANDS PAGE...: the pages have each table and key of those commands as a literal.
# shellcheck disable=SC2016
documented() {
	local -a names

	mapfile -t names < <(awk -v commands="^($1)(:|$)" '$1 ~ commands && !/page-faults|info-row/ {
		print $3; print $4 }' keys | sort -u)
	between "there are keys of $1" 10 999 "${#names[@]}"
	equal "and ${*:2} has them all" "" "$(absent "$(cd "$TOP/Documentation" && cat "${@:2}" |
		tr '\n' ' ' | grep -oE '``[^`]+``')" "${names[@]}")"
}

cp "$TOP"/tools/tests/compat/v1/pair/*.data .
offered_keys | cat - "$TOP"/tools/tests/compat/v*/stat-keys >keys
documented 'report|dump|flow|diff|apply' keys.rst
documented stat counting.rst keys.rst
documented export exporting.rst

touch "one trace" other
equal "commands complete" "record report" "$(completions re)"
equal "and after help" "diff dump" "$(completions help d)"
equal "an unknown command has no options" "" "$(completions nonsense --)"
equal "a prefix of options" "--shared-threads --shared-processes" "$(completions dump --shared-)"
equal "choices" "text csv json html" "$(completions report --format '')"
equal "choices after =" "text csv json" "$(completions dump --format =)"
equal "a choice begun after =" csv "$(completions dump --format = c)"
equal "choices that begin alike" "remote remote-dram" "$(completions top --order re)"
equal "report keys" "${keys[*]}" "$(completions report --by '')"
equal "a file, spaces and all" "one trace" "$(completions report -i on)"
equal "no files for a number" "" "$(completions report --limit '')"
equal "options after a value" "--remote" "$(completions report --site a.c : 12 --rem)"
equal "files as operands" other "$(completions diff ot)"
equal "the program to record" mktrace "$(completions record -c 4096 -g -- mktrac)"
equal "its arguments are files" other "$(completions record -o x ls -l ot)"
equal "and not our options" "" "$(completions record -- ls --ke)"
finish
