// SPDX-License-Identifier: GPL-2.0
/* What an address means at a time. Each story is written as a trace, and then replayed. */
#include "replay/replay.h"
#include "replay/wrappers.h"
#include "tests/lib/memtrace.h"
#include "tests/lib/tap.h"
#include "util/vec.h"

#define RW	(TRACE_MAP_READ | TRACE_MAP_WRITE)
#define RX	(TRACE_MAP_READ | TRACE_MAP_EXEC)
#define MB	(1024ULL * 1024)
#define A	0x7f0000000000ULL
#define B	0x7f1000000000ULL
#define KERNEL	0xffffffff81000000ULL

static struct trace_writer *writer;
static struct trace_reader *reader;
static struct replay *replay;
static DECLARE_VEC(struct replay_sample, got);
static DECLARE_VEC(u32, stacks);
static u32 pid, tid, nr_samples;
static u64 now;
static int fd;

#define EVENT(type, ...) \
	trace_write_event(writer, &(struct trace_event){ ++now, type, pid, tid, 1, __VA_ARGS__ })
#define MAP(...)	EVENT(TRACE_MAP, .map = { __VA_ARGS__ })
#define SAMPLE(...) ({									\
	trace_write_sample(writer, &(struct trace_sample){				\
		.time = ++now, .pid = pid, .tid = tid, __VA_ARGS__			\
	});										\
	nr_samples++;									\
})
#define SYMBOL(...)	trace_write_symbol(writer, &(struct trace_symbol){ __VA_ARGS__ })
#define MODULE(...)	trace_write_module(writer, &(struct trace_module){ __VA_ARGS__ })

static void become(u32 new_pid, u32 new_tid)
{
	pid = new_pid;
	tid = new_tid;
}

static void fork_as(u32 new_pid, u32 new_tid)
{
	u32 parent_pid = pid, parent_tid = tid;

	become(new_pid, new_tid);
	EVENT(TRACE_FORK, .task = { parent_pid, parent_tid, 77 });
}

static void end(void)
{
	replay_free(replay);
	trace_reader_close(reader);
	if (reader)
		close(fd);
}

static void begin(void)
{
	end();
	writer = memtrace_begin(&fd);
	nr_samples = 0;
	become(10, 10);
	EVENT(TRACE_EXEC, .task = { .comm = "first" });
}

static void play_for(u32 wants)
{
	struct replay_sample *samples;
	int count;

	got.count = 0;
	stacks.count = 0;
	need(!replay_start(replay, wants, 0, U64_MAX, &error));
	while ((count = replay_next(replay, &samples, &error)) > 0) {
		for (int i = 0; i < count; i++) {
			vec_push(&got, samples[i]);
			vec_push(&stacks, replay_stack(replay, &samples[i]));
		}
	}
	need(!count && got.count == nr_samples);
}

static void play(void)
{
	reader = memtrace_end(writer, fd);
	replay = replay_new(reader);
	play_for(REPLAY_EVERYTHING);
}

#define AT(n)		(&got.items[n])
#define OBJECT(n)	replay_object(replay, AT(n)->object)
#define SITE(n)		replay_site(replay, AT(n)->site)
#define FUNCTION(n)	(replay_function(replay, AT(n)->function)->name)
#define TOUCHER(n)	(replay_thread(replay, replay_touch(replay, AT(n)->touch)->thread)->tid)

static bool is(const char *name, const char *expected)
{
	return name && !strcmp(name, expected);
}

static bool holds(u32 n, enum replay_kind kind, const char *name, u64 offset)
{
	return AT(n)->kind == kind && is(OBJECT(n)->name, name) && AT(n)->offset == offset;
}

/* As lld lays a file out: the code shares its first page, and is loaded a page further on. */
static void load(u32 module, u64 base)
{
	static const struct trace_segment segments[] = {
		{ 0, 0, 0x500, 0x500, TRACE_MAP_READ },
		{ 0x500, 0x1500, 0x400, 0x400, RX },
		{ 0x900, 0x2900, 0x100, 0x9000, RW },
	};
	const char *path = module == 1 ? "/lib/one.so" : "/lib/two.so";

	MODULE(module, TRACE_MODULE_ELF, path, .nr_segments = 3, .segments = segments);
	MAP(base, 0x1000, 0, 1, module, TRACE_MAP_READ, module, path);
	MAP(base + 0x1000, 0x1000, 0, 1, module, RX, module, path);
	MAP(base + 0x2000, 0x1000, 0, 1, module, RW, module, path);
	MAP(base + 0x3000, 0x9000, .flags = RW);
}

static void tasks(void)
{
	begin();
	SAMPLE();
	EVENT(TRACE_COMM, .task = { .comm = "renamed" });
	MAP(A, MB, .flags = RW);
	fork_as(10, 11);
	SAMPLE();
	become(10, 10);
	EVENT(TRACE_EXIT);
	become(10, 11);
	SAMPLE(.addr = A);
	fork_as(20, 20);
	EVENT(TRACE_EXEC, .task = { .comm = "second" });
	SAMPLE(.addr = A);
	EVENT(TRACE_EXIT);
	SAMPLE();
	become(10, 11);
	fork_as(20, 20);
	SAMPLE(.addr = A);
	play();
	check(is(AT(0)->comm, "first") && is(AT(1)->comm, "renamed"),
	      "a sample has its thread's name at the time, and a new thread its parent's");
	check(AT(2)->kind == REPLAY_ANON, "a process outlives its main thread");
	check(!AT(3)->object && !AT(3)->mapping, "exec empties the address space");
	check(AT(4)->process == AT(3)->process && is(AT(4)->comm, "second"),
	      "a sample just after an exit is still that process's");
	check(AT(5)->process != AT(3)->process && AT(5)->thread != AT(3)->thread &&
	      replay_process(replay, AT(5)->process)->start_time == 77,
	      "a reused pid is a new process");
	check(AT(5)->kind == REPLAY_ANON && AT(5)->object != AT(2)->object,
	      "a child has its own copy of a mapping");
}

static void code(void)
{
	static const struct trace_frame frames[] = { { "inner", "a.h", 3 }, { NULL, "a.c", 9 } };
	static const u64 after_call = A + 0x1600;

	begin();
	load(1, A);
	SAMPLE(.ip = A + 0x1510, .chain = { &after_call, 1 });
	SAMPLE(.ip = A + 0x1700);
	EVENT(TRACE_UNMAP, .map = { A, MB });
	SAMPLE(.ip = A + 0x1510);
	load(2, A);
	SAMPLE(.ip = A + 0x1510);
	load(1, B);
	SAMPLE(.ip = B + 0x1510);
	SAMPLE(.ip = KERNEL + 8, .addr = KERNEL + MB + 4);
	SAMPLE(.ip = KERNEL + 800);
	MAP(MB, MB, .flags = RX);
	SAMPLE(.ip = MB);
	SAMPLE(.ip = MB + 100);
	MODULE(4, TRACE_MODULE_JIT, "/tmp/perf-10.map", .pid = 10, .time = now);
	fork_as(20, 20);
	fork_as(10, 10);
	SAMPLE(.ip = MB);
	SYMBOL(4, TRACE_SYMBOL_FUNCTION, MB, 16, "Hot.loop");
	SYMBOL(1, TRACE_SYMBOL_FUNCTION, 0x1500, 0x100, "one");
	SYMBOL(2, TRACE_SYMBOL_FUNCTION, 0x1500, 0x100, "two");
	MODULE(3, TRACE_MODULE_KERNEL, "[kernel]");
	SYMBOL(3, TRACE_SYMBOL_FUNCTION, KERNEL, 16, "schedule");
	SYMBOL(3, TRACE_SYMBOL_DATA, KERNEL + MB, 8, "jiffies");
	trace_write_line(writer, &(struct trace_line){ 1, 0x1510, 1, 2, frames });
	play();
	check(is(FUNCTION(0), "one"), "a symbol that is written late names an earlier sample");
	check(replay_line(replay, AT(0)->line)->line == 3 &&
	      is(replay_line(replay, AT(0)->line)->inlined, "inner"), "a line is the innermost");
	check(replay_frames(replay, stacks.items[0]).depth == 3 &&
	      is(replay_frames(replay, stacks.items[0]).frames[2].function, "one"),
	      "a stack has inlined frames, and a return address belongs to its call");
	check(is(FUNCTION(1), "[one.so]"), "code with no symbol has its file's name");
	check(!AT(2)->function && is(FUNCTION(3), "two"), "an address reused after dlclose");
	check(AT(4)->function == AT(0)->function && AT(4)->line == AT(0)->line,
	      "a function is the same wherever it is loaded");
	check(is(FUNCTION(5), "schedule") && is(FUNCTION(6), "[kernel]") &&
	      holds(5, REPLAY_STATIC, "jiffies", 4), "the kernel's code and data");
	check(is(FUNCTION(7), "Hot.loop") && is(FUNCTION(8), "[jit]"), "a JIT's names, or [jit]");
	check(is(FUNCTION(9), "[jit]"), "which are not those of a later process with its pid");
}

static void kinds(void)
{
	begin();
	load(1, A);
	SYMBOL(1, TRACE_SYMBOL_DATA, 0x5000, 0x100, "table");
	SYMBOL(1, TRACE_SYMBOL_SECTION, 0x2a00, 0x8000, ".bss");
	SAMPLE(.addr = A + 0x5010);
	SAMPLE(.addr = A + 0x5100);
	MAP(B, MB, 4096, 1, 5, RW, 0, "/data");
	SAMPLE(.addr = B + 8);
	MAP(B + MB, MB, .flags = RW);
	SAMPLE(.addr = B + MB + 8);
	fork_as(10, 11);
	SAMPLE(.addr = B + MB + 8, .sp = B + 2 * MB - 64);
	become(10, 10);
	SAMPLE(.addr = B + MB + 16);
	MAP(B + 99 * MB, MB, .flags = RW, .path = "[stack]");
	SAMPLE(.addr = B + 80 * MB);
	MAP(16 * MB, MB, 0, 2, 9, RW | TRACE_MAP_SHARED, 0, "/dev/shm/a");
	SAMPLE(.addr = 16 * MB + 8192);
	become(30, 30);
	MAP(64 * MB, MB, 4096, 2, 9, RW | TRACE_MAP_SHARED, 0, "/dev/shm/a");
	SAMPLE(.addr = 64 * MB + 4096);
	MAP(A, MB, .flags = RW | TRACE_MAP_SHARED);
	SAMPLE(.addr = A);
	fork_as(31, 31);
	SAMPLE(.addr = A);
	SAMPLE(.addr = 5);
	play();
	check(holds(0, REPLAY_STATIC, "table", 0x10),
	      "a variable in .bss, beyond the file's mapping");
	check(holds(1, REPLAY_SECTION, "one.so:.bss", 0x2700), "a section");
	check(holds(2, REPLAY_FILE, "/data", 8), "a mapped file");
	check(holds(3, REPLAY_ANON, "[anon]", 8), "an anonymous mapping");
	check(holds(4, REPLAY_STACK, "stack of 11", 8) && AT(5)->object == AT(4)->object,
	      "a thread's stack, whoever reaches it");
	check(holds(6, REPLAY_STACK, "stack of 10", 0), "the main stack, grown unannounced");
	check(holds(8, REPLAY_SHARED, "/dev/shm/a", 8192) && AT(7)->object == AT(8)->object &&
	      AT(7)->offset == 8192, "shared memory is one object, wherever it is mapped");
	check(AT(9)->kind == REPLAY_SHARED && AT(9)->object == AT(10)->object,
	      "so is an anonymous shared mapping across a fork");
	check(!AT(11)->object && !AT(11)->site && !AT(11)->kind, "the rest is unattributed");
}

#define KB	1024ULL
#define GUARD	(4 * KB)

/* As glibc does it. Returns the top. */
static u64 map_stack(u64 start, u64 size)
{
	MAP(start, GUARD + size, .flags = TRACE_MAP_MERGED);
	MAP(start + GUARD, size, .flags = RW | TRACE_MAP_MERGED);
	return start + GUARD + size;
}

static u32 run_on(u32 thread, u64 sp, u64 addr)
{
	become(pid, thread);
	return SAMPLE(.addr = addr, .sp = sp);
}

static bool is_stack_of(u32 n, u32 thread)
{
	return AT(n)->kind == REPLAY_STACK &&
	       replay_thread(replay, OBJECT(n)->thread)->tid == thread;
}

static void thread_stacks(void)
{
	u64 top, low;

	begin();
	top = map_stack(A, 512 * MB);
	fork_as(10, 11);
	run_on(11, A + MB, top - 8);
	EVENT(TRACE_EXIT);
	fork_as(10, 12);
	run_on(12, top - 64, top - 8);
	fork_as(10, 13);
	run_on(13, top - 64, top - 8);
	fork_as(20, 20);
	run_on(20, top - 64, top - 8);

	become(10, 10);
	MAP(B, MB, .flags = RW | TRACE_MAP_MERGED);
	for (low = B - MB; low >= B - 2 * MB; low -= MB)
		MAP(low, B + MB - low, .flags = RW | TRACE_MAP_MERGED);
	fork_as(10, 14);
	fork_as(10, 15);
	run_on(14, B - 64, B - MB);
	run_on(15, B - MB - 64, B - MB - 8);
	run_on(15, B - MB - 64, B);
	EVENT(TRACE_EXIT);
	fork_as(10, 16);
	run_on(16, B - MB - 64, B - MB - 8);
	play();
	check(is_stack_of(0, 11) && OBJECT(0)->start == A && OBJECT(0)->size == top - A,
	      "a mapping with a guard is a stack, however deep its thread is");
	check(is_stack_of(1, 12), "a later thread has it in its turn");
	check(is_stack_of(2, 13), "even if the exit before it is late or lost");
	check(is_stack_of(3, 20), "and so has a forked child");
	check(is_stack_of(4, 14) && is_stack_of(5, 15) && AT(6)->kind == REPLAY_ANON,
	      "stacks without guards stay apart when the kernel merges them");
	check(is_stack_of(7, 16), "and are reused too");
}

static void stacks_found_merged(void)
{
	begin();
	MAP(A - GUARD, GUARD, .flags = TRACE_MAP_MERGED);
	MAP(A, 100 * MB, .flags = RW | TRACE_MAP_MERGED);
	MAP(B, 24 * MB, .flags = RW | TRACE_MAP_MERGED);
	run_on(11, A + 8 * MB - 4 * KB, A + MB);
	run_on(11, A + 8 * MB - 4 * KB, A + 8 * MB);
	run_on(12, B + 16 * MB - 4 * KB, B + 9 * MB);
	run_on(13, B + 8 * MB - 4 * KB, B + MB);
	run_on(14, B + 24 * MB - 4 * KB, B + 17 * MB);
	run_on(14, B + 24 * MB - 4 * KB, B + 9 * MB);
	/* MemProf's recordings do not say what may be read or written. */
	MAP(16 * MB - GUARD, GUARD, .flags = TRACE_MAP_READ | TRACE_MAP_MERGED);
	MAP(16 * MB, 10 * MB, .flags = TRACE_MAP_READ | TRACE_MAP_MERGED);
	run_on(15, 25 * MB, 26 * MB - 8);
	play();
	check(is_stack_of(0, 11) && OBJECT(0)->size == 8 * MB && AT(1)->kind == REPLAY_ANON,
	      "a stack that is found merged with the data above it is parted from that");
	check(is_stack_of(2, 12) && is_stack_of(3, 13) && is_stack_of(4, 14) &&
	      AT(5)->object == AT(2)->object, "and stacks that are found merged, from each other");
	check(OBJECT(2)->start == B + 8 * MB && OBJECT(2)->size == 8 * MB && AT(2)->offset == MB,
	      "each with its own extent");
	check(is_stack_of(6, 15), "a guard is recognised without its rights");
}

static void borrowed_stacks(void)
{
	u64 top;

	begin();
	MAP(A, 4 * MB, .flags = RW);
	MAP(A + 64 * MB, 4 * MB, .flags = RW);
	MAP(A + 128 * MB, 8 * MB, .flags = RW);
	MAP(A + 192 * MB, 4 * MB, .flags = RW);
	top = map_stack(B, 64 * KB);
	MAP(B + 99 * MB, MB, .flags = RW, .path = "[stack]");
	for (u32 thread = 11; thread <= 16; thread++)
		fork_as(10, thread);
	run_on(11, A + 300 * KB, A + MB);
	run_on(12, A + 4 * MB - 64, A + MB);
	run_on(10, A + 136 * MB - 64, A + 128 * MB);
	run_on(13, A + 68 * MB - 64, 0);
	run_on(14, A + 65 * MB, A + 64 * MB);
	run_on(13, A + 66 * MB, A + 64 * MB);
	run_on(15, top - 64, top - 8);
	run_on(16, top - 64, top - 8);
	run_on(15, A + 196 * MB - 64, A + 192 * MB);
	run_on(16, B + 99 * MB, B + 99 * MB);
	play();
	check(AT(0)->kind == REPLAY_ANON && AT(1)->object == AT(0)->object,
	      "an arena that coroutines run in is no stack, and stays one object");
	check(AT(2)->kind == REPLAY_ANON, "nor is it one for the main thread");
	check(AT(4)->kind == REPLAY_ANON && AT(5)->object == AT(4)->object,
	      "one that looked like a stack is none once two threads run in it");
	check(AT(6)->kind == REPLAY_STACK && AT(7)->object == AT(6)->object,
	      "a coroutine's own mapping stays one object as it changes threads");
	check(AT(8)->kind == REPLAY_ANON, "a thread has no second stack without a guard");
	check(is_stack_of(9, 10), "a coroutine in the main stack does not take that over");
}

static u32 share(u32 process, u64 device, u64 inode, const char *path)
{
	become(process, process);
	MAP(A, MB, 0, device, inode, RW | TRACE_MAP_SHARED, 0, path);
	return SAMPLE(.addr = A);
}

static void shared_memory(void)
{
	begin();
	MAP(A, MB, 0, 2, 9, RW | TRACE_MAP_SHARED, 0, "/dev/shm/a");
	EVENT(TRACE_TOUCH, .touch = { A, 0, 0, 12 });
	share(20, 2, 9, "/dev/shm/a (deleted)");
	share(21, 2, 9, "/host/shm/a");
	share(22, 3, 9, "/dev/shm/a");
	share(23, 2, 10, "/dev/shm/a");
	share(24, 8, 5, "/tmp/old");
	share(24, 8, 5, "/tmp/new");
	share(25, 1, 0, "/SYSV0000002a (deleted)");
	share(26, 1, 0, "/SYSV0000002a (deleted)");
	share(27, 1, 7, "/SYSV00000000 (deleted)");
	share(28, 1, 7, "/memfd:b (deleted)");
	share(29, 0, 0, "/one/c");
	share(30, 0, 0, "/one/c (deleted)");
	share(31, 0, 0, "/two/c");
	play();
	check(AT(1)->object == AT(0)->object && TOUCHER(0) == 10 && TOUCHER(1) == 10,
	      "shared memory is one object once unlinked, and under another mount point");
	check(holds(0, REPLAY_SHARED, "/dev/shm/a", 0), "with the name that it was first mapped by");
	check(AT(2)->object != AT(0)->object && AT(3)->object != AT(0)->object,
	      "another device or inode is another object");
	check(AT(5)->object != AT(4)->object, "so is another file that reuses the inode");
	check(AT(7)->object == AT(6)->object && AT(9)->object != AT(8)->object,
	      "a System V segment is known by its id, and is not the inode of that number");
	check(AT(11)->object == AT(10)->object && AT(12)->object != AT(10)->object,
	      "without an inode, the whole path counts");
}

static void mappings(void)
{
	begin();
	MAP(A, MB, .flags = RW | TRACE_MAP_MERGED);
	SAMPLE(.addr = A);
	MAP(A - MB, 2 * MB, .flags = RW | TRACE_MAP_MERGED);
	SAMPLE(.addr = A);
	SAMPLE(.addr = A - 1);
	EVENT(TRACE_TOUCH, .touch = { A + 4096, 0, 8, 12 });
	EVENT(TRACE_REMAP, .remap = { A, MB, B, 4 * MB });
	EVENT(TRACE_UNMAP, .map = { A, MB });
	SAMPLE(.addr = B + 4100);
	SAMPLE(.addr = A);
	EVENT(TRACE_UNMAP, .map = { B + MB, MB });
	SAMPLE(.addr = B + MB);
	SAMPLE(.addr = B + 2 * MB);
	MAP(MB, MB, .flags = RW, .path = "[heap]");
	SAMPLE(.addr = MB);
	MAP(2 * MB, MB, .flags = RW, .path = "[heap]");
	SAMPLE(.addr = 2 * MB);
	EVENT(TRACE_REMAP, .remap = { B, MB, A, MB });
	SAMPLE(.addr = A + 4100);
	SAMPLE(.addr = B + 4100);
	play();
	check(AT(1)->object == AT(0)->object && AT(2)->object != AT(0)->object &&
	      OBJECT(2)->size == MB, "areas that the kernel merges stay apart");
	check(AT(3)->object == AT(0)->object && OBJECT(3)->size == 4 * MB && !AT(4)->object,
	      "a mapping that moves and grows is the same object");
	equal("and keeps its first toucher", 10, TOUCHER(3));
	check(!AT(5)->object && AT(6)->object == AT(0)->object && AT(6)->offset == 2 * MB,
	      "a hole leaves the rest as it was");
	check(AT(7)->mapping == AT(8)->mapping && OBJECT(7)->size == 2 * MB,
	      "[heap] grows in place");
	check(AT(10)->kind == REPLAY_ANON && AT(10)->object != AT(9)->object && AT(9)->touch &&
	      !AT(10)->touch, "a move with no unmap leaves new memory behind");
}

static void allocate_from(u64 base, u64 addr, u64 size, const char *pool)
{
	u64 chain[] = { base + 0x1501, base + 0x1601, base + 0x1701 };

	EVENT(TRACE_ALLOC, .heap = { addr, size, { chain, 3 }, pool, pool });
}

static void blocks(void)
{
	static const struct trace_frame frames[] = {
		{ "allocate", "/usr/include/c++/12/bits/new_allocator.h", 137 },
		{ "make_grid", "/src/grid.h", 12 }, { NULL, "/src/main.cc", 40 },
	};

	begin();
	load(1, A);
	SYMBOL(1, TRACE_SYMBOL_FUNCTION, 0x1500, 0x100, "operator new(unsigned long)");
	SYMBOL(1, TRACE_SYMBOL_FUNCTION, 0x1600, 0x100, "main");
	trace_write_line(writer, &(struct trace_line){ 1, 0x1600, 1, 3, frames });
	allocate_from(A, MB, MB, NULL);
	allocate_from(A, MB, 64, "rows");
	SAMPLE(.addr = MB + 8);
	EVENT(TRACE_FREE, .heap = { MB, .pool = true });
	SAMPLE(.addr = MB + 8);
	fork_as(20, 20);
	become(10, 10);
	EVENT(TRACE_FREE, .heap = { MB });
	SAMPLE(.addr = MB + 8);
	allocate_from(A, MB, MB, NULL);
	SAMPLE(.addr = MB + 8);
	become(20, 20);
	SAMPLE(.addr = MB + 8);
	EVENT(TRACE_EXEC);
	load(1, B);
	allocate_from(B, 9 * MB, 8, NULL);
	SAMPLE(.addr = 9 * MB);
	EVENT(TRACE_FREE, .heap = { 9 * MB });
	play();
	check(holds(0, REPLAY_POOL, "rows", 8), "a pool's range wins over the block that holds it");
	check(holds(1, REPLAY_HEAP, "make_grid", 8),
	      "which is there again when the range is freed");
	check(is(SITE(1)->key, "heap make_grid grid.h:12") &&
	      replay_origin(replay, OBJECT(1)->origin).depth == 3,
	      "a site is the first call outside the allocator, inlined or not");
	check(!AT(2)->object && AT(3)->object != AT(1)->object, "a reused address is a new object");
	check(OBJECT(4)->serial == OBJECT(1)->serial && AT(4)->object != AT(1)->object &&
	      !OBJECT(4)->free_time, "a child keeps its copy of a block that its parent frees");
	check(AT(5)->site == AT(1)->site && SITE(5)->allocations == 3,
	      "a site is the same across ASLR");
	check(OBJECT(4)->origin == OBJECT(1)->origin && OBJECT(4)->cpu == 1 &&
	      replay_allocator(OBJECT(4)) == AT(1)->thread, "a child's copy has its origin");
	equal("a free after the last sample is seen", now, OBJECT(5)->free_time);
}

static void touches(void)
{
	begin();
	MAP(A, 8 * MB, .flags = RW);
	EVENT(TRACE_TOUCH, .touch = { A, 0, 2, 12 });
	EVENT(TRACE_ALLOC, .heap = { A + 16, 6 * MB });
	fork_as(10, 11);
	EVENT(TRACE_TOUCH, .touch = { A + 2 * MB + 5, 0, 8, 21 });
	SAMPLE(.addr = A + 32);
	SAMPLE(.addr = A + 3 * MB);
	SAMPLE(.addr = A + MB);
	fork_as(20, 20);
	SAMPLE(.addr = A + 32);
	EVENT(TRACE_TOUCH, .touch = { A, 0, 0, 12 });
	SAMPLE(.addr = A + 32);
	MAP(A, MB, .flags = RW);
	SAMPLE(.addr = A + 8);
	play();
	check(TOUCHER(0) == 10 && TOUCHER(1) == 11 && !AT(2)->touch,
	      "a sample has the touch of its page, small or huge");
	check(OBJECT(0)->touch == AT(1)->touch && replay_touch(replay, AT(1)->touch)->cpu_node == 8,
	      "an object prefers a touch within its own life");
	check(TOUCHER(3) == 10 && TOUCHER(4) == 20,
	      "a child has its parent's pages until it copies one");
	check(!AT(5)->touch, "a new mapping is untouched");
}

/* A bit for each sample. */
static u64 unattributed(void)
{
	u64 bits = 0;

	for (u32 i = 0; i < got.count; i++)
		bits |= (u64)AT(i)->unattributed << i;
	return bits;
}

static void outside_mappings(void)
{
	u64 expected;

	begin();
	load(1, A);
	EVENT(TRACE_UNMAP, .map = { A + 0x3000, 0x9000 });
	SYMBOL(1, TRACE_SYMBOL_DATA, 0x5000, 0x100, "table");
	MODULE(3, TRACE_MODULE_KERNEL, "[kernel]");
	SYMBOL(3, TRACE_SYMBOL_DATA, KERNEL + MB, 8, "jiffies");
	EVENT(TRACE_ALLOC, .heap = { MB, 64 });
	SAMPLE(.addr = A);
	SAMPLE(.addr = A + 0x5000);
	SAMPLE(.addr = KERNEL + MB);
	SAMPLE(.addr = MB);
	expected = BIT(SAMPLE(.addr = A + 0x5100));
	expected |= BIT(SAMPLE(.addr = KERNEL));
	expected |= BIT(SAMPLE());
	fork_as(20, 20);
	become(10, 10);
	EVENT(TRACE_FREE, .heap = { MB });
	expected |= BIT(SAMPLE(.addr = MB));
	become(20, 20);
	SAMPLE(.addr = MB);
	EVENT(TRACE_EXIT);
	expected |= BIT(SAMPLE(.addr = MB));
	play();
	equal("variables and blocks outside every mapping are attributed", expected,
	      unattributed());
	play_for(REPLAY_FUNCTION | REPLAY_MAPPING);
	equal("in a pass that wants no objects too", expected, unattributed());
}

static void wrappers(void)
{
	static const char *const allocators[] = {
		"malloc", "operator new[](unsigned long, std::align_val_t)", "xcalloc", "g_malloc0",
		"void std::vector<int, std::allocator<int> >::_M_realloc_insert<int>(int&&)",
		"alloc::raw_vec::finish_grow",
	};
	static const char *const callers[] = {
		"main", "alloc_matrix", "allocate", "load_with_malloc",
		"std::vector<int, A<int> > make_rows<int>(int)",
		"(anonymous namespace)::fill(std::string const&)", "Grid::operator()(int)",
	};

	for (size_t i = 0; i < ARRAY_SIZE(allocators); i++)
		check(is_allocator_frame(&(struct replay_frame){ allocators[i] }), "%s is skipped",
		      allocators[i]);
	for (size_t i = 0; i < ARRAY_SIZE(callers); i++)
		check(!is_allocator_frame(&(struct replay_frame){ callers[i] }), "%s is a site",
		      callers[i]);
}

int main(void)
{
	tasks();
	code();
	kinds();
	thread_stacks();
	stacks_found_merged();
	borrowed_stacks();
	shared_memory();
	mappings();
	blocks();
	touches();
	outside_mappings();
	wrappers();
	end();
	return finish();
}
