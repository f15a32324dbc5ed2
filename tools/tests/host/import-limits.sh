#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each limit of importing.rst: a file beyond it is refused in a second of CPU time and 256 MiB.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/bytes.sh"
. "$TOP/tools/tests/lib/memprof.sh"
. "$TOP/tools/tests/lib/reports.sh"

# beyond TITLE REGEX SOURCE
beyond() {
	refused "$1" 1 "$3.*$2" prlimit --cpu=1 --as=$((256 << 20)) memprofctl import "$3"
}

# claims TITLE REGEX OFFSET SIZE VALUE...: good.data with these integers, and then ./extra.
claims() {
	cat good.data extra >bad.data
	words "${@:4}" | dd of=bad.data bs=1 seek="$3" conv=notrunc status=none
	beyond "$1" "$2" bad.data
}

mkperf intel good.data
end=$(stat -c %s good.data)
attr_size=$(number good.data 16)
features=$(($(number good.data 40) + $(number good.data 48)))
nodes=$(number good.data $((features + 32)))
memory=$((features + 64))

head -c 9M /dev/zero >extra
claims "perf's events" "limit is 4096" 32 8 $((4097 * attr_size))
claims "their ids" "limit of 1048576" $(($(number good.data 24) + attr_size - 16)) \
	8 "$end" $((8 << 20 | 8))
claims "an event's description, which is a record in a pipe" "claims 65536 bytes" 16 8 65536
claims "a header section" "limit is 33554432" $((features + 8)) 8 $((32 << 20 | 1))
claims "nodes" "limit of 1024" "$nodes" 4 1025
claims "a node's id" "limit of 1024" $((nodes + 4)) 4 1024
claims "nodes with memory" "limit of 1024" $(($(number good.data $memory) + 16)) 8 1025
cp good.data bad.data
poke bad.data $((nodes + 28)) 0-65536
beyond CPUs "limit of 65536" bad.data
# The largest bitmap of memory blocks: one long range, and then every other block.
{
	words 8 1 4096 1 0 0 $((31 << 23))
	head -c 30M /dev/zero | tr '\0' '\377'
	head -c 1M /dev/zero | tr '\0' '\125'
} >extra
claims "ranges of memory" "limit of 1048576" $memory 8 "$end" "$(stat -c %s extra)"

mkperf pipe pipe.data
head -c $((16 + attr_size)) pipe.data >start
tail -c +17 start >events
for _ in {1..12}; do cat events events >twice && mv twice events; done
cat start events >bad.data
beyond "events in a pipe" "limit of 4096" bad.data

# compressed FILE: a pipe with that in its one compressed record.
compressed() {
	{ cat start && words 4 81 && words 2 0 $((8 + $(stat -c %s "$1"))) && cat "$1"; } >bad.data
}

mkperf bomb bad.data
beyond "zstd's growth" "over 1024 times" bad.data
# Samples without fields take 8 bytes, and so are the most work that a byte can cause.
poke start 48 '\0\0\0\0\0\0\0\0'
yes ABBBBBC | head -c 64M | tr 'ABC\n' '\11\0\10\0' | zstd -q --long=27 >packed
compressed packed
beyond "also with the smallest samples and the largest window" "over 1024 times" bad.data
echo | zstd -q --long=28 --no-content-size >packed
compressed packed
beyond "zstd's window" "window.*128 MiB" bad.data

mkperf extras,huge long.data
check "a long name and a long chain are imported" memprofctl import long.data
equal "and cut" "16383 1024" "$(memprofctl dump --format json --limit 1 2>/dev/null |
	jq -r '.rows[0] | "\(.comm | length) \(.callers | length)"')"

# memprof TITLE REGEX FILE OFFSET VALUE
memprof() {
	cp -r whole run
	words 4 "$5" | dd of="run/$3" bs=1 seek="$4" conv=notrunc status=none
	beyond "$1" "$3.*$2" run
	rm -r run
}

memprof_recording whole
memprof "MemProf's CPUs" "limits are 65536 and 1024" ibs.raw 44 65537
memprof "its nodes" "limits are 65536 and 1024" ibs.raw 60 1025
memprof "its events" "limit is 4194304" perf.raw 4 $((4194305 - 4))
memprof "an allocation's callers" "limit is 1024" data.processed.raw 56 1025

rm whole/data.processed.raw
padded 16383 "1 callchain" | tr '\0' ' ' >line
{ cat line && echo; } >whole/data.raw.101
check "the longest line is read" memprofctl import whole
{ cat line && echo ' '; } >whole/data.raw.101
beyond "a longer one" "data.raw.101.*limit of 16384" whole

lzop -U whole/ibs.raw
poke whole/ibs.raw.lzo 45 '\1\0\0\1'
beyond "an lzop block" "ibs.raw.lzo.*limit of 16 MiB" whole
head -c 64M /dev/zero | lzop >whole/ibs.raw.lzo
beyond "lzop's growth" "ibs.raw.lzo.*100 times" whole
finish
