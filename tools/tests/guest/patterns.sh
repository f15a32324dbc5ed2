#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each example gets its verdict, and its fix has the predicted effect.
# Functions run in the guest, and what is in single quotes is for jq or another shell.
# shellcheck disable=SC2016,SC2317
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

PATH=$BUILD/examples:$PATH

examples() {
	# Or the heap's first pages lie wherever a program happens to start, and shares vary.
	local at_home=(numactl --preferred 0)
	# A loop takes 512 ops for two pages, and a multiple of that would stay in step with interleaving.
	local period=1792

	echo 40000 >/sys/kernel/memprof/min_timer_period
	for example in remote-after-allocation alternating concurrent-read-mostly concurrent-written \
		false-sharing matrices; do
		rec "$example" --all-user -c "$period" -- "${at_home[@]}" "$example"
		rec "$example-fixed" --all-user -c "$period" -- "${at_home[@]}" "$example" --fixed
		rec "$example-timer" --engine timer -c 40000 -- "$example"
	done
	rec healthy --all-user -c "$period" -- healthy
}

# bare NAME JQ: of the report without --by.
bare() {
	memprofctl report -i "$1.data" --format json | jq -r "$2"
}

# changed NAME SITE JQ: of that site's row in the diff of the example and its fixed variant.
changed() {
	memprofctl diff "$1.data" "$1-fixed.data" --limit 0 --format json |
		jq -r "first(.rows[] | select(.name == \"$2\")) | $3"
}

# judged EXAMPLE PATTERN SITE ADVICE
judged() {
	outcome "$1 is recorded" "$1" 0
	equal "$1: the first finding" "$2 heap $3" "$(bare "$1" '.rows[0] | "\(.pattern) \(.kind) \(.site)"')"
	matches "$1: its advice" "$4" "$(bare "$1" '.rows[0].advice')"
	# One sigma of a share is at most 1.2 points with these 2,000 samples.
	between "$1: the fix gives the predicted remote share, in points" -8 8 \
		"$(changed "$1" "$3" '.remote_percent_after - .predicted_remote_percent')"
	equal "$1: the timer engine names the same object and pattern" "$2 $3" \
		"$(bare "$1-timer" '.rows[0] | "\(.pattern) \(.site)"')"
}

cured() {
	equal "$1: diff calls the fix better" better "$(changed "$1" "$2" .change)"
	equal "$1: and nothing is left to fix" nothing-to-fix "$(bare "$1-fixed" .summary.verdict)"
}

in_guest examples --icount

judged remote-after-allocation remote-after-allocation make_table 'numa_alloc_onnode\(8388608, 1\)'
cured remote-after-allocation make_table
matches "it says who touched it first, and where" 'First touch: .* in fill \(example.h:[0-9]+\) on node 0' \
	"$(memprofctl report -i remote-after-allocation.data)"
refused "diff can fail a job on the way back" 1 . \
	memprofctl diff --threshold 10 remote-after-allocation{-fixed,}.data

judged alternating alternating make_buffer '[Pp]in|run_on_node|taskset'
cured alternating make_buffer

judged concurrent-read-mostly concurrent-read-mostly make_index 'replicate .* 8.0 MiB'
cured concurrent-read-mostly make_index

judged concurrent-written concurrent-written make_grid interleave
equal "concurrent-written: one node held it all" 0 "$(distinct concurrent-written 'fn == "sum"' mem_node)"
on_0='cpu == 0 && (fn == "sum" || fn == "fill")'
between "and the fix gives the other half of the accesses" 0.42 0.58 "$(awk "BEGIN { print \
	$(count concurrent-written-fixed "$on_0 && mem_node == 1") / $(count concurrent-written-fixed "$on_0") }")"

judged false-sharing false-sharing make_counters 'pad .* offsets 0 .* 8 '
equal "false-sharing: the fix ends the traffic between the nodes" true \
	"$(changed false-sharing make_counters '.remote_traffic_after * 10 < .remote_traffic_before')"
equal "false-sharing: and nothing is left to fix" nothing-to-fix \
	"$(bare false-sharing-fixed .summary.verdict)"

judged matrices concurrent-read-mostly make_matrix replicate
cured matrices make_matrix
matches "matrices: one of the 193 is named" '1 of 193 from there' "$(memprofctl report -i matrices.data)"
between "and it has this percentage of the remote DRAM traffic" 98 100 \
	"$(bare matrices '100 * .rows[0].remote_dram / .summary.remote_dram')"

equal "healthy" nothing-to-fix "$(bare healthy .summary.verdict)"
finish
