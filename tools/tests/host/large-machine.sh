#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every reader of traces, on 768 CPUs and on nodes 0, 2 and 8, the last of which has no CPU.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/help.sh
. "$TOP/tools/tests/lib/help.sh"

mktrace memprof.data <<'END'
machine nodes=0,2,8 cpus=768 cpuless=8 engine=ibs
process pid=7 comm=big
alloc addr=0x200000 size=4M chain=make_table;main cpu=767
touch addr=0x200000+4k n=1024 dt=1ns cpu=767 node=8
sample n=1000 cpu=63,64,255,256,767 addr=0x200000~4M/8 op=load fn=work node=8 level=remote-dram
END

equal "dump has each CPU" "63 64 255 256 767" \
	"$(memprofctl dump --format json | jq '.rows[].cpu' | sort -nu | xargs)"
for cpu in 63 64 255 256 767; do
	equal "CPU $cpu can be chosen" 200 \
		"$(memprofctl report --by cpu -C $cpu --format json | jq .summary.samples)"
done
for key in $(help_keys); do
	equal "--by $key" "1000 1000" "$(memprofctl report --by "$key" --format json |
		jq -r '.summary | "\(.samples) \(.remote)"')"
done
equal "the verdict names the block" make_table "$(memprofctl report --format json | jq -r '.rows[0].site')"
check "HTML" memprofctl report --format html -o page.html
check "diff" memprofctl diff memprof.data memprof.data
for format in pprof sqlite memprof; do
	check "export to $format" memprofctl export --format $format -o $format
done
equal "the database has each CPU" "63 64 255 256 767" \
	"$(sqlite3 sqlite 'select distinct cpu from samples order by cpu' | xargs)"
finish
