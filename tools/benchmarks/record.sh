#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# All that recording adds to a command, the recorder's work too, beside perf record.
# shellcheck source=rows.sh
. "$(dirname "$0")/rows.sh"

short=500000 long=15500000 unit=instructions
! is_native || unit=nanoseconds
declare -p short long unit >settings

# It is CPU time that counts: the guest's clock leaps ahead while it waits for the host's files.
on_target --kernel release >runs <<'END'
. ./settings
cd "$(mktemp -d)"
timed() {
	local TIMEFORMAT="$1 $2 %3U %3S"

	{ time "${@:4}" kernel-cost loop "$3" >/dev/null 2>&1; } 2>&1
}
each() {
	timed none "$@"
	timed memprof "$@" memprofctl record --keep all -c 16384 -o trace --
	timed perf "$@" perf record -e ibs_op/cnt_ctl=1/ -c 16384 -d --phys-data -W \
		--no-bpf-event -B -N -o perf.data --
}
each first 1000
# Which of libc's line tables get read is chance, and would drown the cost of the samples.
[ $unit != instructions ] || [ ! -d /usr/lib/debug ] || mount -t tmpfs none /usr/lib/debug
each short $short
each long $long
echo "size memprof $(stat -c %s trace) $(memprofctl report -i trace --by cpu --format json |
	jq -r '.summary | "\(.samples) \(.lost)"')"
echo "size perf $(stat -c %s perf.data) $(perf report -i perf.data --stats |
	awk '/SAMPLE events/ { print $3; exit }')"
END

# field FIRST SECOND EXPRESSION: of the line that begins with those two words.
field() {
	awk -v first="$1" -v second="$2" "\$1 == first && \$2 == second { print $3 }" runs
}

seconds_added() {
	calc "$(field "$1" "$2" "\$3 + \$4") - $(field none "$2" "\$3 + \$4")"
}

# A long run less a short one leaves out what starting and ending cost, which is shown apart.
per_period() {
	calc "($(seconds_added "$1" long) - $(seconds_added "$1" short)) * 1e9 / \
		(($long - $short) * 66 / 16384)"
}

row "All that record adds for each period, $unit" "$(per_period memprof)" "$(per_period perf)" 0.60
row "Starting and ending a recording, million $unit" \
	"$(calc "$(seconds_added memprof first) * 1000")" \
	"$(calc "$(seconds_added perf first) * 1000")"
row "Trace bytes a sample, a tight loop" "$(field size memprof "\$3 / \$4")" \
	"$(field size perf "\$3 / \$4")"
figure "Samples lost at period 16,384" "$(field size memprof "\$5")"
