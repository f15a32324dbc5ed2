#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Imports synthetic perf.data of each vendor and form, and files that are wrong.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/import.sh"

# made WORDS: imports what mkperf makes of them, and leaves the messages in ./notes.
made() {
	mkperf "$1" perf.data && memprofctl import perf.data 2>notes
}

made intel
equal "times are sorted" "$(seq 1000000000 1000 1000011000 | xargs)" "$(fields time_ns)"
equal "threads and CPUs" "100/100/app/0/0 100/101/app/1/0 100/102/app/2/2 100/103/app/3/2" \
	"$(fields pid tid comm cpu cpu_node | cut -d' ' -f1-4)"
equal "addresses, and nodes from the topology" \
	"0x7f0000001000/0x101000/0/[anon] 0x7f0000002000/0x40102000/2/[anon]" \
	"$(fields addr phys mem_node mapping | cut -d' ' -f2-3)"
equal "functions" "$(echo work_{0..7} work_{0..3})" "$(fields function)"
equal "levels" "l1 l2 l3 peer-cache remote-cache dram remote-dram remote-dram remote-cache peer-cache l3 -" \
	"$(fields level)"
equal "latencies and ops" "load/100 store/-" "$(fields op latency | cut -d' ' -f11-)"
equal "the machine" "pebs synthetic 1000" "$(about '"\(.engine) \(.host) \(.period)"')"
common=(time_ns cpu pid tid comm function addr phys mem_node op level latency)
expected=$(fields "${common[@]}")

for words in pipe zstd pipe,zstd events pipe,events extras amd raw arm arm,pipe; do
	made $words
	equal "$words gives the same samples" "$expected" "$(fields "${common[@]}")"
done
equal "Arm's engine" spe "$(about .engine)"
mkperf pipe,zstd /dev/stdout | memprofctl import - 2>notes
equal "so does standard input" "$expected" "$(fields "${common[@]}")"

mkperf arm perf.data
equal "perf decodes the same SPE packets" "$(fields addr | sed 's/0x//g')" \
	"$(perf report -f -i perf.data -D 2>&1 | sed -n 's/.* VA 0x5a00//p' | sort | xargs)"

made extras
equal "page sizes and stack pointers" "2097152/0x7f0000001000" "$(fields page_size sp | cut -d' ' -f1)"
matches "call chains" "work_7" "$(fields callers)"
made events
equal "another event's samples are counted" "12 5" "$(about '"\(.samples) \(.filtered)"')"
made lost
equal "losses count once, and throttling is kept" "7 1 500" \
	"$(about '"\(.lost) \(.throttles) \(.throttled_ns)"')"
made stale
lacks "a binary with another build id gives no names" work_ "$(fields function)"
matches "and the report says so" "mkperf has no symbols" "$(about '.notes[]')"

made bare
equal "what the file lacks is unknown" "-/-/-/-/-/-/work_0" \
	"$(fields cpu addr mem_node op level latency function | cut -d' ' -f1)"
for option in " -d " --phys-data --sample-cpu " -W"; do
	matches "the report names $option" "$option" "$(about '.notes[]')"
done

mkperf bulk 20000 bulk.data
memprofctl import bulk.data 2>notes
equal "perf finds the same functions in the bulk file" \
	"$(perf report -f -i bulk.data --mem-mode --sort sym -n --stdio 2>/dev/null |
		awk '/work_/ { n[$4] += $2 } END { for (f in n) print n[f], f }' | sort -k2 | xargs)" \
	"$(fields function | xargs -n1000 | tr ' ' '\n' | sort | uniq -c | xargs)"
matches "and the same memory topology" '^# +2 \[1024M\]: 8-15$' \
	"$(perf report -f -i bulk.data --header-only -I 2>&1)"
mkperf bulk,zstd 300000 bulk.data
TMPDIR=$PWD/missing memprofctl import bulk.data 2>notes
equal "rounds put everything in order, with no temporary file" "300000 false" \
	"$(about '"\(.samples) \(.notes | any(test("too late")))"')"
mkperf bulk,shuffled 700000 bulk.data
check "disorder is sorted under a memory cap" capped memprofctl import --no-symbols bulk.data
equal "with nothing lost or late" "700000 1699999000 false" \
	"$(about '"\(.samples) \(.last_time_ns) \(.notes | any(test("too late")))"')"
refused "which needs a temporary file" 1 "bulk.data.*TMPDIR" \
	env TMPDIR="$PWD/missing" memprofctl import bulk.data

mkperf intel good.data
mkperf pipe pipe.data
head -c -50 pipe.data >perf.data
memprofctl import perf.data 2>notes
equal "a cut pipe keeps its whole samples" "11 true" \
	"$(about '"\(.samples) \(.notes | any(test("cut short")))"')"
head -c $(($(number good.data 40) + $(number good.data 48))) good.data >perf.data
poke perf.data 48 '\0\0\0\0'
memprofctl import perf.data 2>notes
equal "so does the file of a perf that was killed" "12 true" \
	"$(about '"\(.samples) \(.notes | any(test("did not finish")))"')"

# damaged TITLE REGEX OFFSET BYTES
damaged() {
	cp good.data bad.data
	poke bad.data "$3" "$4"
	refused "$1" 1 "bad.data.*$2" capped memprofctl import bad.data
}

cp memprof.data before
features=$(($(number good.data 40) + $(number good.data 48)))
damaged "another kind of file" "neither perf.data nor" 0 'hello'
damaged "a big-endian file" big-endian 0 2ELIFREP
damaged "too many events" "limit is 4096" 36 '\1'
damaged "data beyond the end" "cut short" 52 '\1'
damaged "a record of no size" "claims 0 bytes" $(($(number good.data 40) + 6)) '\0\0'
damaged "a huge section" "limit is 33554432" $((features + 12)) '\1'
damaged "too many nodes" "limit of 1024" "$(number good.data $((features + 32)))" '\0\0\1'
damaged "too many CPUs" "limit of 65536" $(($(number good.data $((features + 32))) + 28)) 0-99999
mkperf bomb bad.data
refused "unbounded decompression" 1 "bad.data.*over 1024 times" capped memprofctl import bad.data
: >bad.data
refused "an empty file" 1 "bad.data is empty" memprofctl import bad.data
refused "a missing file" 1 "nothing.*No such file" memprofctl import nothing
refused "a wrong folder" 1 "holds neither" memprofctl import "$TOP/scripts"
refused "writing over the source" 2 "is the source" memprofctl import good.data -o good.data
refused "a full disk" 1 "No space" memprofctl import good.data -o /dev/full
check "the old trace is left alone" cmp before memprof.data
finish
