#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The report without --by, and when advice is withheld.
# Functions are called through trace().
# shellcheck disable=SC2317
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/verdict.sh"

verdict() {
	memprofctl report -i "$1" --format json | jq -r .summary.verdict
}

one_screen() {
	between "$1 has at most 23 lines" 1 23 "$(wc -l <<<"$2")"
	between "$1 has at most 80 columns" 1 80 "$(wc -L <<<"$2")"
}

trace slow "block emulated=1" "sample $ANYWHERE $FROM_0 op=store n=1000" \
	"sample $ANYWHERE $FROM_1 n=2900" "sample addr=0x1000 $FROM_0 n=100"
text=$(memprofctl report -i slow)
one_screen "one finding" "$text"
for fact in 'Remote pages: 72.5% \(71.1-73.9\)' 'Unattributed: 2.5%' 'to node 0' \
	'^1\. make_table#1: remote-after-allocation' 'heap, 8.0 MiB, allocated at table.c:42' \
	'First touch: app/100 in fill \(table.c:50\) on node 0' \
	'Lives on node 0; used from node 1 by worker/101' \
	'At stake: 100.0% .* of remote traffic, 84.1% of all latency' \
	'numa_alloc_onnode\(8388608, 1\)' 'DRAM traffic 72.5% -> 0.0%' emulated; do
	matches "it says: $fact" "$fact" "$text"
done
equal "JSON has the finding and the matrix" "findings place 0 2" \
	"$(memprofctl report -i slow --format json |
		jq -r '[.summary.verdict, .rows[0].remedy, .rows[0].predicted_run_remote_percent,
			(.matrix | length)] | join(" ")')"
matches "so has CSV" '^make_table#1,heap,8388608,remote-after-allocation,3900,' \
	"$(memprofctl report -i slow --format csv 2>/dev/null)"

many() {
	begin emulated=1
	for i in 1 2 3 4 5 6 7 8; do
		echo "alloc addr=0x7f000${i}000000 size=8M chain=make_$i"
		echo "sample addr=0x7f000${i}000000~8M $FROM_1 n=${i}00"
	done
}
trace many many
text=$(memprofctl report -i many)
one_screen "eight findings" "$text"
matches "the worst is first" '^1\. make_8' "$text"
equal "--limit 0 explains them all" 8 "$(memprofctl report -i many --limit 0 | grep -c Fix:)"

trace healthy block "sample $ANYWHERE $FROM_0 n=5000" "sample addr=0x1000 $FROM_1 n=20"
matches "a healthy run" "nothing to fix" "$(memprofctl report -i healthy)"
trace cached block "sample $ANYWHERE tid=101 cpu=1 level=l2 latency=12 n=5000"
equal "cache hits on remote pages cost nothing" nothing-to-fix "$(verdict cached)"
trace ours begin "map addr=$BLOCK size=8M prot=rws inode=7 path=/memfd:memprof-heap" \
	"sample $ANYWHERE $FROM_1 n=1000"
equal "the tracker's own buffers get no advice" null "$(row ours object .advice)"
trace pool begin "map addr=$BLOCK size=8M" "sample $ANYWHERE $FROM_1 n=2000"
for key in summary object site; do
	matches "by $key, a private pool is said to be a mapping" "a whole mapping.*pool.h" \
		"$(memprofctl report -i pool --by $key | tr -s ' \n' ' ')"
done
lacks "  ... and a heap block is not" "whole mapping" "$(memprofctl report -i slow --by object)"
trace nameless begin "sample $ANYWHERE $FROM_1 n=5000"
equal "remote traffic in no object is not called healthy" inconclusive "$(verdict nameless)"

# stored NAME VERDICT LINE...: a block of 1 KiB, in a run whose every sample hits in the L1.
stored() {
	trace t "${START:-begin}" "alloc addr=$BLOCK size=1k chain=make_buffer" \
		"set op=store level=l1 t=2s until=3s" "${@:3}"
	equal "stores $1: $2" "$2" "$(verdict t)"
}
BUFFER="addr=$BLOCK~1k/8"
BOTH="tid=100,101 cpu=0,1"
stored "of two nodes to the same lines" findings "sample $BUFFER $BOTH n=1000"
text=$(memprofctl report -i t | tr -s ' \n' ' ')
matches "  ... it says how it knows" "concurrent-written.*inferred, not measured.*its own copy" "$text"
lacks "  ... and does not belittle it" "little to gain" "$text"
between "  ... nearly all count, but for the first 128" 850 872 "$(row t object .inferred_traffic)"
mv t bouncing
stored "of one node" nothing-to-fix "sample $BUFFER tid=100,101 cpu=0 n=1000"
equal "  ... which diff finds better" better \
	"$(memprofctl diff bouncing t --format json | jq -r '.rows[0].change')"
stored "of each node to its own lines" nothing-to-fix "sample addr=$BLOCK~512/8 tid=100 cpu=0 n=500" \
	"sample addr=0x7f0000000200~512/8 tid=101 cpu=1 n=500"
stored "of one thread that keeps moving" nothing-to-fix "sample $BUFFER tid=100 cpu=0,1 op=load n=1" \
	"sample $BUFFER tid=100 cpu=0,1 n=1000"
stored "in turns" nothing-to-fix "sample $BUFFER tid=101 cpu=1 n=500" \
	"sample $BUFFER tid=100 cpu=0 t=3s until=4s n=500"
stored "that are 1% of the run" nothing-to-fix "sample $BUFFER $BOTH n=300" \
	"sample addr=0x1000 cpu=0 op=load n=30000"
stored "beside loads that hit" nothing-to-fix "sample $BUFFER $BOTH op=load|store n=1000"
stored "that load too, and hit" nothing-to-fix "sample $BUFFER $BOTH flags=4 n=1000"
swaps() {
	for ((i = 0; i < 6; i++)); do
		when="t=1${i}s until=1$((i + 1))s n=500"
		echo "sample addr=$BLOCK~512/8 tid=10$((i % 2)) cpu=$((i % 2)) $when"
		echo "sample addr=0x7f0000000200~512/8 tid=10$((1 - i % 2)) cpu=$((1 - i % 2))" \
			"$when"
	done
}
stored "to halves that the nodes swap now and then" nothing-to-fix "$(swaps)"

# withheld NAME WARNING LINE...
withheld() {
	trace t block "${@:3}"
	text=$(memprofctl report -i t 2>&1)
	matches "$1: a warning" "Warning: $2" "$text"
	lacks "$1: no advice" "Fix:|nothing to fix" "$text"
	equal "$1: none in the rows" "withheld null null" \
		"$(verdict t) $(row t object .advice) $(row t site .advice)"
}
withheld "40 samples" "too few samples \(40\)" "sample $ANYWHERE $FROM_1 n=40"
withheld "no samples" "too few samples \(0\)"
withheld "half lost" "too many samples were lost \(50.0%\)" "sample $ANYWHERE $FROM_1 n=2000" \
	"lost count=2000" "totals lost=2000"
withheld "no nodes" "too few samples know" "sample $ANYWHERE $FROM_1 node=- n=2000"
trace t block "sample $ANYWHERE $FROM_1 n=2000" "lost count=100" "totals lost=100"
equal "a few lost samples leave the advice" findings "$(verdict t)"

trace timer "block engine=timer" "sample $ANYWHERE tid=101 cpu=1 level=- latency=- n=2000"
text=$(memprofctl report -i timer)
matches "without levels a verdict is likely" "likely remote-after-allocation" "$text"
matches "  ... and latency is unknown" "latency unknown" "$text"
equal "  ... never 0" null "$(row timer object .remote_latency)"

# used NAME USERS LINE...: 1,000 blocks of 256 bytes from one site.
used() {
	trace t "${START:-begin}" "alloc addr=$BLOCK+256 size=256 n=1000 chain=new_node cpu=0" "${@:3}"
	matches "who uses $1" "used from $2 At stake" "$(memprofctl report -i t | tr -s ' \n' ' ')"
}
NODES="addr=$BLOCK~256000/8"
used "small blocks" "node 1 by worker/101" "sample $NODES $FROM_0 op=store n=3000" \
	"sample $NODES $FROM_1 n=3000"
used "them in turns" "nodes .* by worker/101, app/100" "sample $NODES $FROM_1 n=6000" \
	"sample $NODES $FROM_0 n=3000"
used "them, beside a local block of their site" "node 1 by worker/101" "sample $NODES $FROM_1 n=3000" \
	"alloc addr=0x7f1000000000 size=8M chain=new_node" "sample addr=0x7f1000000000~8M $FROM_0 n=9000"
used "a block with 110 samples" "node 1 by worker/101" "sample addr=$BLOCK $FROM_1 n=110"
START="outputs 1000" used "what is only written" "nodes .* by writer/11., writer/11. and others"

# rare CROSSINGS HITS VERDICT: all the traffic is remote, and in no object.
rare() {
	trace t begin "sample $ANYWHERE $FROM_1 n=$1" "sample $ANYWHERE cpu=0 level=l1 n=$2"
	equal "$1 remote samples beside $2 cache hits" "$3" "$(verdict t)"
}
rare 45 100 inconclusive
rare 45 5000 inconclusive
rare 20 100 inconclusive
rare 29 5000 nothing-to-fix
rare 45 30000 nothing-to-fix
matches "  ... and it says why 100% is no fault" "nothing to fix. Only 45 of 30045 sampled accesses" \
	"$(memprofctl report -i t | tr -s ' \n' ' ')"

finish
