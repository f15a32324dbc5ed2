#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short seeded pass of the fuzzer of MemProf's recordings.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/fuzz.sh"
. "$TOP/tools/tests/lib/bytes.sh"
. "$TOP/tools/tests/lib/memprof.sh"

# seed NAME FILE...
seed() {
	local file

	for file in "${@:2}"; do
		cat "$file"
		printf @@@@
	done >"corpus/$1"
}

mkdir corpus
memprof_recording run
lzop -F run/{ibs,perf}.raw
seed binary run/{ibs,perf,data.processed}.raw
seed text run/{ibs,perf}.raw /dev/null run/data.raw.100
seed packed run/{ibs,perf}.raw.lzo
fuzz memprof 2000 -max_len=8192
finish
