# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every benchmark starts with: the tools on PATH, an empty directory, and a way to print rows.

set -euo pipefail
export LC_ALL=C
TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$TOP/build
PATH=$BUILD/bin:$BUILD/benchmarks:$BUILD/tests/programs:$PATH
mkdir -p "$BUILD/scratch"
SCRATCH=$(mktemp -d "$BUILD/scratch/XXXXXX")
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"

calc() {
	awk "BEGIN { printf \"%.6g\", ($1) }"
}

# A measurement that failed leaves no number, which awk would take for a very good 0.
need_numbers() {
	local value

	for value in "${@:2}"; do
		[[ $value =~ ^-?[0-9.]+(e[-+]?[0-9]+)?$ ]] || { echo "no result for: $1" >&2; exit 1; }
	done
}

# row WHAT OURS PEER [MUST]: MUST is the largest ratio allowed.
row() {
	need_numbers "${@:1:3}"
	awk -v what="$1" -v ours="$2" -v peer="$3" -v must="${4-}" 'BEGIN {
		printf "%-58s %10.5g %10.5g %7.3f", what, ours, peer, ours / peer
		if (must != "")
			printf " %6.3g %s", must, (ours / peer <= must ? "met" : "MISSED")
		print ""
	}'
}

# A figure with no peer.
figure() {
	need_numbers "$@"
	printf '%-58s %10.5g\n' "$1" "$2"
}

# The machine that samples is this one if it has IBS and the patched kernel, else the guest.
is_native() {
	memprofctl stat --engine ibs -- true >/dev/null 2>&1
}

# A throttled profiler would look cheap. The guest has them off; on a real machine they are the
# administrator's to change.
need_no_throttles() {
	[ "$(</sys/kernel/memprof/max_cpu_percent)" = 0 ] &&
		[ "$(</proc/sys/kernel/perf_cpu_time_max_percent)" = 0 ] &&
		[ "$(</proc/sys/kernel/perf_event_max_sample_rate)" -ge 1000000 ] && return
	cat >&2 <<-END
		Switch the throttles off for this benchmark, in this order:
		    sysctl kernel.perf_event_max_sample_rate=1000000 kernel.perf_cpu_time_max_percent=0
		    echo 0 >/sys/kernel/memprof/max_cpu_percent
	END
	exit 1
}

# on_target [VM-OPTION...] <SCRIPT: in the guest a TSC cycle is one instruction.
on_target() {
	cat >script.sh
	if is_native; then
		need_no_throttles
		bash -e script.sh
	else
		"$TOP/tools/vm/run" --icount --nodes 1 --cpus 1 "$@" -- bash -e script.sh
	fi
}

target_unit() {
	if is_native; then echo "TSC cycles"; else echo instructions; fi
}

# timed NAME COMMAND...: runs it once more, and keeps its output in NAME.out.
timed() {
	measure "$1.runs" "${@:2}" >"$1.out" 2>errors || { cat errors >&2; exit 1; }
}

# Whatever else the machine does can only add time, so the best run counts.
least() {
	cut -d ' ' -f "$2" "$1.runs" | sort -g | sed -n 1p
}

wall() { least "$1" 1; }
cpu() { least "$1" 2; }
peak_mib() { cut -d ' ' -f 3 "$1.runs" | sort -g | tail -n 1; }

# time_rows WHAT OURS PEER [MUST]: compares two names given to timed().
time_rows() {
	row "$1, s" "$(wall "$2")" "$(wall "$3")" "${4-}"
	row "  in CPU time" "$(cpu "$2")" "$(cpu "$3")"
}

# bulk_trace FILE CPUS SAMPLES THREADS: two nodes, and an allocation for every ten samples.
bulk_trace() {
	mktrace "$1" <<-END
		machine nodes=0,1 cpus=$2
		bulk samples=$3 allocations=$(($3 / 10)) threads=$4
	END
}

# timed_report NAME TRACE KEY [OPTION...]
timed_report() {
	timed "$1" memprofctl report -i "$2" --format json --by "${@:3}"
}

# memory_row WHAT NAME: the budget is 64 MiB, and 200 bytes for each object that was sampled.
memory_row() {
	local objects

	objects=$(jq 'if .summary.by == "object" then .summary.rows_left_out + (.rows | length)
		      else 0 end' "$2.out")
	row "$1, peak MiB against the budget" "$(peak_mib "$2")" \
		"$(calc "64 + 200 * $objects / 2^20")" 1
}
