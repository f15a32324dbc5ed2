# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Short ways to ask memprofctl about memprof.data.

# rows KEY JQ-FOR-A-ROW [OPTION...]: one word for each row.
rows() {
	memprofctl report --by "$1" --limit 0 --format json "${@:3}" | jq -r "[.rows[] | $2] | join(\" \")"
}

# summary_of JQ [OPTION...]
summary_of() {
	memprofctl report --by cpu --format json "${@:2}" | jq -r ".summary | $1"
}

# fields COLUMN...: a word for each sample, its columns joined by slashes; "-" is unknown.
fields() {
	memprofctl dump --format csv 2>/dev/null | awk -F, -v wanted="$*" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(wanted, names, " "); next }
		{
			for (i = 1; i <= n; i++) {
				value = $at[names[i]]
				printf "%s%s", (i > 1 ? "/" : NR > 2 ? " " : ""), (value == "" ? "-" : value)
			}
		}'
}

# A small program whose every count is known: 1,000 samples on nodes 0, 2 and 8.
known_trace() {
	mktrace memprof.data <<-'END'
	machine nodes=0,2,8 cpus=4 cpuless=8 engine=ibs period=1024 emulated=1
	process pid=100 comm=app
	variable name=table size=64k
	fork pid=100 tid=101 comm=reader
	fork pid=100 tid=102 comm=writer
	map addr=0x10000000 size=16M
	map addr=0x7ff000000000 size=8M
	stack tid=101 sp=0x7ff000400000
	alloc addr=0x10000000 size=1M chain=make_grid@grid.c:10;main@main.c:5
	alloc addr=0x10800000 size=4k chain=make_note@note.c:20;main@main.c:6
	set page_shift=12 op=load
	sample t=11s n=400 dt=1ms tid=101 cpu=1 fn=scan@grid.c:30 chain=main@main.c:7 addr=0x10000000+64 node=0 level=remote-dram latency=400
	sample t=12s n=300 dt=1ms tid=102 cpu=0 fn=update@grid.c:40 addr=0x10000000 op=store node=0 level=l1
	sample t=13s n=150 dt=1ms tid=102 cpu=1 fn=lookup@table.c:8 addr=@table node=0 level=l2 latency=14
	sample t=14s n=90 dt=1ms tid=101 cpu=1 fn=scan@grid.c:31 addr=0x10800000 node=8 level=cxl latency=900
	sample t=15s n=50 dt=1ms tid=101 cpu=1 fn=scan@grid.c:32 addr=0x7ff000400010 sp=0x7ff000400000 node=2 level=l1
	sample t=16s n=10 dt=1ms tid=100 cpu=0 ip=0xffffffff81000000 kernel=1 op=other level=- page_shift=-
	END
}
