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
cc -O2 -pthread -xc - -o lookalikes <<'END' || exit
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define MB (1 << 20)
#define READER(name) static __attribute__((noipa)) void read_##name(const volatile char *data) \
	{ for (int i = 0; i < 100000; i++) data[i % 4096]; }

READER(reused) READER(unguarded) READER(arena) READER(unlinked)

static char *arena;

static void *on_own_stack(void *reader)
{
	char buffer[4096] = {};

	((void (*)(const volatile char *))reader)(buffer);
	return NULL;
}

static void coroutine(void)
{
	read_arena(arena);
}

static void *on_arena(void *stack)
{
	ucontext_t here, there;

	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = 65536 };
	there.uc_link = &here;
	makecontext(&there, coroutine, 0);
	swapcontext(&here, &there);
	return NULL;
}

static void run(const pthread_attr_t *attributes, void *(*start)(void *), void *argument)
{
	pthread_t thread;

	pthread_create(&thread, attributes, start, argument);
	pthread_join(thread, NULL);
}

int main(void)
{
	int fd = shm_open("/board", O_CREAT | O_RDWR, 0600);
	pthread_attr_t own;

	run(NULL, on_own_stack, read_reused);
	run(NULL, on_own_stack, read_reused);
	pthread_attr_init(&own);
	pthread_attr_setstack(&own, mmap(NULL, MB, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), MB);
	run(&own, on_own_stack, read_unguarded);
	arena = mmap(NULL, 4 * MB, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	run(NULL, on_arena, arena + MB);
	run(NULL, on_arena, arena + 2 * MB);
	if (ftruncate(fd, MB))
		return 1;
	read_unlinked(mmap(NULL, MB, 3, MAP_SHARED, fd, 0));
	shm_unlink("/board");
	read_unlinked(mmap(NULL, MB, 3, MAP_SHARED, fd, 0));
	return 0;
}
END

objects() {
	rec lookalikes --all-user -c 2048 -- ./lookalikes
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

matches "a stack that the C library reuses is each thread's in turn" \
	'^stack stack of [0-9]+, stack stack of [0-9]+$' "$(read_by lookalikes reused)"
matches "a stack without a guard" '^stack stack of [0-9]+$' "$(read_by lookalikes unguarded)"
equal "an arena with coroutines' stacks is one mapping" "anon [anon]" "$(read_by lookalikes arena)"
equal "shared memory is the same once unlinked" "shared /dev/shm/board" \
	"$(read_by lookalikes unlinked)"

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
