#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# selfcheck passes a sound machine, and fails one whose samples are wrong or missing.
# Functions run in the guest.
# shellcheck disable=SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

sound() {
	attempt user setpriv --reuid 1000 --regid 1000 --clear-groups memprofctl selfcheck >user.out
}

one_node() {
	attempt timer memprofctl selfcheck --engine timer >timer.out
	attempt single memprofctl selfcheck >single.out
}

faulty() {
	local nodes=/sys/devices/system/node cache=/sys/devices/system/cpu/cpu1/cache

	# Each node claims the other's CPU.
	echo 2 >/tmp/0
	echo 1 >/tmp/1
	mount --bind /tmp/0 "$nodes"/node0/cpumap
	mount --bind /tmp/1 "$nodes"/node1/cpumap
	attempt swapped memprofctl selfcheck >swapped.out
	umount "$nodes"/node{0,1}/cpumap

	# Its cache's size is asked for once a CPU has been chosen. Then that CPU stops sampling.
	mount -t tmpfs none "$cache"
	mkdir "$cache"/index3
	mkfifo "$cache"/index3/size
	{
		echo 1 >/sys/kernel/memprof/cpus_forbidden
		echo 2048K
	} >"$cache"/index3/size &
	attempt dead memprofctl selfcheck >dead.out
}

in_guest sound --icount
outcome "selfcheck passes, without root" user 0
equal "on all seven questions" 7 "$(grep -c ' ok: ' user.out)"
matches "and gives the cost" '^cost +[0-9]' "$(<user.out)"

in_guest one_node --icount --nodes 1
outcome "the timer engine passes" timer 0
equal "on the four that it can answer" "4 3" \
	"$(grep -c ' ok: ' timer.out) $(grep -c 'not known to the timer' timer.out)"
outcome "so does one node" single 0
matches "where distance is not tested" '^distance +not tested' "$(<single.out)"

in_guest faulty
outcome "wrong nodes fail" swapped 1 'samples are wrong'
matches "and are named" '^node +WRONG: 0 of' "$(<swapped.out)"
outcome "so does one node that gives no samples" dead 1 'samples are wrong'
matches "and it is named" '^address +only 0 of 0 from CPU 1 on node 1' "$(<dead.out)"
finish
