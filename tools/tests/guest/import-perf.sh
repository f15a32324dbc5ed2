#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What Debian's perf records in the guest is imported as perf script itself reads it.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/reports.sh"

# shellcheck disable=SC2317 # it runs in the guest
record_all() {
	local all=(-c 16384 -m 2M --no-bpf-event -N -B -q --phys-data --sample-cpu)

	perf mem record "${all[@]}" -g -o file.data -- ibs-known >/dev/null &&
		perf record -e ibs_op/cnt_ctl=1/ -d -W -z "${all[@]}" -o - -- \
			sh -c 'ibs-known >/dev/null' >pipe.data &&
		perf record -e ibs_op/cnt_ctl=1/,page-faults/period=16/ -R -d -W --threads=cpu \
			"${all[@]}" -o folder.data -- ibs-known >/dev/null
}

script() {
	perf script -f -i "$source" --ns -G -F "$1" 2>/dev/null
}

# ours COLUMN...: a line for each sample, spelt as perf does.
ours() {
	fields "$@" | tr ' /' '\n ' | sed -E 's/0x//g; s/(^| )-/\10/g' | sort
}

# same TITLE PERF-LINES OUR-LINES
same() {
	if [ "$(wc -l <<<"$2")" -ge 100 ] && [ "$2" = "$3" ]; then
		pass "$source: $1"
	else
		fail "$source: $1" "$(wc -l <<<"$2") lines" "$(diff <(echo "$2") <(echo "$3"))"
	fi
}

check "perf records in the guest" vm --cpus 4 --cpu zen4 -- bash -c \
	"$(declare -f record_all); record_all"
for source in file.data pipe.data folder.data; do
	check "$source is imported" memprofctl import $source
	same "every task, CPU, time and address" "$(script pid,tid,cpu,time,addr,phys_addr |
		tr -d '.:[]' | tr / ' ' | awk '{ sub(/^0+/, "", $4); $3 += 0; print }' | sort)" \
		"$(ours pid tid cpu time_ns addr phys)"
	# perf script shows no ip for a pipe.
	if [ $source != pipe.data ]; then
		same "every ip" "$(script ip | tr -d ' ' | sort)" "$(ours ip)"
		same "the program's functions" \
			"$(script ip,sym | awk '$2 ~ /^(load|store)$/ { print $1, $2 }' | sort)" \
			"$(ours ip function | awk '$2 ~ /^(load|store)$/')"
	else
		matches "$source: functions after a fork and an exec" "^load$" "$(ours function)"
	fi
	equal "$source: the engine is known to be emulated" "ibs true" \
		"$(summary_of '"\(.engine) \(.emulated)"')"
	# From the registers, import decodes more strictly than the kernel does.
	[ $source != folder.data ] || continue
	same "each load's level and latency" "$(script addr,data_src,weight | awk '/OP LOAD/ {
		level = 0
		if (match($0, /LVL L[123] /)) level = "l" substr($0, RSTART + 5, 1)
		else if (/LVL LFB/) level = "fill-buffer"
		else if (/same node.*cache/) level = "peer-cache"
		else if (/LVL Remote.*[Cc]ache/) level = "remote-cache"
		else if (/LVL Remote.*RAM/) level = "remote-dram"
		else if (/LVL (Local )?RAM/) level = "dram"
		else if (/LVL Uncached/) level = "uncached"
		else if (/LVL I.O/) level = "io"
		print "load", $1, level, $NF
	}' | sort)" "$(ours op addr level latency | grep ^load)"
done
matches "the registers give levels too" "^l1$" "$(ours level)"
finish
