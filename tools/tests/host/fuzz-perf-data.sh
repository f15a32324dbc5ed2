#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short seeded pass of the perf.data fuzzer.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/fuzz.sh"

mkdir corpus
for words in events,lost pipe,events pipe,zstd extras,stale amd raw,pipe arm bare; do
	mkperf $words corpus/$words
done
fuzz perf-data 2000 -max_len=8192
finish
