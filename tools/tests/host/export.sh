#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each export, judged by the program that is to read it.
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/reports.sh
. "$TOP/tools/tests/lib/reports.sh"

export_as() {
	memprofctl export --format "$1" -o "$2" "${@:3}" 2>notes
}

pprof() {
	HOME=$PWD GOCACHE=off "$(go env GOTOOLDIR)/pprof" "$@" 2>&1
}

known_trace
mktrace other.data <<'END'
machine nodes=0,1 cpus=2 host=second
process pid=9 comm="x');DROP TABLE\xff"
sample t=9s n=60 cpu=1 fn=scan@grid.c:30 op=load addr=0x1000 node=0 phys=0x5000
sample t=10s n=40 cpu=1 fn=scan@grid.c:30 op=store addr=0x2000 node=1 phys=0x80000000
END

check "SQLite" export_as sqlite known.db
equal "the database is sound, and its references hold" ok \
	"$(sqlite3 known.db 'PRAGMA integrity_check; PRAGMA foreign_key_check')"
equal "remote samples by site" "make_grid|400 |150 make_note|90" "$(sqlite3 known.db \
	"SELECT site, count(*) FROM accesses WHERE locality = 'remote' GROUP BY site ORDER BY 2 DESC" | xargs)"
equal "what is not known is NULL" "1000|990|990|640|0" "$(sqlite3 known.db \
	'SELECT count(*), count(addr), count(mem_node), count(latency), count(phys) FROM samples')"
equal "call chains" 400 "$(sqlite3 known.db \
	"SELECT count(*) FROM samples JOIN frames USING (stack) WHERE depth = 1 AND frames.function = 'main'")"
equal "the summary" 1 "$(sqlite3 known.db "SELECT value FROM info WHERE key = 'emulated'")"
matches "and its notes" emulated "$(sqlite3 known.db 'SELECT note FROM notes')"
equal "modes are spelt as in a dump" "kernel|10 user|990" \
	"$(sqlite3 known.db 'SELECT mode, count(*) FROM samples GROUP BY 1' | xargs)"
mktrace blocks.data <<'END'
process pid=7
alloc addr=0x10000 size=64 tid=8 cpu=1 chain=malloc;get:3;rows:10
alloc addr=0x20000 size=64 chain=malloc;get:3;names:20
alloc addr=0x30000 size=64 cpu=0
map addr=0x40000 size=4k
sample n=4 fn=work:1 chain=main:2 addr=0x10000+0x10000
END
export_as sqlite blocks.db -i blocks.data
equal "each block's thread, CPU and call chain" "8|1|get:3,rows:10 7||get:3,names:20 7|0| ||" \
	"$(sqlite3 blocks.db "SELECT tid, alloc_cpu, (SELECT group_concat(function || ':' || line)
		FROM (SELECT * FROM frames WHERE stack = alloc_stack ORDER BY depth))
		FROM objects LEFT JOIN threads ON threads.id = alloc_thread ORDER BY start" | xargs)"
mktrace modeless.data <<<'sample op=load'
export_as sqlite modeless.db -i modeless.data
equal "and unknown without an instruction" "1|0" \
	"$(sqlite3 modeless.db 'SELECT count(*), count(mode) FROM samples')"
export_as sqlite some.db --tid 102
equal "filters apply" 450 "$(sqlite3 some.db 'SELECT count(*) FROM samples')"
export_as sqlite other.db -i other.data
equal "a name stays text" "x');DROP TABLE\\xff" "$(sqlite3 other.db 'SELECT DISTINCT comm FROM accesses')"
refused "a database cannot go to a pipe" 1 'ordinary file' memprofctl export --format sqlite -o -

check pprof export_as pprof known.pb.gz
export_as pprof other.pb.gz -i other.data
matches "pprof merges two machines' functions" '^ +640 .* scan$' "$(pprof -top known.pb.gz other.pb.gz)"
matches "and their remote samples" '^ +550 .* scan$' \
	"$(pprof -top -sample_index=remote known.pb.gz other.pb.gz)"
matches "callers" '^ +0 .* 400 .* main$' "$(pprof -top known.pb.gz)"
tags=$(pprof -tags known.pb.gz other.pb.gz)
for tag in '100.* second' '700.* make_grid' '700.* remote$' '90.0 .* 8$'; do
	matches "the labels have $tag" "^ +$tag" "$tags"
done

for host in memprof other; do
	memprofctl dump -i $host.data --format csv 2>/dev/null |
		sed "1s/^/host,/; 2,\$s/^/$host,/" >$host.csv
done
sqlite3 fleet.db '.import --csv memprof.csv samples' '.import --csv --skip 1 other.csv samples'
equal "dumps load into one SQL table" "memprof|640 other|60" "$(sqlite3 fleet.db \
	"SELECT host, count(*) FROM samples WHERE mem_node NOT IN ('', cpu_node) GROUP BY 1" | xargs)"

# By the offsets and the rules of MemProf's reader, and by nothing of ours.
read_memprof() {
	/usr/bin/python3 - "$1" <<'END'
import struct, sys
def load(name): return open(sys.argv[1] + "/" + name, "rb").read()
def at(data, offset, kind): return struct.unpack_from("<" + kind, data, offset)
data = load("ibs.raw")
(version, ordered), (cpus,), (nodes,) = at(data, 0, "ii"), at(data, 44, "i"), at(data, 60, "i")
ends, homes = at(data, 84 + 8 * nodes, "%dQ" % nodes), at(data, 84 + 16 * nodes, "%di" % cpus)
samples = range(84 + 16 * nodes + 4 * cpus, len(data), 128)
def node(s): return next((n for n in range(nodes) if ends[n] << 12 > at(data, s + 56, "Q")[0]), nodes)
times = [at(data, s, "Q") for s in samples]
print("samples", version, ordered, len(samples), (len(data) - samples[0]) % 128, times == sorted(times))
print("remote", sum(node(s) not in (nodes, homes[at(data, s + 8, "I")[0]]) for s in samples))
s = samples[0]
print("first", *at(data, s + 32, "II"), hex(at(data, s + 48, "Q")[0]), hex(at(data, s + 56, "Q")[0]),
      *at(data, s + 64, "III"), data[s + 76:s + 92].split(b"\0")[0])
data = load("perf.raw")
version, maps, renames, tasks = at(data, 0, "iIII")
print("events", version, len(data) == 16 + 320 * maps + 64 * renames + 48 * tasks,
      (0x10000000, 16 << 20) in [at(data, 16 + 320 * i + 296, "QQ") for i in range(maps)])
data, offset = load("data.processed.raw"), 0
while offset < len(data):
    callers, = at(data, offset + 56, "i")
    print("block", hex(at(data, offset + 16, "Q")[0]), *at(data, offset + 36, "ii"), callers)
    offset += 64 + 8 * callers
END
}

check MemProf export_as memprof known
matches "it says what it cannot hold" 'no room for frees' "$(cat notes)"
matches "and that physical addresses are made up" 'made up' "$(cat notes)"
equal "the three files read as MemProf reads them" "samples 8 1 1000 0 True
remote 640
first 19 400 0x10000000 0x10010000000 101 100 0 b'reader'
events 2 True True
block 0x10800000 4096 1 1
block 0x10000000 1048576 1 1" "$(read_memprof known)"
export_as memprof other -i other.data
matches "real physical addresses are kept" '^first .* 0x1000 0x5000 ' "$(read_memprof other)"
matches "and give the right nodes" '^remote 60$' "$(read_memprof other)"

cp known.db before
head -c 200 /dev/zero >damaged
refused "a failed export" 1 damaged memprofctl export -i damaged --format sqlite -o known.db
check "leaves the old file alone" cmp before known.db
refused "a full disk" 1 'No space' memprofctl export --format pprof -o /dev/full
refused "a format is needed" 2 format memprofctl export -o x
finish
