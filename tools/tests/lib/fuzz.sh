# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs a libFuzzer target: a short seeded pass, or for FUZZ_SECONDS from FUZZ_SEED in "make soak".

# fuzz TARGET RUNS [LIBFUZZER-OPTION...]: its seeds, if any, are in ./corpus.
fuzz() {
	local length=-runs=$2 log

	[ -z "${FUZZ_SECONDS-}" ] || length=-max_total_time=$FUZZ_SECONDS
	mkdir -p corpus
	check "the $1 fuzzer builds" env -u MAKEFLAGS flock "$BUILD/scratch" \
		make -s -C "$TOP" -j"$(nproc)" -f tools/build.mk "build/fuzz/$1"
	# The leak checker needs ptrace, which a container may forbid.
	log=$(ASAN_OPTIONS=${ASAN_OPTIONS:-detect_leaks=0} "$BUILD/fuzz/$1" -seed="${FUZZ_SEED:-1}" \
		"$length" -malloc_limit_mb=256 -artifact_prefix="$BUILD/fuzz/$1-" "${@:3}" corpus 2>&1 |
		tail -n 60)
	matches "the $1 fuzzer finds no fault" '^Done [0-9]+ runs' "$log"
	sed -n "s/^Done /# soak: $1: /p" <<<"$log"
}
