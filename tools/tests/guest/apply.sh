#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# apply on live processes: pages move and threads are pinned, but only as recorded and when asked.
# Functions run in the guest, and what is in single quotes is for another shell.
# shellcheck disable=SC2016,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

live() {
	local pid ticks boot

	# One stretch of the program's work, from "wait" to "ready".
	stretch() {
		rec "$1" -c 1024 --all-user -p "$pid" -- sh -c 'kill -USR1 $0; read -r id <&3' "$pid"
	}
	try() {
		attempt "$1" memprofctl apply -i "$2" "${@:3}" >"$1.out"
		grep -E "^5[12]000000" "/proc/$pid/numa_maps" | grep -Eo 'N[0-9]+=[0-9]+' | xargs >"$1.nodes"
		awk '/^Cpus_allowed_list/ { print $2 }' "/proc/$pid/status" >"$1.cpus"
	}
	# forge BOOT TICKS SAMPLES...: a trace of the program's first slot.
	forge() {
		printf '%s\n' "machine nodes=0,1 cpus=2 boot_id=$1" \
			"comm pid=$pid comm=known start_time=$(($2 * 10))ms" "set pid=$pid" \
			"map addr=0x51000000 size=4M" \
			"sample addr=0x51000000~4M/8 node=0 n=2000 ${*:3}" | mktrace forged
	}

	echo 0 >/proc/sys/kernel/numa_balancing
	exec 3< <(exec known map=1,0 map=2,1 cpu=1 ready wait load=1,200000 ready \
		wait load=1,200000 ready wait cpu=1 load=2,200000 cpu=0 load=2,200000 ready wait)
	read -r pid <&3
	boot=$(</proc/sys/kernel/random/boot_id)
	ticks=$(cut -d' ' -f22 "/proc/$pid/stat")

	stretch before
	try plan before.data
	forge other "$ticks" cpu=1
	try boot forged --yes
	forge "$boot" $((ticks + 1)) cpu=1
	try reused forged --yes
	try move before.data --yes
	stretch after
	stretch turns
	try pin turns.data --yes
	forge "$boot" "$ticks" "tid=$pid,99999 cpu=0,1 op=load|store"
	try interleave forged --yes

	kill "$pid"
	while [ -e "/proc/$pid" ]; do sleep 0.05; done
	attempt ended memprofctl apply -i before.data --yes >/dev/null

	# The same program again, with the same pid, start time and slot.
	exec 3< <(exec known map=1,0 cpu=1 ready wait load=1,200000 ready wait exec map=1,0 ready wait)
	read -r pid <&3
	stretch first
	kill -USR1 "$pid"
	read -r pid <&3
	try replaced first.data --yes
	kill "$pid"
}

in_guest live

outcome "without --yes it succeeds" plan 0
matches "  ... and prints the plan" 'move .* 0x51000000 +4.0 MiB +1$' "$(<plan.out)"
outcome "a trace of another boot is refused" boot 1 'another machine or boot'
outcome "so is a reused pid" reused 1 'another process'
equal "none of these moved a page" "N0=1024 N1=1024" "$(sort -u {plan,boot,reused}.nodes)"

outcome "with --yes it acts" move 0
equal "  ... and the pages are on their user's node" "N1=1024 N1=1024" "$(<move.nodes)"
equal "  ... with the predicted effect" "better 0 0" \
	"$(memprofctl diff before.data after.data --format json | jq -r '.rows[0] |
		[.change, .predicted_remote_percent, .remote_percent_after] | join(" ")')"

outcome "a thread that changes nodes" pin 0
equal "  ... is pinned to its data's node" 1 "$(<pin.cpus)"
outcome "what both nodes write" interleave 0
equal "  ... is interleaved" "N0=512 N1=512 N1=1024" "$(<interleave.nodes)"
outcome "a process that has ended is refused" ended 1 'has ended'
outcome "so is one that has called exec" replaced 1 'no longer runs the program'
equal "  ... and the new program's pages stay" N0=1024 "$(<replaced.nodes)"

finish
