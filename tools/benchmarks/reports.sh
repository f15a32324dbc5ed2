#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How long the reports take and how much memory they need, beside perf report and each other.
# SAMPLES sets the size of the large trace, for a quick try; the limits are for the default.
# shellcheck source=rows.sh
. "$(dirname "$0")/rows.sh"

samples=${SAMPLES:-10000000}
perf_samples=$((samples * 36 / 100))

mkperf bulk $perf_samples perf.data
memprofctl import -o imported perf.data 2>errors || { cat errors >&2; exit 1; }
bulk_trace bulk 8 "$samples" 8

for ((run = 0; run < ${RUNS:-3}; run++)); do
	timed perf perf report -i perf.data --stdio --mem-mode --sort sym
	timed_report imported imported function
	timed_report function bulk function
	timed_report object bulk object
	timed_report window bulk object --time 50%,51%
	timed html memprofctl report -i bulk --format html
done

time_rows "--by function against perf report, $(calc "$perf_samples / 1e6")M samples" \
	imported perf 0.10
row "  in peak MiB" "$(peak_mib imported)" "$(peak_mib perf)"
time_rows "--by object against --by function, $(calc "$samples / 1e6")M samples" object function 3
memory_row "--by function" function
memory_row "--by object" object
time_rows "--by object, a 1% window against the whole" window object 0.10
time_rows "The HTML page against --by object" html object
row "  its MB against the limit" "$(calc "$(stat -c %s html.out) / 1e6")" 5 1
row "Trace bytes a sample, random accesses and their heap" \
	"$(calc "$(stat -c %s bulk) / $samples")" 80 0.25
