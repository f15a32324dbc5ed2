# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Synthetic runs with one object each, for the tests of verdicts. Source it after tap.sh.

BLOCK=0x7f0000000000
ANYWHERE="addr=$BLOCK~8M/8"
LOCAL="level=dram latency=200"
REMOTE="level=remote-dram latency=400"
# Thread 100 runs on node 0, and thread 101 on node 1.
FROM_0="tid=100 cpu=0 $LOCAL"
FROM_1="tid=101 cpu=1 $REMOTE"
FROM_BOTH="tid=100,101 cpu=0,1 level=dram,remote-dram latency=200,400"

# begin [MACHINE-WORD...]: two threads, with pages on node 0.
begin() {
	local words=$*

	[[ $words == *nodes=* ]] || words+=" nodes=0,1 cpus=2"
	[[ $words == *engine=* ]] || words+=" engine=ibs"
	echo "machine $words"
	echo "process pid=100 comm=app"
	echo "fork pid=100 tid=101 parent=100 comm=worker"
	echo "set node=0 op=load"
}

# block [MACHINE-WORD...]: the same, and 8 MiB that thread 100 allocates and touches first.
block() {
	begin "$@"
	echo "alloc addr=$BLOCK size=8M chain=make_table@table.c:42;main cpu=0"
	echo "touch addr=$BLOCK+4k n=2048 dt=1ns cpu=0 fn=fill@table.c:50"
}

# outputs SAMPLES: one site's buffers on node 0, which a worker each on nodes 1 to 3 only writes.
outputs() {
	begin nodes=0,1,2,3 cpus=4
	for i in 1 2 3; do
		echo "fork pid=100 tid=11$i parent=100 comm=writer"
		echo "alloc addr=0x7f000${i}000000 size=8M chain=make_output"
		echo "sample addr=0x7f000${i}000000~8M/8 tid=11$i cpu=$i $REMOTE op=store n=$1"
	done
}

# trace NAME SCRIPT-COMMAND LINE...
trace() {
	local name=$1 start=$2

	shift 2
	{
		$start
		printf '%s\n' "$@"
	} | mktrace "$name"
}

# row FILE KEY JQ [OPTION...]: an expression on the first row.
row() {
	memprofctl report -i "$1" --by "$2" --format json "${@:4}" | jq -r ".rows[0] | $3"
}
