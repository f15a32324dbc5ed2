#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# All that recording adds to a command, the recorder's work too, beside perf record.
# shellcheck source=rows.sh
. "$(dirname "$0")/rows.sh"

# A long run less a short one leaves out what starting and ending cost, which is shown apart.
on_target >runs <<'END'
cd "$(mktemp -d)"
timed() {
	local name=$1 rounds=$2 start=$EPOCHREALTIME

	shift 2
	"$@" kernel-cost loop "$rounds" >/dev/null 2>&1
	echo "$name $rounds $start $EPOCHREALTIME"
}
for rounds in 1000 500000 20500000; do
	timed none $rounds
	timed memprof $rounds memprofctl record --keep all -c 16384 -o trace --
	timed perf $rounds perf record -e ibs_op/cnt_ctl=1/ -c 16384 -d --phys-data -W \
		--no-bpf-event -B -N -o perf.data --
done
echo "bytes memprof $(stat -c %s trace) $(memprofctl report -i trace --by cpu --format json |
	jq .summary.samples)"
echo "bytes perf $(stat -c %s perf.data) $(perf report -i perf.data --stats |
	awk '/SAMPLE events/ { print $3; exit }')"
END

nanoseconds() {
	awk -v name="$1" -v rounds="$2" '$1 == name && $2 == rounds { printf "%.0f", ($4 - $3) * 1e9 }' runs
}

# For each 16,384 instructions of the command.
added() {
	calc "($(nanoseconds "$1" 20500000) - $(nanoseconds "$1" 500000) - \
		$(nanoseconds none 20500000) + $(nanoseconds none 500000)) / (20000000 * 66 / 16384)"
}

bytes() {
	awk -v name="$1" '$1 == "bytes" && $2 == name { print $3 / $4 }' runs
}

unit=instructions
! is_native || unit=nanoseconds
row "All that record adds for each period, $unit" "$(added memprof)" "$(added perf)" 0.60
row "A short recording from start to end, million $unit" \
	"$(calc "$(nanoseconds memprof 500000) / 1e6")" "$(calc "$(nanoseconds perf 500000) / 1e6")"
row "Trace bytes a sample" "$(bytes memprof)" "$(bytes perf)" "$(calc "20 / $(bytes perf)")"
