#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What tracking every heap block adds to RocksDB's cache_bench, beside heaptrack.
# shellcheck source=rows.sh
. "$(dirname "$0")/rows.sh"

# The tracker is found from the recorder's own place, as in an installation.
mkdir bin lib
cp "$BUILD/tests/programs/heaplog" bin/
cp "$BUILD/lib/libmemprof-heap.so" lib/

# One thread leaves a core of a small machine to the process that reads the events.
work=(cache_bench -threads=1 -ops_per_thread=300000 -cache_size=$((64 << 20)))

for ((run = 0; run < ${RUNS:-3}; run++)); do
	timed plain "${work[@]}"
	timed memprof bin/heaplog -q events "${work[@]}"
	timed heaptrack heaptrack -o heaptrack "${work[@]}"
	grep -q ' lost 0 .*: tracked$' events || { cat events >&2; exit 1; }
done

added() {
	calc "$("$1" "$2") - $("$1" plain)"
}

row "What heap tracking adds to cache_bench, s" "$(added wall memprof)" \
	"$(added wall heaptrack)" 0.33
row "  in CPU time" "$(added cpu memprof)" "$(added cpu heaptrack)"
row "  in CPU time, against the plain run" "$(added cpu memprof)" "$(cpu plain)"
figure "  allocations and frees, thousand" "$(awk '{ print $3 / 1000 }' events)"
