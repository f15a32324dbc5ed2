#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Imports MemProf recordings: whole, with parts missing or compressed, exported, and wrong.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/bytes.sh"
. "$TOP/tools/tests/lib/memprof.sh"
. "$TOP/tools/tests/lib/reports.sh"

fresh() {
	rm -rf run memprof.data
	cp -r whole run
}

# imported [SOURCE]: all that matters of each sample.
imported() {
	memprofctl import "${1:-run}" 2>notes &&
		fields time_ns tid comm function addr mem_node level object mapping
}

memprof_recording whole
fresh
expected=$(imported)
equal "samples are sorted and named" "2000/app 3000/other 4000/worker 5000/insmod 6000/other" \
	"$(fields time_ns comm)"
equal "nodes ignore an absent node's junk" "0/0 2/2 2/0 0/- 0/-" "$(fields cpu_node mem_node)"
equal "the registers are decoded" \
	"load/dram/300 load/remote-cache/300 load/remote-dram/300 store/-/- load/dram/300" \
	"$(fields op level latency)"
equal "an address that is not valid is unknown" "-/-" "$(fields addr phys | cut -d' ' -f5)"
equal "the snapshot's mappings go to their owners, and later ones do not" \
	"[anon] /data [anon] /late -" "$(fields mapping)"
equal "symbols come from bin and kallsyms.raw" "work_1 copy_page" \
	"$(fields function | cut -d' ' -f1,4)"
equal "the block is found, with its site" "heap/work_2/16" \
	"$(fields kind site offset | cut -d' ' -f1 | sed 's/ [^/]*//')"
equal "a full host name" "a-host-name-of-thirty-two-bytes! 65520" "$(summary_of '"\(.host) \(.period)"')"
equal "ibs.raw stands for its folder" "$expected" "$(imported run/ibs.raw)"
equal "in the current folder too" "$expected" "$(cd run && imported ibs.raw)"
memprofctl import run --tsc-khz 2000000 2>notes
equal "--tsc-khz scales the times" "1000 1500 2000 2500 3000" "$(fields time_ns)"

rm run/data.processed.raw
equal "the text log gives the same" "$expected" "$(imported)"
cp run/data.raw.100 run/data.raw.150
imported >/dev/null
matches "a child's copy and a failed call add nothing" " 1 allocation" "$(<notes)"
sed -i 's/$/\r/' run/data.raw.* run/kallsyms.raw
equal "CRLF gives the same" "$expected" "$(imported)"
lzop -U run/*.raw run/data.raw.*
equal "lzop gives the same" "$expected" "$(imported)"
equal "by the file's plain name too" "$expected" "$(imported run/ibs.raw)"
fresh
lzop -U -9 --crc32 run/*.raw
equal "as do its other method and checksum" "$expected" "$(imported)"
poke run/ibs.raw.lzo 54 '\1\2'
refused "a wrong checksum" 1 "ibs.raw.lzo.*checksum" memprofctl import run
{ head -c 300 whole/ibs.raw | lzop && tail -c +301 whole/ibs.raw | lzop; } >run/ibs.raw.lzo
equal "lzop files that were joined are read whole" "$expected" "$(imported)"
echo more >>run/ibs.raw.lzo
refused "but nothing else may follow" 1 "ibs.raw.lzo.*follows its end" memprofctl import run

fresh
rm -r run/{perf.raw,data.*,kallsyms.raw,bin}
imported >/dev/null
equal "ibs.raw alone will do" "5 1 2" "$(summary_of '"\(.samples) \(.remote) \(.local)"')"
for name in perf.raw data.processed.raw kallsyms.raw; do
	matches "the report asks for $name" "$name" "$(summary_of '.notes[]')"
done

# damaged TITLE REGEX FILE OFFSET BYTES
damaged() {
	fresh
	poke "run/$3" "$4" "$5"
	refused "$1" 1 "run/$3.*$2" memprofctl import run
}

for version in 1 7; do
	damaged "format $version" "sample format $version" ibs.raw 0 "\\$version"
done
damaged "a negative count of nodes" "limits are" ibs.raw 63 '\xff'
damaged "a CPU on no node" "table of nodes" ibs.raw 132 '\7'
damaged "an old perf.raw" "event format 1" perf.raw 0 '\1'
damaged "more events than there are" "cut short" perf.raw 5 '\1'
fresh
rm run/data.processed.raw
for line in nonsense "an error [EIO]" "[0x1] 2" "2 callchain [" "2 callchain lost" \
	"2 pid 1 cpu 0 size 1 addr 1 type 1x"; do
	{ cat whole/data.raw.100 && echo "$line"; } >run/data.raw.100
	refused "a wrong line: $line" 1 "data.raw.100.*line 9" memprofctl import run
done
{ head -c 84 whole/ibs.raw && tail -c 640 whole/ibs.raw; } >run/ibs.raw
refused "the variant without topology" 1 "ibs.raw is the damaged variant.*-V" memprofctl import run
: >run/ibs.raw
refused "an empty recording" 1 "ibs.raw is empty.*two samples" memprofctl import run
refused "perf.raw as the source" 1 "only MemProf's events" memprofctl import whole/perf.raw

# round_trip TITLE: memprof.data is exported and imported, and must say the same.
round_trip() {
	local kept=(time_ns cpu cpu_node pid tid comm ip addr mem_node op) samples blocks
	local block='select(.kind == "heap") | "\(.address)/\(.size)/\(.samples)/\(.remote)"'

	samples=$(fields "${kept[@]}")
	blocks=$(rows object "$block" | tr ' ' '\n' | sort)
	memprofctl export --format memprof -o exported 2>notes
	check "$1: its export is imported" memprofctl import exported
	equal "with the same samples" "${samples:-some}" "$(fields "${kept[@]}")"
	equal "and blocks" "${blocks:-some}" "$(rows object "$block" | tr ' ' '\n' | sort)"
}

known_trace
round_trip "a known trace"
for n in 1 2 3; do
	mktrace memprof.data <<-END
		machine nodes=0,1,3 cpus=$((n * 6))
		bulk samples=3000 allocations=$((n * 100)) threads=$((n * n))
	END
	round_trip "random trace $n"
done
finish
