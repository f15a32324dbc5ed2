#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a sample and a context switch cost in the kernel, beside perf's ibs_op.
# shellcheck source=rows.sh
. "$(dirname "$0")/rows.sh"

on_target >runs <<'END'
for work in loads arithmetic switches; do
	for profiler in none memprof perf; do
		# Both profilers leave their hooks patched in for a second after their last use.
		sleep 3
		echo -n "$work $profiler "
		kernel-cost $work $profiler
	done
done
echo -n "loads timer "
kernel-cost loads timer
END

# added WORK PROFILER COLUMN: what it adds for each sample or switch, in cycles (3) or MSRs (5).
added() {
	awk -v work="$1" -v profiler="$2" -v column="$3" '
		$1 == work && $2 == "none" { base = $column }
		$1 == work && $2 == profiler { print ($column - base) / $4 }' runs
}

compare() {
	row "$1" "$(added "$2" memprof "$3")" "$(added "$2" perf "$3")" "$4"
}

unit=$(target_unit)
compare "Kept sample, $unit" loads 3 0.40
compare "Filtered sample, $unit" arithmetic 3 0.28
compare "Switch out and in, $unit" switches 3 0.20
figure "Timer tick with a full window, $unit" "$(added loads timer 3)"
is_native && exit

period=$(on_target <<<'memprofctl stat --engine timer --format json -- true' | jq .summary.period)
row "  against the default period at 3 instructions a ns" "$(added loads timer 3)" \
	"$(calc "3 * $period")" 0.01

compare "Kept sample, MSR accesses" loads 5 1
compare "Filtered sample, MSR accesses" arithmetic 5 1
# Rounded, since the watchdog's reads come with the time and not with the switches.
row "Switch out and in, MSR accesses" "$(printf %.2f "$(added switches memprof 5)")" \
	"$(printf %.2f "$(added switches perf 5)")" 1

# Each round of the loop is two switches.
idle_switch() {
	on_target --kernel "$1" <<<'kernel-cost switches none' | awk '{ print $1 / $2 / 2 }'
}
without=$(idle_switch without)
row "Switch when nobody profiles, instructions" "$(idle_switch release)" "$without" \
	"$(calc "($without + 10) / $without")"
