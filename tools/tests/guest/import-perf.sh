#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What Debian's perf records in the guest is imported as perf script itself reads it.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/import.sh"

record_all() {
	local all=(-c 8192 -m 2M --no-bpf-event -N -q --phys-data --sample-cpu)

	perf mem record "${all[@]}" -B -o file.data -- ibs-known >/dev/null &&
		perf record -e ibs_op/cnt_ctl=1/ -d -W -g -z "${all[@]}" -o - -- \
			sh -c 'ibs-known >/dev/null' >pipe.data &&
		perf record -e ibs_op/cnt_ctl=1/,cpu-clock/period=10000000/ -R -d -W --threads=cpu \
			"${all[@]}" -B -o folder.data -- ibs-known >/dev/null
}

# Both of these print "time/pid/tid/cpu/ip/addr/phys/function", with ibs-known's functions only.
by_perf() {
	perf script -f -i "$1" --ns -G -F pid,tid,cpu,time,ip,sym,dso,addr,phys_addr 2>/dev/null |
		awk '{
			gsub(/[.:]/, "", $3); sub(/^0+/, "", $3); gsub(/[][]/, "", $2)
			for (i = 4; i < NF; i++)
				if ($i ~ /^\(.*\)$/) last = i
			name = $last ~ /ibs-known/ && $(last - 1) !~ /[[@]/ ? $(last - 1) : "-"
			print $3 "/" $1 "/" $2 + 0 "/" $(last - 2) "/" $4 "/" $NF "/" name
		}' | sort
}

by_import() {
	fields time_ns pid tid cpu ip addr phys function | tr ' ' '\n' | sed 's/0x//g; s,/-,/0,g' | sort
}

check "perf records in the guest" vm --cpus 4 --cpu zen4 -- bash -c \
	"$(declare -f record_all); record_all"
finish
