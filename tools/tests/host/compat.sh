#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a release promised still holds: its headers, tags, symbols, options, output
# keys and traces. Anything may be added.
# When this fails, mend the change, not compat/.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/help.sh
. "$TOP/tools/tests/lib/help.sh"
# shellcheck source=tools/tests/compat/outputs.sh
. "$TOP/tools/tests/compat/outputs.sh"

compat=$TOP/tools/tests/compat
compile=(cc -std=gnu11 -Wall -Werror -I"$TOP"/{include/uapi,tools/libmemprof/include,drivers})

# changes OLD-JSON: what the JSON on standard input has changed or lacks.
changes() {
	jq -nr --slurpfile old <(echo "$1") -f "$compat/changes.jq" 2>&1
}

csv_as_json() {
	sqlite3 -json :memory: ".import --csv '$1' rows" "select * from rows"
}

old='{"rows": [{"n": 1, "text": "*", "gap": null}]}'
equal "an added key is no change" "" \
	"$(changes "$old" <<<'{"rows": [{"more": 2, "n": 1, "text": "new", "gap": null}]}')"
equal "a changed value is one, and so is a missing key" \
	$'.rows[0].n: 1 became 2\n.rows[0].text is missing\n.rows[0].gap: null became 0' \
	"$(changes "$old" <<<'{"rows": [{"n": 2, "gap": 0}]}')"
equal "and a missing row" ".rows: 1 items became 0" "$(changes "$old" <<<'{"rows": []}')"
matches "and no output at all" . "$(changes "$old" </dev/null)"

json_keys x <<<"$old" >old-keys
equal "a list of keys allows another" "" \
	"$(json_keys x <<<'{"rows": [{"more": 2, "n": 1, "text": "", "gap": 0}]}' | dropped old-keys)"
equal "but misses a renamed one" "x json rows gap" \
	"$(json_keys x <<<'{"rows": [{"n": 1, "text": "", "gap_ns": 0}]}' | dropped old-keys)"

check "the test of the tags builds" \
	"${compile[@]}" -o tags "$compat/tags.c" "$TOP"/drivers/memprof/marshal{,_tables}.c
check "every field keeps its tag" ./tags

for release in "$compat"/v*; do
	version=${release##*/}
	for bits in 64 32; do
		check "$version: the kernel's constants and layouts, in $bits bits" \
			"${compile[@]}" -m$bits -fsyntax-only "$release/kernel-abi.c"
	done
	check "$version: the libraries' layouts and functions" \
		"${compile[@]}" -fsyntax-only "$release/library-api.c"
	equal "$version: exported symbols" "" "$(offered_symbols | dropped "$release/symbols")"
	equal "$version: commands and options" "" "$(offered_options | dropped "$release/options")"

	cp "$release"/pair/*.data .
	between "$version: the keys are listed" 1000 9999 "$(wc -l <"$release/keys")"
	equal "$version: the keys of JSON, CSV and SQLite" "" "$(offered_keys | dropped "$release/keys")"
	mapfile -t outputs <"$release/pair/outputs.jsonl"
	between "$version: the pair has its outputs" 5 99 "${#outputs[@]}"
	for old in "${outputs[@]}"; do
		read -ra command < <(jq -r .command <<<"$old")
		equal "$version: ${command[*]}" "" \
			"$(memprofctl "${command[@]}" --format json | changes "$(jq .output <<<"$old")")"
	done

	for trace in "$release"/*.data; do
		name=$(basename "$trace" .data)
		cp "$trace" .
		check "$version: $name opens" memprofctl dump -i "$name.data" --format csv -o dump.csv
		cp "$release/$name.dump.csv" old.csv
		equal "$version: $name, its samples" "" \
			"$(csv_as_json dump.csv | changes "$(csv_as_json old.csv)")"
		mapfile -t reports <"$release/$name.reports.jsonl"
		between "$version: $name has its reports" 16 99 "${#reports[@]}"
		equal "$version: $name, one unattributed share in all of them" 1 \
			"$(jq .summary.unattributed "$release/$name.reports.jsonl" | sort -u | wc -l)"
		for old in "${reports[@]}"; do
			key=$(jq -r .summary.by <<<"$old")
			equal "$version: $name, by $key" "" "$(memprofctl report -i "$name.data" \
				--by "$key" --limit 10 --format json | changes "$old")"
		done
	done
done
finish
