#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record on the other processors, and on machines of other shapes.
# Functions run in the guest, and what is in single quotes is for awk or another shell.
# shellcheck disable=SC2016,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

# $MEMPROF_STEPS has the program's steps, and $MEMPROF_FILTER the options of a second recording.
# shellcheck disable=SC2086
machine() {
	rec "$MEMPROF_CPU" -c 1024 --no-heap --all-user -- known $MEMPROF_STEPS
	[ "$(nproc)" -lt 8 ] || rec readers --no-heap -- sh -c 'for task in /proc/$PPID/task/*; do
		! grep -qx memprof-reader $task/comm || sed -n "s/^Cpus_allowed_list:.//p" $task/status
	done >readers'
	[ -z "$MEMPROF_FILTER" ] ||
		rec filter -c 1024 --no-heap --all-user $MEMPROF_FILTER -- known $MEMPROF_STEPS
}

# try CPU NODE FILTER [VM-OPTION...]: loads from CPU 0 to that node.
try() {
	export MEMPROF_CPU=$1 MEMPROF_STEPS="cpu=0 map=1,$2 load=1,300000" MEMPROF_FILTER=$3
	in_guest machine --cpu "$1" "${@:4}"
	share "$1: function, address and node $2" 99 "$1" 'slot == 1 || fn == "known_load"' \
		"fn == \"known_load\" && addr ~ /[048c]8\$/ && cpu_node == \"0\" && mem_node == $2"
	share "$1: remote DRAM" 90 "$1" known 'level == "remote-dram"'
}

try fam10h 1 ""
try fam15h 2 "" --cpuless-nodes 1
try zen3 1 "" --cpus 8
equal "so many CPUs get a reader on each node" "0-3 4-7" "$(sort readers | xargs)"
# A model that the driver has never heard of.
try future 1 ""
try zen5 1 "--l3-miss-only --min-latency 384"
share "the processor's filters keep slow loads alone" 100 filter 1 'latency >= 384'
matches "diff warns of them" "differ in the processor's filters" "$(memprofctl diff zen5.data filter.data)"
lacks "but not of runs that were recorded alike" "runs differ" "$(memprofctl diff future.data zen5.data)"

# shellcheck disable=SC2086
without_ibs() {
	rec ibs --engine ibs -- true
	rec timer -c 4096 --no-heap -- known cpu=0 map=1,1 load=1,30000000
	rec misses --keep misses -- true
	rec sysbench --no-heap --keep all -c 100000 -- sysbench cpu --events=40 run >/dev/null
	memprofctl stat --format json -- known map=1,1 load=1,12000000 >stat.json 2>/dev/null
	attempt info memprofctl info >info.out

	# The emulator cannot leave gaps among node ids, so sysfs is made to.
	local nodes=/sys/devices/system/node

	mount -t tmpfs none $nodes
	for node in "0 1 0 10 20 30" "2 2 1 20 10 40" "8 0 - 30 40 10"; do
		read -r id mask cpus distances <<<"$node"
		mkdir $nodes/node"$id"
		echo "$mask" >$nodes/node"$id"/cpumap
		echo "${cpus#-}" >$nodes/node"$id"/cpulist
		echo "$distances" >$nodes/node"$id"/distance
		printf 'Node %s Mem%s: 1024 kB\n' "$id" Total "$id" Free >$nodes/node"$id"/meminfo
	done
	memprofctl info >sparse.out
}

in_guest without_ibs --cpu noibs --icount
outcome "a virtual machine without IBS" ibs 1 'no IBS: this is a virtual machine'
matches "info says so too" '^ibs +no: this is a virtual machine' "$(<info.out)"
outcome "record falls back to the timer, and says so" timer 0 'using the timer engine'
share "which gives functions and nodes, and no levels" 99 timer 'slot == 1' \
	'fn == "known_load" && mem_node == 1 && level == ""'
outcome "--keep misses is refused there, with the cause" misses 1 'no IBS: this is a virtual machine'
outcome "record gives the share of ticks without an address" sysbench 0 "[0-9]% of the timer's ticks"
between "there are some in a program that computes" 10 100000 "$(summary sysbench unresolved)"
equal "and they are the samples that have none" "$(count sysbench 'addr == ""')" \
	"$(summary sysbench unresolved)"
between "stat gives that share too" 0 100 "$(jq .summary.unresolved_percent stat.json)"
equal "nodes 0, 2 and 8 are found, with their CPUs and distances" \
	"node 0 CPUs 0, 1.0 MiB, distances 10 20 30 node 2 CPUs 1, 1.0 MiB, distances 20 10 40 \
node 8 no CPUs, 1.0 MiB, distances 30 40 10" "$(grep '^node' sparse.out | xargs)"
finish
