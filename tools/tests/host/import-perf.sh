#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Imports synthetic perf.data of each vendor and form, and files that are wrong.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/bytes.sh"
. "$TOP/tools/tests/lib/reports.sh"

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
equal "the machine" "pebs synthetic 1000" "$(summary_of '"\(.engine) \(.host) \(.period)"')"
common=(time_ns cpu pid tid comm function addr phys mem_node op level latency)
expected=$(fields "${common[@]}")

for words in pipe zstd pipe,zstd events pipe,events extras amd raw arm arm,pipe; do
	made $words
	equal "$words gives the same samples" "$expected" "$(fields "${common[@]}")"
done
equal "Arm's engine" spe "$(summary_of .engine)"
mkperf pipe,zstd /dev/stdout | memprofctl import - 2>notes
equal "so does standard input" "$expected" "$(fields "${common[@]}")"

mkperf arm perf.data
equal "perf decodes the same SPE packets" "$(fields addr | sed 's/0x//g')" \
	"$(perf report -f -i perf.data -D 2>&1 | sed -n 's/.* VA 0x5a00//p' | sort | xargs)"

made extras
equal "page sizes and stack pointers" "2097152/0x7f0000001000" "$(fields page_size sp | cut -d' ' -f1)"
matches "call chains" "work_7" "$(fields callers)"
made events
equal "another event's samples are counted" "12 5" "$(summary_of '"\(.samples) \(.filtered)"')"
made lost
equal "losses count once, and throttling is kept" "7 1 500" \
	"$(summary_of '"\(.lost) \(.throttles) \(.throttled_ns)"')"
made stale
lacks "a binary with another build id gives no names" work_ "$(fields function)"
matches "and the report says so" "mkperf has no symbols" "$(summary_of '.notes[]')"

made bare
equal "what the file lacks is unknown" "-/-/-/-/-/-/work_0" \
	"$(fields cpu addr mem_node op level latency function | cut -d' ' -f1)"
for option in " -d " --phys-data --sample-cpu " -W"; do
	matches "the report names $option" "$option" "$(summary_of '.notes[]')"
done

mkperf bulk 20000 bulk.data
memprofctl import bulk.data 2>notes
equal "perf finds the same functions in the bulk file" \
	"$(perf report -f -i bulk.data --mem-mode --sort sym -n --stdio 2>/dev/null |
		awk '/work_/ { n[$4] += $2 } END { for (f in n) print n[f], f }' | sort -k2 | xargs)" \
	"$(fields function | xargs -n1000 | tr ' ' '\n' | sort | uniq -c | xargs)"
theirs=$(perf script -f -i bulk.data --ns -F tid,time,addr,phys_addr 2>/dev/null | tr -d .: |
	awk '{ printf "%s%s/%s/0x%s/0x%s", (NR > 1 ? " " : ""), $1, $2, $3, $4 }')
for words in bulk bulk,pipe bulk,zstd bulk,amd bulk,raw bulk,arm; do
	mkperf $words 20000 random.data && memprofctl import random.data 2>notes
	equal "$words: each random sample comes back as perf reads it" "${theirs:-some}" \
		"$(fields tid time_ns addr phys)"
done
matches "perf finds the same memory topology" '^# +2 \[1024M\]: 8-15$' \
	"$(perf report -f -i bulk.data --header-only -I 2>&1)"
mkperf bulk,zstd 300000 bulk.data
TMPDIR=$PWD/missing memprofctl import bulk.data 2>notes
equal "rounds put everything in order, with no temporary file" "300000 false" \
	"$(summary_of '"\(.samples) \(.notes | any(test("too late")))"')"
mkperf bulk,shuffled 700000 bulk.data
check "disorder is sorted under a memory cap" prlimit --as=$((256 << 20)) \
	memprofctl import --no-symbols bulk.data
equal "with nothing lost or late" "700000 1699999000 false" \
	"$(summary_of '"\(.samples) \(.last_time_ns) \(.notes | any(test("too late")))"')"
refused "which needs a temporary file" 1 "bulk.data.*TMPDIR" \
	env TMPDIR="$PWD/missing" memprofctl import bulk.data

mkperf intel good.data
mkperf pipe pipe.data
head -c -50 pipe.data >perf.data
memprofctl import perf.data 2>notes
equal "a cut pipe keeps its whole samples" "11 true" \
	"$(summary_of '"\(.samples) \(.notes | any(test("cut short")))"')"
head -c $(($(number good.data 40) + $(number good.data 48))) good.data >perf.data
poke perf.data 48 '\0\0\0\0'
memprofctl import perf.data 2>notes
equal "so does the file of a perf that was killed" "12 true" \
	"$(summary_of '"\(.samples) \(.notes | any(test("did not finish")))"')"
mkdir folder
head -c "$(number good.data 40)" perf.data >folder/data
tail -c +$(($(number good.data 40) + 1)) perf.data | head -c -50 >folder/data.0
poke folder/data 75 '\1'
memprofctl import folder 2>notes
equal "and the folder of one" 11 "$(summary_of .samples)"

# damaged TITLE REGEX OFFSET BYTES
damaged() {
	cp good.data bad.data
	poke bad.data "$3" "$4"
	refused "$1" 1 "bad.data.*$2" memprofctl import bad.data
}

cp memprof.data before
damaged "another kind of file" "neither perf.data nor" 0 'hello'
damaged "a big-endian file" big-endian 0 2ELIFREP
damaged "data beyond the end" "cut short" 52 '\1'
damaged "a record of no size" "claims 0 bytes" $(($(number good.data 40) + 6)) '\0\0'
: >bad.data
refused "an empty file" 1 "bad.data is empty" memprofctl import bad.data
refused "a missing file" 1 "nothing.*No such file" memprofctl import nothing
refused "a wrong folder" 1 "holds neither" memprofctl import "$TOP/scripts"
refused "writing over the source" 2 "is the source" memprofctl import good.data -o good.data
refused "a full disk" 1 "No space" memprofctl import good.data -o /dev/full
check "the old trace is left alone" cmp before memprof.data
finish
