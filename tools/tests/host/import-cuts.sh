#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each file that import reads, cut at every offset, is read in part or refused by name.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/bytes.sh"
. "$TOP/tools/tests/lib/memprof.sh"

for words in events pipe,zstd,lost pipe,arm; do
	mkperf $words perf.data
	equal "perf.data: $words" "12 0" "$({ import-cuts perf.data perf.data 2>&1; echo $?; } | xargs)"
done

memprof_recording run
lzop run/ibs.raw
for name in data.processed.raw data.raw.100 perf.raw ibs.raw ibs.raw.lzo; do
	equal "MemProf: $name" "5 0" "$({ import-cuts run run/$name 2>&1; echo $?; } | xargs)"
	rm run/$name
done
finish
