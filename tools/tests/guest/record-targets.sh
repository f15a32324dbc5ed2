#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record on what runs already: processes, threads, whole CPUs and cgroups.
# Functions run in the guest, and what is in single quotes is for awk or another shell.
# shellcheck disable=SC2016,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

# The command of an attached or global recording runs once sampling has begun.
targets() {
	local release='kill -USR1 "$@"; exec sleep 1000' first

	start known map=0,0 crowd=1800 latecomers=200 ready wait
	(
		ulimit -n 64
		rec crowd -c 4096 --keep all --all-user -p "$ready" -- sh -c "$release" - "$ready"
	)

	start known map=1,1 map=2,0 thread name=1 ready wait load=1,300000 end \
		wait load=2,300000
	first=$(awk '/^Tgid/ { print $2 }' "/proc/$ready/status")
	# Each signal wakes one of the two threads.
	rec thread -c 1024 -t "$ready" -- sh -c 'while kill -USR1 "$0"; do sleep 0.1; done' "$first"

	mkdir -p /sys/fs/cgroup/box/inner
	rec cgroup -c 1024 --all-user -G box -- sh -c 'known map=2,0 load=2,300000
		echo $$ >/sys/fs/cgroup/box/inner/cgroup.procs; exec known map=1,1 load=1,300000'

	start known cpu=1 map=3,0 name=3 ready wait load=3,600000
	rec cpu -c 2048 -C 1 -- sh -c 'kill -USR1 $0; known cpu=0 map=2,0 load=2,300000
		while grep -qs "^State:.[^Z]" /proc/$0/status; do sleep 0.05; done' "$ready"

	rec hotplug -c 16384 -a -- sh -c 'cd /sys/devices/system/cpu/cpu1
		echo 0 >online && echo 1 >online && exec known cpu=1 map=1,1 load=1,4000000'

	# Pids wrap round to 300, so each is used about ten times. soak/short-processes.sh has more.
	echo 312 >/proc/sys/kernel/pid_max
	rec global -c 16384 -a -- known forks="${MEMPROF_FORKS:-120}"
}

in_guest targets

outcome "-p attaches to 2,000 threads with 64 descriptors, and ends with them" crowd 0 \
	'no heap blocks'
equal "no thread is missed, even if born meanwhile" 2000 \
	"$(samples crowd 'fn == "known_load"' tid | sort -u | wc -l)"
share "they have their names" 100 crowd 'fn == "known_load"' 'comm == "known"'

share "-t samples its thread alone" 100 thread 1 'comm == "known-1" && slot != 2'
share "with the mappings that were there" 99 thread 'slot == 1' 'fn == "known_load" && mem_node == 1'

share "-G samples the cgroup's descendants and nothing else" 100 cgroup known 'slot == 1'
share "-C samples its CPU alone" 100 cpu 1 'cpu == 1'
share "a process that was there has its name and symbols" 99 cpu 'slot == 3' \
	'fn == "known_load" && comm == "known-3"'
share "a CPU that comes back is sampled again" 99 hotplug known 'cpu == 1 && mem_node == 1'

outcome "-a ends with its command" global 0
equal "no sample lacks its pid" 0 "$(count global 'pid !~ /^[0-9]+$/')"
share "each goes to the process of its time" 100 global 'slot != "" && ip !~ /^0xffff/' \
	'fn == "known_load" && comm == "known-" slot && mem_node == slot % 2'
between "though pids were reused" 1 12 "$(samples global known pid | sort -u | wc -l)"
share "the kernel has its symbols" 99 global 'ip ~ /^0xffff/' 'fn ~ /^[a-zA-Z_]/'
matches "the trace says that it has no heap blocks" 'no heap blocks' "$(summary global notes)"
finish
