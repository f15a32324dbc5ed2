#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# All that recording adds to a command, the recorder's work too, beside perf record.
# shellcheck source=rows.sh
. "$(dirname "$0")/rows.sh"

# In rounds of 66 instructions. The short run is long enough to have touched every buffer.
short=9000000 long=21000000 unit=instructions
! is_native || unit=nanoseconds
declare -p short long unit >settings

on_target --kernel release <<'END'
. ./settings
results=$PWD
cd "$(mktemp -d)"
timed() {
	measure "$results/$1-$2.runs" "${@:4}" kernel-cost loop "$3" >/dev/null 2>errors ||
		{ cat errors >&2; exit 1; }
}
each() {
	timed none "$@"
	timed memprof "$@" memprofctl record --keep all -c 16384 -o trace --
	timed perf "$@" perf record -e ibs_op/cnt_ctl=1/ -c 16384 -d --phys-data -W \
		--no-bpf-event -B -N -o perf.data --
}
each tiny 1000
# Which of libc's line tables get read is chance, and would drown the cost of the samples.
[ $unit != instructions ] || [ ! -d /usr/lib/debug ] || mount -t tmpfs none /usr/lib/debug
each short $short
each long $long
echo "$(stat -c %s trace perf.data)
$(memprofctl report -i trace --by cpu --format json | jq '.summary | .samples, .lost')
$(perf report -i perf.data --stats | awk '/SAMPLE events/ { print $3; exit }')" |
	xargs >"$results/sizes"
rm -r "$PWD"
END
read -r bytes perf_bytes samples lost perf_samples <sizes

# CPU time, because the guest's clock leaps ahead while it waits for the host's files.
added() {
	calc "$(cpu "$1-$2") - $(cpu "none-$2")"
}

# A long run less a short one leaves out what starting and ending cost, which is shown apart.
per_period() {
	calc "($(added "$1" long) - $(added "$1" short)) * 1e9 / (($long - $short) * 66 / 16384)"
}

row "All that record adds for each period, $unit" "$(per_period memprof)" "$(per_period perf)" 0.60
row "Starting and ending a recording, million $unit" "$(calc "$(added memprof tiny) * 1000")" \
	"$(calc "$(added perf tiny) * 1000")"
row "Trace bytes a sample, a tight loop" "$(calc "$bytes / $samples")" \
	"$(calc "$perf_bytes / $perf_samples")"
figure "Samples lost at period 16,384" "$lost"
is_native && exit

# With the throttle as a server has it, and every CPU too busy to spare one for the recorder.
on_target --nodes 2 --cpus 4 >busy <<'END'
echo 25 >/sys/kernel/memprof/max_cpu_percent
memprofctl record -q --keep all -c 16384 -o /tmp/trace -- \
	sh -c 'for cpu in 0 1 2 3; do taskset -c $cpu kernel-cost loop 2500000 & done; wait' >/dev/null
memprofctl report -i /tmp/trace --by cpu --format json
END
figure "  with four busy CPUs on two nodes" "$(jq .summary.lost busy)"
figure "  where it kept" "$(jq .summary.samples busy)"
