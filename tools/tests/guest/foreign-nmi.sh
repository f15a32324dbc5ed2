#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The driver claims late NMIs only for a while: afterwards, one that is not its own gets through.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# Each sleep lets the timers that were due run. The command goes on to switch on a forbidden CPU,
# where no timer runs. Then IBS is armed there, behind every driver's back.
# shellcheck disable=SC2016
vm --memory 256M --append msr.allow_writes=on --console console -- sh -c '
	taskset -c 0 memprofctl record -o /tmp/trace -c 16384 -- sh -c "sleep 0.01
		echo 0 >/sys/kernel/memprof/cpus_forbidden
		for nap in 1 2 3 4 5 6; do sleep 0.15; done" || exit
	echo "the recording is over" >/dev/kmsg
	printf "\000\001\012\000\000\000\000\000" |
		taskset -c 0 dd of=/dev/cpu/0/msr bs=8 seek=$((0xc0011033)) oflag=seek_bytes
	taskset -c 0 sleep 0.1
	echo "this flushes the console" >/dev/kmsg' >messages 2>&1
equal "the machine reports trouble" 125 $?
equal "which is the one foreign NMI" $'the recording is over\nNMI received for unknown' \
	"$(grep -aEo 'the recording is over|NMI received for unknown' console)"

finish
