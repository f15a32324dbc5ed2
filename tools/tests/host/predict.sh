#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The timer engine's interpreter against this machine's processor, on real programs.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# compare NAME START COMMAND...
compare() {
	local name=$1 start=$2 result

	shift 2
	result=$(step-compare "$start" 30000 "$@" 2>/dev/null)
	matches "$name: no prediction is wrong" '^wrong 0$' "$result"
	between "$name: addresses compared" 2000 1e9 "$(sed -n 's/^addresses //p' <<<"$result")"
	between "$name: addresses confirmed by a fault" 50 1e9 \
		"$(sed -n 's/^faults //p' <<<"$result")"
	between "$name: percent of windows that give an address" 80 100 \
		"$(sed -n 's/^resolved //p' <<<"$result")"
}

# The programs run in parts that read no clock: the vDSO's data changes behind a thread's back.
compare "the dynamic linker" exec sort /etc/passwd
compare "string functions and vector loops" marked "$BUILD"/tests/programs/predict-work
compare "an interpreter" marked /usr/bin/python3 -S -c '
import posix
posix.getppid()
sum(len(str(i) + "x" * i) for i in range(9999))'
compare "C++" marked "$BUILD"/tests/programs/predict-containers
finish
