#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The driver claims late NMIs only for a while: afterwards, one that is not its own gets through.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# Each sleep lets the timers that were due run. Then IBS is armed behind every driver's back.
# shellcheck disable=SC2016
vm --nodes 1 --cpus 1 --memory 256M --append msr.allow_writes=on --console console -- sh -c '
	memprofctl record -o /tmp/trace -c 16384 -- true || exit
	for nap in 1 2 3; do sleep 0.15; done
	echo "the recording is over" >/dev/kmsg
	printf "\000\001\012\000\000\000\000\000" |
		dd of=/dev/cpu/0/msr bs=8 seek=$((0xc0011033)) oflag=seek_bytes' >messages 2>&1
equal "the machine reports trouble" 125 $?
equal "which is the one foreign NMI" $'the recording is over\nNMI received for unknown' \
	"$(grep -aEo 'the recording is over|NMI received for unknown' console)"

finish
