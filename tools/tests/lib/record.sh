# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of record: many recordings in one boot, judged on the host afterwards.

# in_guest FUNCTION [VM-OPTION...]: runs it in the guest, with the three functions below.
# The C library's debug file is hidden there: only some machines have it, and it is slow to read.
in_guest() {
	local name=$1

	shift
	check "the guest runs $name" vm "$@" -- bash -c \
		"$(declare -f attempt rec start "$name")
		[ ! -d /usr/lib/debug ] || mount -t tmpfs none /usr/lib/debug
		$name; :"
}

# attempt NAME COMMAND...: keeps its status in NAME.status, and its messages in NAME.err.
attempt() {
	"${@:2}" 2>"$1.err"
	echo $? >"$1.status"
}

# rec NAME OPTION...: records to NAME.data.
rec() {
	attempt "$1" memprofctl record -o "$1.data" "${@:2}"
}

# start COMMAND...: starts it in the background, and sets $ready to the first line that it prints.
start() {
	# shellcheck disable=SC2034
	read -r ready < <(exec "$@")
}

# outcome TITLE NAME STATUS [REGEX]: what became of an attempt.
outcome() {
	if [ "$(<"$2.status")" = "$3" ] && { [ $# = 3 ] || grep -aEq -- "$4" "$2.err"; }; then
		pass "$1"
	else
		fail "$1" "expected status $3 and: ${4-}" "got $(<"$2.status") and: $(<"$2.err")"
	fi
}

# samples NAME CONDITION [VALUE]: prints VALUE for each sample of NAME.data that meets the awk
# condition. Both may use the columns of dump, with "fn" for the function, and the "slot" of known.
samples() {
	[ -e "$1.csv" ] || memprofctl dump -i "$1.data" --format csv >"$1.csv" 2>"$1.warnings"
	awk -F, '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		{
			time = $at["time_ns"]; cpu = $at["cpu"]; cpu_node = $at["cpu_node"]
			pid = $at["pid"]; tid = $at["tid"]; comm = $at["comm"]; ip = $at["ip"]
			fn = $at["function"]; addr = $at["addr"]; phys = $at["phys"]; op = $at["op"]
			mem_node = $at["mem_node"]; level = $at["level"]; latency = $at["latency"]
			page_size = $at["page_size"]
			slot = addr ~ /^0x5.[0-3].....$/ ? substr(addr, 4, 1) : ""
			known = fn ~ /^known_/ && slot != ""
		}
		'"$2 { print ${3:-1} }" "$1.csv"
}

count() {
	samples "$@" | wc -l
}

# distinct NAME CONDITION VALUE: the values that occur, on one line.
distinct() {
	samples "$@" | sort -u | xargs
}

# share TITLE PERCENT NAME POPULATION CONDITION: holds for so many of at least 100 samples.
share() {
	local all right

	all=$(count "$3" "$4")
	right=$(count "$3" "($4) && ($5)")
	if [ "$all" -ge 100 ] && [ $((100 * right)) -ge $(($2 * all)) ]; then
		pass "$1"
		echo "# $right of $all"
	else
		fail "$1" "$right of $all samples with $4 have $5" "$(<"$3.err")"
	fi
}

summary() {
	memprofctl report -i "$1.data" --by cpu --format json 2>/dev/null | jq -r ".summary.$2"
}
