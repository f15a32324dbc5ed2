#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What record and info say to a wrong command line, and on a kernel without memprof.
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

refused "nothing to sample" 2 'nothing to sample' memprofctl record
refused "both kinds of target" 2 'cannot be combined' memprofctl record -a -p 1
refused "pid 0" 2 'no process' memprofctl record -p 0
refused "a period of 0" 2 'count' memprofctl record -c 0 -- true
refused "a duration of 0" 2 'above zero' memprofctl record -a --duration 0
refused "an unknown engine" 2 'auto.ibs.timer' memprofctl record --engine pebs -- true
refused "cycles with the timer" 2 'need --engine ibs' memprofctl record --engine timer --cycles -a
refused "misses with the timer" 2 'need --engine ibs' memprofctl record --engine timer --keep misses -a
refused "an odd latency" 2 'steps of 128' memprofctl record --min-latency 200 -- true
refused "an odd ring" 2 'power of two' memprofctl record --ring-size 100k -- true
refused "perf's other call graphs" 2 'frame pointer alone' memprofctl record --call-graph dwarf -- true

mkfifo unread
timeout -k 120 0.5 memprofctl record -o unread -- true
equal "a named pipe without a reader does not hold off a signal" 124 $?
rm unread

if [ -e /sys/kernel/memprof ]; then
	matches "info finds the driver" '^driver +ABI' "$(memprofctl info)"
else
	cause='not built with memprof|sysfs is not mounted'
	refused "record names what the kernel lacks" 1 "$cause" memprofctl record -- touch ran
	refused "so does info" 1 "$cause" memprofctl info
	refused "and selfcheck" 1 "$cause" memprofctl selfcheck
	equal "nothing was run or written" "" "$(ls -A)"
fi
finish
