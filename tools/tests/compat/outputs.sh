# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The outputs that programs read, and their keys, one a line. The functions
# work in a folder that has a release's pair/before.data and pair/after.data.

# The commands whose JSON is held value by value, beside the reports of each trace.
PAIR_COMMANDS=(
	"report -i before.data"
	"dump -i before.data --limit 2"
	"flow -i before.data --site make_queue --limit 2"
	"diff before.data after.data --threshold 5"
	"apply -i before.data"
)

# dropped OLD-LIST: its lines that standard input lacks.
dropped() {
	comm -23 <(sort "$1" || echo "$1") <(sort)
}

# json_keys LABEL: the tables of the JSON on standard input, and their keys.
json_keys() {
	jq -r --arg name "$1" 'to_entries[] | .key as $table | .value |
		if type == "array" then .[] else . end | keys[] | "\($name) json \($table) \(.)"' |
		sort -u
}

csv_keys() {
	sed -n '1s/,/\n/gp' | sed "s/^/$1 csv rows /"
}

# keys_of LABEL ARGUMENT...
keys_of() {
	memprofctl "${@:2}" --format json | json_keys "$1"
	memprofctl "${@:2}" --format csv 2>/dev/null | csv_keys "$1"
}

# A column's type is a part of its line.
sqlite_keys() {
	memprofctl export -i before.data --format sqlite -o keys.db 2>/dev/null
	sqlite3 keys.db "select 'export sqlite ' || tables.name || ' ' || columns.name || ' ' ||
		iif(tables.type = 'table', columns.type, 'view')
		from sqlite_master tables, pragma_table_info(tables.name) columns
		where tables.type != 'index';
		select 'export sqlite info-row ' || key from info"
}

# Each line is: COMMAND FORMAT TABLE KEY. It needs lib/help.sh.
offered_keys() {
	local command key

	for key in $(help_keys); do
		keys_of "report:$key" report -i before.data --by "$key"
	done
	for command in "${PAIR_COMMANDS[@]}"; do
		# shellcheck disable=SC2086
		keys_of "${command%% *}" $command
	done
	sqlite_keys
}

# The same for stat, which needs the guest.
offered_stat_keys() {
	# shellcheck disable=SC2016
	vm -- sh -c 'for format in json csv; do
		memprofctl stat -e page-faults --format $format -o once.$format -- true &&
		memprofctl stat -e page-faults --format $format -o often.$format -I 1s -- true || exit
	done' >&2
	json_keys stat <once.json
	csv_keys stat <once.csv
	json_keys stat:interval <often.json
	csv_keys stat:interval <often.csv
}
