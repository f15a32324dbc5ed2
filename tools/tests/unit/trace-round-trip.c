// SPDX-License-Identifier: GPL-2.0
/* What the writer is given, the reader gives back. */
#include <errno.h>
#include <fcntl.h>

#include "tests/lib/memtrace.h"
#include "tests/lib/tap.h"
#include "util/random.h"
#include "util/vec.h"

static const u64 ips[TRACE_MAX_CHAIN + 5] = { 0x401000, 0x7f0000001234, U64_MAX, 1 };

static bool same_name(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static bool same_chain(const struct trace_chain *a, const struct trace_chain *b)
{
	return a->depth == b->depth &&
	       (!a->depth || !memcmp(a->ips, b->ips, a->depth * sizeof(u64)));
}

/* A number of any width, so that every count of planes comes up; often unknown. */
static u64 any(u64 *seed, u32 bits)
{
	return random_below(seed, 4) ? random_next(seed) >> (63 - random_below(seed, bits)) : 0;
}

static struct trace_sample nth_sample(u64 *seed, u64 *time, u32 bits)
{
	struct trace_sample sample = TRACE_SAMPLE_INIT;

	*time += any(seed, min(bits, 40U));
	sample.time = *time;
	if (!random_below(seed, 10))
		return sample;
	sample.ip = any(seed, bits);
	sample.addr = any(seed, bits);
	sample.phys = random_below(seed, 2) ? any(seed, min(bits, 52U)) : sample.addr % 4096 + 8192;
	sample.sp = any(seed, bits);
	sample.pid = any(seed, 2);
	sample.tid = any(seed, bits);
	sample.cpu = any(seed, min(bits, 16U));
	sample.cpu_node = any(seed, 10);
	sample.mem_node = any(seed, 10);
	sample.latency = any(seed, bits);
	sample.op = random_below(seed, TRACE_NR_OPS);
	sample.level = random_below(seed, TRACE_NR_LEVELS);
	sample.flags = any(seed, 6);
	sample.page_shift = any(seed, 5);
	sample.width = any(seed, 7);
	for (int i = 0; i < 3; i++)
		sample.ibs[i] = any(seed, bits);
	sample.chain = (struct trace_chain){ ips + any(seed, 2), any(seed, 3) };
	return sample;
}

static bool same_sample(const struct trace_sample *a, const struct trace_sample *b)
{
	return a->time == b->time && a->ip == b->ip && a->addr == b->addr && a->phys == b->phys &&
	       a->sp == b->sp && a->pid == b->pid && a->tid == b->tid && a->cpu == b->cpu &&
	       a->cpu_node == b->cpu_node && a->mem_node == b->mem_node && a->op == b->op &&
	       a->latency == b->latency && a->level == b->level && a->flags == b->flags &&
	       a->page_shift == b->page_shift && a->width == b->width &&
	       !memcmp(a->ibs, b->ibs, sizeof(a->ibs)) && same_chain(&a->chain, &b->chain);
}

static void samples_come_back(u32 total, u32 bits)
{
	u64 seed = bits, time = 0, good = 0;
	struct trace_sample batch[100];
	struct trace_samples *samples;
	struct trace_writer *writer;
	struct trace_reader *reader;
	int fd, count;

	writer = memtrace_begin(&fd);
	for (u32 i = 0; i < total; i++) {
		batch[0] = nth_sample(&seed, &time, bits);
		trace_write_sample(writer, batch);
		if (i == 0 || i == 17 || i == 700)
			memtrace_flush(writer);
	}
	reader = memtrace_end(writer, fd);
	samples = trace_samples_open(reader, TRACE_ALL_FIELDS, 0, U64_MAX, &error);
	seed = bits;
	time = 0;
	while ((count = trace_samples_read(samples, batch, sizeof(*batch), 100, &error)) > 0) {
		for (int i = 0; i < count; i++) {
			struct trace_sample expected = nth_sample(&seed, &time, bits);

			good += same_sample(&expected, &batch[i]);
		}
	}
	check(!count && good == total && trace_reader_info(reader)->last_time == time,
	      "%u samples with fields of up to %u bits come back", total, bits);
	trace_samples_close(samples);
	trace_reader_close(reader);
	close(fd);
}

static const struct trace_event all_events[] = {
	{ 1, TRACE_MAP, 1, 2, 3, .map = { 4, 5, 6, 7, 8, 9, 10, "/a\xff\n" } },
	{ 2, TRACE_UNMAP, 0, 0, 0, .map = { U64_MAX, 5 } },
	{ 3, TRACE_REMAP, 1, 2, TRACE_NO_ID, .remap = { 4, 5, 6, 7 } },
	{ 4, TRACE_ALLOC, 1, 2, 3, .heap = { 64, 8, { ips, 3 }, NULL, false, 1 } },
	{ 5, TRACE_ALLOC, 1, 2, 3, .heap = { 64, 4, { ips, 3 }, "rows", true, 2 } },
	{ 6, TRACE_FORK, 1, 2, 3, .task = { 4, 5, 6, "", NULL } },
	{ 7, TRACE_TOUCH, 1, 2, 3, .touch = { 4096, 5, 8, 21, TRACE_KERNEL } },
	{ 8, TRACE_FREE, 1, 9, 3, .heap = { .addr = 64, .serial = 1 } },
	{ 9, TRACE_FREE, 1, 2, 3, .heap = { .addr = 128 } },
	{ 10, TRACE_LOST, TRACE_NO_ID, TRACE_NO_ID, 3, .lost = { TRACE_LOST_SAMPLES, 40 } },
	{ 11, TRACE_THROTTLE, 1, 2, 3, .throttle = { 500 } },
	{ U64_MAX, TRACE_EXIT, 1, 2, 3 },
};

static bool same_event(const struct trace_event *a, const struct trace_event *b)
{
	if (a->time != b->time || a->type != b->type || a->pid != b->pid || a->tid != b->tid ||
	    a->cpu != b->cpu)
		return false;
	if (a->type == TRACE_MAP)
		return !memcmp(&a->map, &b->map, offsetof(struct trace_map, path)) &&
		       same_name(a->map.path, b->map.path);
	if (a->type == TRACE_FORK)
		return a->task.parent_pid == b->task.parent_pid &&
		       a->task.parent_tid == b->task.parent_tid &&
		       a->task.start_time == b->task.start_time &&
		       same_name(a->task.comm, b->task.comm) &&
		       same_name(a->task.path, b->task.path);
	if (a->type == TRACE_ALLOC || a->type == TRACE_FREE)
		return a->heap.addr == b->heap.addr && a->heap.size == b->heap.size &&
		       a->heap.pool == b->heap.pool && a->heap.serial == b->heap.serial &&
		       same_name(a->heap.name, b->heap.name) &&
		       same_chain(&a->heap.chain, &b->heap.chain);
	return !memcmp(&a->remap, &b->remap, sizeof(a->remap));
}

static void description_comes_back(struct trace_reader *reader)
{
	const struct trace_info *info = trace_reader_info(reader);
	const struct trace_machine *machine = &info->machine;
	const struct trace_symbols *symbols = trace_reader_symbols(reader, &error);

	check(same_name(machine->boot_id, "b007") && same_name(machine->command, "") &&
	      !machine->kernel && machine->period == 65536 && machine->flags == TRACE_EMULATED,
	      "the machine comes back, and an empty name is not an unknown one");
	check(machine->nr_nodes == 3 && machine->nodes[1].id == 2 && machine->cpu_nodes[3] == 8 &&
	      machine->nodes[1].memory == 1ULL << 40 && machine->distances[5] == 50,
	      "so do real node ids and distances");
	check(info->nr_notes == 1 && same_name(info->notes[0].remedy, "-d"),
	      "a repeated note comes back once");
	check(info->totals.lost == 40 && info->totals.filtered == 7 && info->totals.taken == 47 &&
	      info->totals.throttled_ns == 500, "stated and counted totals add up");
	check(symbols->nr_modules == 1 && !memcmp(symbols->modules[0].build_id, "\0\1\2", 3) &&
	      symbols->modules[0].segments[0].memory_size == 4 && symbols->nr_lines == 1 &&
	      symbols->lines[0].frames[1].line == 9 && !symbols->lines[0].frames[1].function,
	      "modules and inlined lines come back");
	equal("a name that is too long is cut", TRACE_MAX_NAME - 1,
	      strlen(symbols->symbols[0].name));
}

static void events_come_back(void)
{
	static const struct trace_frame frames[] = { { "inner", "a.h", 3 }, { NULL, "a.c", 9 } };
	static const struct trace_segment segment = { 1, 2, 3, 4, 5 };
	static char long_name[TRACE_MAX_NAME * 2];
	const struct trace_event *event;
	struct trace_writer *writer;
	struct trace_reader *reader;
	struct trace_events *events;
	size_t good = 0;
	int fd;

	writer = memtrace_begin(&fd);
	for (size_t i = 0; i < ARRAY_SIZE(all_events); i++)
		trace_write_event(writer, &all_events[i]);
	memset(long_name, 'x', sizeof(long_name) - 1);
	trace_write_symbol(writer, &(struct trace_symbol){ 1, .name = long_name });
	trace_write_module(writer, &(struct trace_module){
		1, 0, "/a", 3, (u8 *)"\0\1\2", 1, &segment
	});
	trace_write_line(writer, &(struct trace_line){ 1, 2, 3, 2, frames });
	trace_write_note(writer, "no addresses", "-d");
	trace_write_note(writer, "no addresses", "-d");
	trace_write_totals(writer, &(struct trace_totals){ .filtered = 7, .lost = 30 });
	reader = memtrace_end(writer, fd);

	events = trace_events_open(reader, TRACE_ALL_STREAMS, 0, &error);
	for (size_t i = 0; trace_events_next(events, &event, &error) > 0; i++)
		good += i < ARRAY_SIZE(all_events) && same_event(&all_events[i], event) ? 1 : 100;
	equal("events of all streams come back, merged by time", ARRAY_SIZE(all_events), good);
	description_comes_back(reader);
	trace_events_close(events);
	trace_reader_close(reader);
	close(fd);
}

static void odd_samples_are_mended(void)
{
	struct trace_sample in = TRACE_SAMPLE_INIT, out[3] = {};
	struct trace_samples *samples;
	struct trace_writer *writer;
	struct trace_reader *reader;
	int fd;

	writer = memtrace_begin(&fd);
	in.time = 50;
	in.cpu = 1;
	in.chain = (struct trace_chain){ ips, ARRAY_SIZE(ips) };
	trace_write_sample(writer, &in);
	in.time = 40;
	in.cpu = TRACE_MAX_CPUS;
	in.mem_node = TRACE_MAX_NODES;
	trace_write_sample(writer, &in);
	equal("a late sample is counted", 1, trace_writer_stats(writer)->late);
	reader = memtrace_end(writer, fd);
	samples = trace_samples_open(reader, TRACE_FIELD_CHAIN, 0, U64_MAX, &error);
	equal("and is kept", 2, trace_samples_read(samples, out, sizeof(*out), 3, &error));
	equal("with the time of the one before", 50, out[1].time);
	equal("a CPU's node comes from the topology", 8, out[0].cpu_node);
	equal("a chain that is too long is cut", TRACE_MAX_CHAIN, out[0].chain.depth);
	check(out[1].cpu == TRACE_NO_ID && out[1].mem_node == TRACE_NO_NODE,
	      "ids over the limits become unknown");
	trace_samples_close(samples);
	trace_reader_close(reader);
	close(fd);
}

static void full_disk_is_reported(void)
{
	int full = open("/dev/full", O_WRONLY), fd;
	struct trace_writer *writer = memtrace_begin(&fd);

	check(!trace_writer_open(full, "out", test_machine(), &error) && error.code == ENOSPC &&
	      strstr(error.text, "out"), "a full disk fails the opening, by name");
	dup2(full, fd);
	for (u32 i = 0; i < 40000; i++)
		trace_write_sample(writer, &(struct trace_sample){ i });
	check(trace_writer_flush(writer, &error) && error.code == ENOSPC &&
	      trace_writer_close(writer, NULL, &error), "or the next flush, and the closing");
	close(full);
	close(fd);
}

int main(void)
{
	samples_come_back(0, 1);
	for (u32 bits = 1; bits <= 64; bits += 9)
		samples_come_back(3000, bits);
	samples_come_back(170000, 64);
	events_come_back();
	odd_samples_are_mended();
	full_disk_is_reported();
	return finish();
}
