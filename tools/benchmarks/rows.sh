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

# row WHAT OURS PEER [MUST]: MUST is the largest ratio allowed.
row() {
	awk -v what="$1" -v ours="$2" -v peer="$3" -v must="${4-}" 'BEGIN {
		printf "%-58s %10.4g %10.4g %7.3f", what, ours, peer, ours / peer
		if (must != "")
			printf " %6.3g %s", must, (ours / peer <= must ? "met" : "MISSED")
		print ""
	}'
}

# A figure with no peer.
figure() {
	printf '%-58s %10.4g\n' "$1" "$2"
}

# The machine that samples is this one if it has IBS and the patched kernel, else the guest.
is_native() {
	memprofctl stat --engine ibs -- true >/dev/null 2>&1
}

# on_target [VM-OPTION...] <SCRIPT: in the guest a TSC cycle is one instruction.
on_target() {
	cat >script.sh
	if is_native; then
		bash -e script.sh
	else
		"$TOP/tools/vm/run" --icount --nodes 1 --cpus 1 "$@" -- bash -e script.sh
	fi
}

target_unit() {
	if is_native; then echo "TSC cycles"; else echo instructions; fi
}

# best_of N COMMAND...: prints the shortest run's seconds and peak KiB.
best_of() {
	local runs=$1

	shift
	while ((runs--)); do
		local start=$EPOCHREALTIME

		/usr/bin/time -o peak -f %M "$@" >/dev/null 2>errors || { cat errors >&2; exit 1; }
		echo "$(calc "$EPOCHREALTIME - $start") $(cat peak)"
	done | sort -g | sed -n 1p
}
