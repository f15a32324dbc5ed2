#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every kind of object, in a program that crashes, under other allocators, and linked statically.
# Functions run in the guest, and what is in single quotes is for jq or another shell.
# shellcheck disable=SC2016,SC2317
# shellcheck source=../lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=../lib/record.sh
. "$TOP/tools/tests/lib/record.sh"

head -c 65536 /dev/urandom >input
cc -O2 -g -static -pthread -D_GNU_SOURCE -I"$TOP/tools/libmemprof/include" -o kinds-static \
	"$TOP/tools/tests/programs/kinds.c"

objects() {
	rec kinds --all-user -c 2048 -- kinds crash
	for allocator in libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2; do
		LD_PRELOAD=$allocator rec "$allocator" --all-user -c 2048 -- kinds
	done
	rec static --all-user -c 2048 -- ./kinds-static
	rec no-heap --all-user -c 2048 --no-heap -- kinds
	rec large-only --all-user -c 2048 --min-block 128k -- kinds
}

# read_by NAME KIND [JQ]: the objects that read_KIND() has many samples in. Its return has a few.
read_by() {
	memprofctl report -i "$1.data" --by object --function "read_$2" --format json |
		jq -r "[.rows[] | select(.samples > 10) | ${3:-\"\\(.kind) \\(.name)\"}] | join(\", \")"
}

in_guest objects --icount

outcome "the program was killed" kinds 137
matches "a heap block, which survives that" '^heap make_block#[0-9]+$' "$(read_by kinds heap)"
equal "with its size and its line" "65536 kinds.c" "$(read_by kinds heap '"\(.size) \(.file | sub(".*/"; ""))"')"
equal "and its callers, thread and CPU" "make_block main true true" "$(read_by kinds heap \
	'"\(.alloc_callers[:2] | join(" ")) \(.alloc_tid == .pid) \(.alloc_cpu != null)"')"
matches "realloc makes another" '^heap grow_block#[0-9]+$' "$(read_by kinds regrown)"
matches "a forked child inherits it" '^heap make_block#[0-9]+$' "$(read_by kinds inherited)"
equal "a pool's range" "pool rows" "$(read_by kinds pool)"
equal "a static variable" "static lookup_table" "$(read_by kinds static)"
matches "a thread's stack" '^stack stack of [0-9]+$' "$(read_by kinds stack)"
equal "a section" "section kinds:.rodata" "$(read_by kinds section)"
matches "a mapped file" '^file /.*/input$' "$(read_by kinds file)"
equal "an anonymous mapping" "anon [anon]" "$(read_by kinds anon)"
matches "shared memory is one object" '^shared [^,]*board[^,]*$' "$(read_by kinds shared)"
equal "though two processes use it" 2 "$(distinct kinds 'fn == "read_shared"' pid | wc -w)"
between "percent unattributed" 0 1 "$(summary kinds unattributed_percent)"

for allocator in libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2; do
	equal "$allocator: blocks are found" "make_block grow_block" \
		"$(read_by $allocator heap .site) $(read_by $allocator regrown .site)"
done

equal "a static binary falls back to mappings" "anon [heap]" "$(read_by static heap)"
matches "and its report says so" 'linked statically' "$(memprofctl report -i static.data | tr -s '\n ' ' ')"
equal "its variables are still named" "static lookup_table" "$(read_by static static)"
equal "--no-heap" "anon [heap]" "$(read_by no-heap heap)"
equal "--min-block" "anon heap" "$(read_by large-only heap .kind) $(read_by large-only regrown .kind)"
finish
