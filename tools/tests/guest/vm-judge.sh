#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Holds the IBS model to a judge that shares nothing with memprof: Linux's own
# ibs_op driver and Debian's perf must tell the truth about a known program.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# record OPTIONS PERF-COMMAND...: leaves a line for each sample in a case's region, as
# "CASE FUNCTION-IS-RIGHT PHYSICAL-IS-RIGHT LATENCY DESCRIPTION".
record() {
	local options=$1

	shift
	preset=$options
	# shellcheck disable=SC2086 # several options
	vm --cpus 4 $options -- perf "$@" --phys-data -c 1024 -m 8M --no-bpf-event -B -N -q \
		-o perf.data -- ibs-known >cases
	equal "$preset: perf $1 runs" 0 $?
	perf script -f -i perf.data -F ip,sym,addr,phys_addr,data_src,weight 2>/dev/null | awk '
		function hex(text, value, i) {
			for (i = 1; i <= length(text); i++)
				value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
			return value
		}
		NR == FNR { symbol[$1] = $2; start[$1] = $3; size[$1] = $4; physical[$1] = $5; next }
		{
			for (name in start) {
				offset = hex($1) - start[name]
				if (offset < 0 || offset >= size[name])
					continue
				# Only the first huge page is known to be contiguous.
				error = hex($NF) - physical[name] - offset
				print name, $(NF - 1) == symbol[name],
					(offset < 2 ^ 21 ? error : error % 2 ^ 21) == 0, $(NF - 3), $0
			}
		}' cases - >samples
}

# judge CASE DESCRIPTION [PERCENT]: that much of the case's own samples is so described.
judge() {
	between "$preset: $1 is '$2'" "${3:-95}" 100 "$(WANTED=$2 awk -v name="$1" '
		$1 == name && $2 { all++; right += $0 ~ ENVIRON["WANTED"] }
		END { print (all >= 50 ? 100 * right / all : "only " all + 0 " samples") }' samples)"
}

median_latency() {
	awk -v name="$1" '$1 == name && $2 { print $4 }' samples | sort -n |
		awk '{ seen[NR] = $1 } END { print seen[int(NR / 2)] }'
}

judge_placement() {
	equal "$preset: every physical address is true" 0 "$(awk '!$3' samples | wc -l)"
	equal "$preset: every function is true" 0 "$(awk '!$2 && $1 !~ /-cache$/' samples | wc -l)"
	judge dram "LOAD.*LVL (Local )?RAM"
	judge remote-dram "LOAD.*LVL Remote.*RAM"
	judge remote-cache "LOAD.*LVL Remote.*[Cc]ache" 90
	for name in store vector masked-vector string; do judge $name "OP STORE"; done
	for name in atomic atomic-pair; do judge $name "LCK Yes"; done
	between "$preset: remote DRAM is slower" 1.8 2.2 \
		"$(awk "BEGIN { print $(median_latency remote-dram) / $(median_latency dram) }")"
}

# The near levels need --icount: on a slow host the timer's ticks would sweep the caches.
record "--cpu zen4 --icount" mem record
judge_placement
judge l1 "LOAD.*LVL L1 " 90
judge l2 "LOAD.*LVL L2 " 90
judge l3 "LOAD.*LVL L3 " 85
judge peer-cache "LOAD.*LVL .*same node.*cache" 90

# With a thread for each CPU, atomic instructions take another way through QEMU.
record "--cpu zen3" record -e ibs_op/cnt_ctl=1/ -d -W
judge_placement
finish
