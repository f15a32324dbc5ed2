#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each report and the dump, on traces whose counts are known.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/reports.sh
. "$TOP/tools/tests/lib/reports.sh"

pair='"\(.name):\(.samples)"'
known_trace
equal function "scan:540 update:300 lookup:150 [kernel]:10" "$(rows function "$pair")"
equal "local, remote, loads and stores" "50/490/540/0 300/0/0/300 0/150/150/0 0/0/0/0" \
	"$(rows function '"\(.local)/\(.remote)/\(.loads)/\(.stores)"')"
equal "a cache hit on a remote page is no DRAM traffic" "150 0" \
	"$(rows function '"\(.remote) \(.remote_dram)"' --function lookup)"
equal line "grid.c:30:400 grid.c:40:300 table.c:8:150 grid.c:31:90 grid.c:32:50 [kernel]:10" \
	"$(rows line "$pair")"
equal thread "reader:101:540 writer:102:450 app:100:10" "$(rows thread '"\(.name):\(.tid):\(.samples)"')"
equal process app:1000 "$(rows process "$pair")"
equal cpu "1:690 0:310" "$(rows cpu "$pair")"
equal level "remote-dram:400 l1:350 l2:150 cxl:90 [unknown]:10" "$(rows level "$pair")"
equal "node, with real ids and a node that has no CPU" "0>0:300 0>null:10 2>0:550 2>2:50 2>8:90" \
	"$(rows node 'select(.samples > 0) | "\(.cpu_node)>\(.mem_node):\(.samples)"' | tr ' ' '\n' |
		sort | xargs)"
matches "the matrix as text" '^node 2 +550 +50 +90 ' "$(memprofctl report --by node)"
equal page "0x10000000:364:2" "$(rows page '"\(.name):\(.samples):\(.threads)"' --limit 1)"
equal cacheline "0x10000000:301:make_grid#1" \
	"$(rows cacheline '"\(.name):\(.samples):\(.object)"' --limit 1)"
equal "mapping, with pages touched and hot ranges" \
	"790:8:0x10000000-0x10005fff 87%,0x10800000-0x10800fff 11%" \
	"$(rows mapping '"\(.samples):\(.pages_touched):\(.hot_ranges | join(","))"' --limit 1)"
equal time "0s:400 1s:300 2s:150 3s:90 4s:50 5s:10" "$(rows time "$pair" --interval 1s)"
refused "an interval that would give too many rows" 2 'longer' \
	memprofctl report --by time --interval 1ns
equal latency "8-15:150 16-31:0 32-63:0 64-127:0 128-255:0 256-511:400 512-1023:90" \
	"$(rows latency "$pair")"
equal "a thread's migration" "writer:1:0>2" \
	"$(rows migration '"\(.name):\(.node_moves):\(.from_node)>\(.to_node)"')"
equal --order "lookup" "$(rows function .name --order remote --function lookup,update --limit 1)"
matches "call chains" '74.1% <- main' "$(memprofctl report --by function)"
matches "--limit says what it left out" 'and 3 more' "$(memprofctl report --by function --limit 1)"
equal "CSV has a header and a row each" 5 "$(memprofctl report --by function --format csv 2>/dev/null | wc -l)"

for key in function line thread process cpu node mapping level page cacheline object site time; do
	equal "--by $key: the fixed keys, and every access in a row" "true 990" \
		"$(memprofctl report --by $key --user --limit 0 --format json | jq -r '
			(.rows | all(has("name") and has("local") and has("remote") and has("loads") and
				has("stores")) | tostring) + " " + ([.rows[].samples] | add | tostring)')"
	matches "--by $key says that the machine was emulated" '[Ee]mulated' "$(memprofctl report --by $key)"
done

memprofctl dump --format csv >dump.csv 2>/dev/null
matches "the dump's columns" \
	'^time_ns,cpu,cpu_node,pid,tid,comm,ip,function,addr,phys,mem_node,op,level,latency,object' \
	"$(head -n 1 dump.csv)"
matches "a row" '^11000000000,1,2,100,101,reader,0x[0-9a-f]+,scan,0x10000000,,0,load,remote-dram,400,make_grid#1,' \
	"$(sed -n 2p dump.csv)"
matches "what is not known is empty" ',\[kernel\],,,,other,,,' "$(tail -n 1 dump.csv)"
equal "a row for each sample, in CSV and JSON" "1001 1000" \
	"$(wc -l <dump.csv) $(memprofctl dump --format json | jq '.rows | length')"

mktrace memprof.data <<'END'
machine nodes=0,1 cpus=768
process pid=7 comm=big
map addr=0x200000 size=4M
set op=load fn=work page_shift=21
touch t=2s addr=0x200000 node=0
sample t=3s n=5 cpu=63,64,255,256,767 addr=0x200040,0x3fffc0 node=0
sample t=4s n=2 cpu=0 addr=0x200040 node=1
lost count=7 what=samples
totals lost=7 taken=14
END
equal "CPUs beyond every small array" "0 63 64 255 256 767" "$(rows cpu .cpu | xargs -n 1 | sort -n | xargs)"
equal "a huge page is one page" "0x200000:7:2097152" "$(rows page '"\(.name):\(.samples):\(.size)"')"
equal "a page's migration" "1:0>1" \
	"$(rows migration 'select(.mover == "pages") | "\(.node_moves):\(.from_node)>\(.to_node)"')"
equal "lost samples are counted" 7 "$(summary_of .lost)"
equal "without the timer engine, its share is unknown" null "$(summary_of .unresolved_percent)"

mktrace memprof.data <<<$'process pid=7 comm=ticks\nsample cpu=0 n=6\ntotals user_ticks=8 unresolved=2'
equal "ticks that gave no address are counted" "2 25" \
	"$(summary_of '.unresolved, .unresolved_percent' | xargs)"
matches "and their share is printed" "25.0% of the timer's ticks" "$(memprofctl report --by cpu)"

mktrace memprof.data <<'END'
machine nodes=0,1 cpus=4
process pid=7
map addr=0x10000 size=1M
alloc addr=0x10000 size=64 tid=8 cpu=3 chain=malloc;get@util.c:3;rows@grid.c:10;main:5
alloc addr=0x20000 size=64 tid=9 cpu=0 chain=malloc;get@util.c:3;names@text.c:20;main:6
alloc addr=0x30000 size=64 chain=malloc;get@util.c:3;names@text.c:20;main:6
set op=load fn=work cpu=0 node=0
sample n=4 addr=0x10000
sample n=3 addr=0x20000
sample n=2 addr=0x30000
sample addr=0x40000
END
allocation='"\(.alloc_callers // ["-"] | join("<"))/\(.alloc_tid)/\(.alloc_cpu)"'
equal "each block of a wrapper has its own callers, thread and CPU" \
	"get<rows<main/8/3 get<names<main/9/0 get<names<main/7/null -/null/null" \
	"$(rows object "$allocation" --order samples)"
equal "a site of several blocks has none" "-/null/null" "$(rows site "$allocation" --site get)"
matches "a block's chain in text" '^ +Allocated in get \(util.c:3\) <- rows \(grid.c:10\) <- main' \
	"$(memprofctl report --by object)"
equal "a site's chains, the most sampled first" "55.6% names 44.4% rows" \
	"$(memprofctl report --by site | awk '/allocated in/ { print $1, $7 }' | xargs)"
equal "--chains limits them" 1 "$(rows site '.alloc_chains | length' --site get --chains 1)"
lacks "or leaves them out" 'llocated in' "$(memprofctl report --by object --chains 0)"

mktrace memprof.data <<<$'sample ip=0x1000\nsample ip=0xffffffff81000000 kernel=1\nsample op=load'
equal "without an instruction, the mode is unknown" "user kernel -" "$(fields mode)"

mktrace memprof.data <<<'machine nodes=0,1 cpus=2'
for key in $(memprofctl report --help | sed -n '/^KEY/,$s/^  \([a-z]\+\) .*/\1/p'); do
	check "--by $key of a trace with no samples" memprofctl report --by "$key"
done
finish
