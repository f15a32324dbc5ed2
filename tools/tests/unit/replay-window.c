// SPDX-License-Identifier: GPL-2.0
/*
 * Random histories of allocations, mappings, forks, execs and exits. A whole pass must agree with a
 * naive model of the heaps, and a window with the same part of the whole pass.
 */
#include <xxhash.h>

#include "replay/replay.h"
#include "tests/lib/memtrace.h"
#include "tests/lib/tap.h"
#include "util/random.h"
#include "util/vec.h"

#define NR_PIDS		4
#define STEPS		20000
#define HEAP		0x7f00003f8000ULL	/* it straddles cells of several levels */

struct model_block {
	u64 start, size, serial;
	bool pool, own;
};

struct answer {
	u64 time, serial, digest;
};

static DECLARE_VEC(struct model_block, heaps[NR_PIDS]);		/* each from oldest to newest */
static DECLARE_VEC(u64, expected);
static u64 seed, serial;

static void model_free(u32 pid, u64 start, bool pool, bool only_own)
{
	for (size_t i = heaps[pid].count; i--;) {
		const struct model_block *block = &heaps[pid].items[i];

		if (block->start == start && block->pool == pool) {
			if (block->own || !only_own)
				vec_splice(&heaps[pid], i, 1, 0);
			return;
		}
	}
}

static u64 model_find(u32 pid, u64 addr)
{
	for (size_t i = heaps[pid].count; i--;)
		if (addr - heaps[pid].items[i].start < heaps[pid].items[i].size)
			return heaps[pid].items[i].serial;
	return 0;
}

static u64 some_address(void)
{
	return HEAP + (random_below(&seed, 40) << (random_below(&seed, 3) * 6 + 4));
}

static void heap_step(struct trace_writer *writer, struct trace_event event)
{
	u64 caller = 0x401000 + random_below(&seed, 4);
	u32 pid = event.pid;

	event.heap.addr = some_address();
	event.heap.pool = !random_below(&seed, 8);
	if (heaps[pid].count && random_below(&seed, 100) < 52) {
		struct model_block block = heaps[pid].items[random_below(&seed, heaps[pid].count)];

		event.type = TRACE_FREE;
		event.heap.addr = block.start;
		event.heap.pool = block.pool;
		trace_write_event(writer, &event);
		model_free(pid, block.start, block.pool, false);
		return;
	}
	/* Before an address is used again, its free is lost half the time. */
	for (size_t i = heaps[pid].count; i--;) {
		const struct model_block *block = &heaps[pid].items[i];

		if (block->start != event.heap.addr || block->pool != event.heap.pool)
			continue;
		event.type = TRACE_FREE;
		if (!block->own || random_below(&seed, 2))
			trace_write_event(writer, &event);
		vec_splice(&heaps[pid], i, 1, 0);
	}
	event.type = TRACE_ALLOC;
	event.heap.size = 1 + random_below(&seed, 1ULL << random_below(&seed, 21));
	event.heap.chain = (struct trace_chain){ &caller, 1 };
	trace_write_event(writer, &event);
	vec_push(&heaps[pid],
		 { event.heap.addr, event.heap.size, ++serial, event.heap.pool, true });
}

static void task_step(struct trace_writer *writer, struct trace_event event)
{
	u32 pid = event.pid, parent = (pid + 1 + random_below(&seed, NR_PIDS - 1)) % NR_PIDS;
	u32 choice = random_below(&seed, 4);

	event.tid = pid;
	event.type = choice ? TRACE_FORK : TRACE_EXEC;
	if (choice == 1)
		trace_write_event(writer,
				  &(struct trace_event){ event.time, TRACE_EXIT, pid, pid });
	event.task.parent_pid = parent;
	event.task.parent_tid = parent;
	event.task.comm = choice ? NULL : event.time % 2 ? "a" : "b";
	trace_write_event(writer, &event);
	heaps[pid].count = 0;
	for (size_t i = 0; choice && i < heaps[parent].count; i++) {
		vec_push(&heaps[pid], heaps[parent].items[i]);
		heaps[pid].items[i].own = false;
	}
}

static void map_step(struct trace_writer *writer, struct trace_event event)
{
	static const u32 types[] = { TRACE_MAP, TRACE_MAP, TRACE_UNMAP, TRACE_REMAP, TRACE_TOUCH };
	u64 start = some_address() & ~4095ULL, size = (1 + random_below(&seed, 200)) << 12;

	event.type = types[random_below(&seed, ARRAY_SIZE(types))];
	if (event.type == TRACE_REMAP)
		event.remap = (typeof(event.remap)){ some_address() & ~4095ULL, 8192, start, size };
	else if (event.type == TRACE_TOUCH)
		event.touch = (typeof(event.touch)){ start, 0x401000, 8, 12 };
	else
		event.map = (struct trace_map){ start, size, .flags = random_below(&seed, 64) };
	trace_write_event(writer, &event);
}

static void sample_step(struct trace_writer *writer, const struct trace_event *at)
{
	struct trace_sample sample = { at->time, 0x401000, some_address(), at->pid, at->tid };

	/* The edges of blocks are where a look-up goes wrong. */
	if (heaps[at->pid].count && random_below(&seed, 2)) {
		const struct model_block *block = heaps[at->pid].items +
						  random_below(&seed, heaps[at->pid].count);

		sample.addr = block->start + random_below(&seed, 2) * block->size -
			      random_below(&seed, 2);
	}
	sample.sp = HEAP + (at->tid % 7 << 19);
	trace_write_sample(writer, &sample);
	vec_push(&expected, model_find(at->pid, sample.addr));
}

static struct trace_reader *make_history(u32 fork_rarity, int *fd)
{
	struct trace_writer *writer = memtrace_begin(fd);

	expected.count = 0;
	serial = 0;
	for (u32 pid = 0; pid < NR_PIDS; pid++)
		heaps[pid].count = 0;
	for (u64 time = 1; time <= STEPS; time++) {
		u32 pid = random_below(&seed, NR_PIDS);
		struct trace_event event = { time, 0, pid, pid + 10 * random_below(&seed, 2) };

		if (!random_below(&seed, fork_rarity))
			task_step(writer, event);
		if (!random_below(&seed, 20))
			map_step(writer, event);
		heap_step(writer, event);
		for (u32 n = random_below(&seed, 3); n; n--)
			sample_step(writer, &event);
		if (!random_below(&seed, 200))
			memtrace_flush(writer);
	}
	return memtrace_end(writer, *fd);
}

static u64 hash_name(const char *name)
{
	return name ? XXH3_64bits(name, strlen(name)) : 0;
}

static struct answer answer_for(struct replay *replay, const struct replay_sample *sample)
{
	const struct replay_object *object = replay_object(replay, sample->object);
	const struct replay_mapping *mapping = replay_mapping(replay, sample->mapping);
	u64 facts[] = {
		sample->raw.addr, sample->offset, sample->kind, object->alloc_time, object->serial,
		hash_name(object->name), hash_name(replay_site(replay, sample->site)->key),
		hash_name(sample->comm), replay_thread(replay, object->thread)->tid, mapping->time,
		replay_process(replay, sample->process)->fork_time,
		replay_touch(replay, sample->touch)->time,
	};

	return (struct answer){
		sample->raw.time, object->serial, XXH3_64bits(facts, sizeof(facts))
	};
}

/* Returns how many answers there are. */
static size_t play(struct replay *replay, u64 from, u64 to, struct answer *answers)
{
	struct replay_sample *samples;
	size_t total = 0;
	int count;

	need(!replay_start(replay, REPLAY_EVERYTHING, from, to, &error));
	while ((count = replay_next(replay, &samples, &error)) > 0)
		for (int i = 0; i < count; i++)
			answers[total++] = answer_for(replay, &samples[i]);
	need(!count);
	return total;
}

static u64 count_heap_events(struct trace_reader *reader, u64 from)
{
	struct trace_events *events = trace_events_open(reader, TRACE_STREAM_HEAP, from, &error);
	const struct trace_event *event;
	u64 count = 0;

	while (trace_events_next(events, &event, &error) > 0)
		count++;
	trace_events_close(events);
	return count;
}

static void try_history(u32 fork_rarity)
{
	static struct answer whole[STEPS * 2], part[STEPS * 2];
	size_t total, wrong = 0, unequal = 0;
	struct trace_reader *reader;
	struct replay *replay;
	int fd;

	seed = fork_rarity;
	reader = make_history(fork_rarity, &fd);
	replay = replay_new(reader);
	total = play(replay, 0, U64_MAX, whole);
	for (size_t i = 0; i < total; i++)
		wrong += whole[i].serial != expected.items[i];
	check(total == expected.count && !wrong,
	      "with a fork in %u steps, each sample is in the model's block", fork_rarity);

	for (u32 round = 0; round < 25; round++) {
		u64 from = random_below(&seed, STEPS + 100), to = from + random_below(&seed, 600);
		size_t first = 0, end;

		while (first < total && whole[first].time < from)
			first++;
		for (end = first; end < total && whole[end].time <= to;)
			end++;
		unequal += play(replay, from, to, part) != end - first ||
			   memcmp(part, whole + first, (end - first) * sizeof(*part));
	}
	equal("and every window equals that part of the whole", 0, unequal);
	if (fork_rarity == U32_MAX)
		check(count_heap_events(reader, STEPS) < count_heap_events(reader, 0) / 10,
		      "a late window reads under a tenth of the heap's events");
	replay_free(replay);
	trace_reader_close(reader);
	close(fd);
}

int main(void)
{
	try_history(15);
	try_history(300);
	try_history(3000);
	try_history(U32_MAX);
	return finish();
}
