#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every filter, the time window, and flows.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/reports.sh
. "$TOP/tools/tests/lib/reports.sh"

# passes COUNT FILTER...: in a report and in the dump alike.
passes() {
	equal "${*:2}" "$1 $1" \
		"$(summary_of .samples "${@:2}") $(memprofctl dump --format csv "${@:2}" 2>/dev/null | sed 1d | wc -l)"
}

known_trace
passes 1000 --program app
passes 0 --program other
passes 450 --comm 'wri*'
passes 1000 --pid 100
passes 550 --tid 100-101
passes 310 -C 0,2-3
passes 690 --cpu-node 2
passes 140 --node 2,8
passes 350 --local
passes 640 --remote
passes 990 --user
passes 10 --kernel
passes 450 --function update,lookup
passes 150 --object table
passes 700 --object 'make_grid#1'
passes 90 --site make_note
passes 700 --site grid.c:10
passes 790 --kind heap
passes 690 --loads
passes 300 --stores
passes 490 --level remote-dram,cxl
passes 50 --stack
passes 940 --no-stack --user
passes 364 --address 0x10000000+4k
passes 490 --latency 400
passes 150 --latency 10-399
passes 400 --remote --tid 101 --latency 0x100-0x1ff
passes 700 --shared
passes 700 --shared-threads reader,writer
passes 290 --private
passes 150 --private-thread 102
passes 0 --shared-processes 100,200
passes 450 --time 1s,2.5s
passes 300 --time 500ms,1.5s
passes 60 --time 70%,100%
passes 550 --tid "100 101"
passes 1000 --program ./app
passes 1000 --program bin/app
passes 0 --program in/app
passes 450 --function "update , lookup"
passes 490 --level "remote-dram , CXL"
passes 700 --shared-threads "reader, writer"
for typed in "latency 1,000" "address 10000000-10001000" "cpu 0x3" "time -1s" "time 1,1m30s"; do
	refused "--$typed is refused, not guessed at" 2 expected \
		memprofctl dump "--${typed% *}" "${typed#* }"
done
refused "a bad list" 2 'tid' memprofctl report --tid 5-x
refused "an unknown level lists the known ones" 2 'remote-dram' memprofctl dump --level l4
refused "a window that ends before it begins" 2 'time' memprofctl dump --time 2s,1s

flow() {
	memprofctl flow --format json "${@:2}" | jq -r "$1"
}
equal "an object's flow is in time order, with both nodes and the other party" \
	"700 true 2>0:101 0>0:102" "$(flow '.rows | "\(length) \(map(.time_ns) | . == sort) " +
		([first, last] | map("\(.cpu_node)>\(.mem_node):\(.tid)") | join(" "))' --site make_grid)"
equal "it shows where the object changes hands" "101 601000000" \
	"$(flow '.rows[400] | "\(.previous_tid) \(.gap_ns)"' --site make_grid)"
equal "a thread's flow names the objects" "make_grid#1 table" \
	"$(flow '[.rows[].object] | unique | join(" ")' --tid 102)"
matches "and as text has the call chain" '^ +main$' "$(memprofctl flow --tid 101 2>/dev/null)"
refused "a flow needs an object or a thread" 2 'whose flow' memprofctl flow
equal "the library's example" "make_grid: 1 handovers, 601000000 ns apart" \
	"$("$BUILD/examples/handover-time" memprof.data)"
refused "which passes the library's errors on" 1 'nowhere' "$BUILD/examples/handover-time" nowhere

mktrace memprof.data <<<$'process pid=1 comm=connection-hand\nsample cpu=0\nlost count=1\ntotals lost=1'
passes 1 --comm connection-handler
matches "a count of one is singular" '^memprof.data: 1 sample over.* 1 sample was lost' \
	"$(memprofctl report --by cpu | tr -s ' \n' ' ')"

mktrace memprof.data <<<$'sample ip=0x1000\nsample n=2 ip=0xffffffff81000000 kernel=1\nsample n=4 op=load'
equal "a sample whose mode is unknown passes neither filter" "1 2" \
	"$(summary_of .samples --user) $(summary_of .samples --kernel)"

# Blocks come and go, so a window has to find those that were allocated before it.
mktrace memprof.data <<<$'machine nodes=0,1 cpus=4\nbulk samples=200000 allocations=20000 live=500'
memprofctl dump --format csv >whole.csv 2>/dev/null
first=$(summary_of .first_time_ns)
span=$(($(summary_of .last_time_ns) - first))
RANDOM=1
for _ in 1 2 3 4 5 6; do
	from=$((span * RANDOM / 32768))
	to=$((from + span * RANDOM / 327680))
	equal "the window from $from to $to ns equals filtering the whole dump" \
		"$(awk -F , "NR == 1 || (\$1 >= $((first + from)) && \$1 <= $((first + to)))" whole.csv | cksum)" \
		"$(memprofctl dump --format csv --time "${from}ns,${to}ns" 2>/dev/null | cksum)"
done
finish
