// SPDX-License-Identifier: GPL-2.0
/* A trace at each limit of the format is read, and one over it is refused, both at little cost. */
#include <sys/resource.h>

#include "tests/lib/drain.h"
#include "tests/lib/memtrace.h"
#include "tests/lib/tap.h"
#include "trace/columns.h"
#include "trace/rows.h"
#include "trace/sink.h"
#include "util/clock.h"

#define MEMORY_CAP	(256 << 20)
#define NOW		99

enum outcome { READ, REFUSED, OTHER_ERROR, TOO_SLOW };

static u8 zeros[CHUNK_MAX_SIZE + 1];
static struct bytes body;

/* Appends numbers to the row or the columns that are being made. */
#define PUT(...) ({							\
	const u64 numbers[] = { __VA_ARGS__ };				\
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)		\
		bytes_put_number(&body, numbers[i]);			\
})

static void put_zeros(size_t count)
{
	bytes_put(&body, zeros, count);
}

static struct sink begin(void)
{
	struct bytes machine = {};
	struct sink sink;

	row_put(&machine, ROW_MACHINE, test_machine());
	sink_open(&sink, memfd_create("trace", 0));
	sink_put_rows(&sink, (struct chunk_header){ CHUNK_MACHINE }, &machine);
	vec_free(&machine);
	return sink;
}

static enum outcome end(struct sink *sink)
{
	struct trace_reader *reader;
	long total;
	u64 start;

	body.count = 0;
	sink_close(sink);
	start = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	reader = trace_reader_open_fd(sink->fd, "the-file", &error);
	total = reader ? drain(reader, &error) : -1;
	trace_reader_close(reader);
	close(sink->fd);
	if (clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start >= NSEC_PER_SEC)
		return TOO_SLOW;
	if (total >= 0)
		return READ;
	return strstr(error.text, "the-file") && strstr(error.text, "limits") ? REFUSED :
										OTHER_ERROR;
}

static enum outcome with_chunk(struct chunk_header header, const void *payload, size_t size)
{
	struct sink sink = begin();

	sink_put(&sink, header, payload, size);
	return end(&sink);
}

static enum outcome with_row(enum chunk_type chunk, u32 type)
{
	struct sink sink = begin();
	struct bytes row = {};

	bytes_put_number(&row, type);
	bytes_put_number(&row, body.count);
	bytes_put(&row, body.items, body.count);
	sink_put_rows(&sink, (struct chunk_header){ chunk, 0, 1, 0, NOW, NOW }, &row);
	vec_free(&row);
	return end(&sink);
}

static enum outcome with_samples(u32 count, size_t size)
{
	put_zeros(size - body.count);
	return with_chunk((struct chunk_header){ CHUNK_SAMPLES, 0, count, 0, NOW, NOW }, body.items,
			  size);
}

/* A column whose @count values are all @value. */
static void put_column(enum column_id id, u32 count, u64 value)
{
	PUT(id, count, sizeof(value));
	for (size_t plane = 0; plane < sizeof(value); plane++)
		bytes_put(&body, (u8[]){ 0, value >> 8 * plane }, 2);
}

static enum outcome with_value(enum column_id id, u64 value)
{
	put_column(id, 1, value);
	return with_samples(1, 64);
}

static enum outcome stored_size(u32 n)
{
	return with_samples(1, n);
}

/* A row of an unknown type that fills its chunk: its type and length take 5 bytes. */
static enum outcome unpacked_size(u32 n)
{
	put_zeros(n - 5);
	return with_row(CHUNK_NOTES, 63);
}

static enum outcome ratio(u32 n)
{
	u32 frame[256] = {};
	size_t size = ZSTD_compress(frame, sizeof(frame), zeros, n * sizeof(frame), 1);
	u32 padding[] = { ZSTD_MAGIC_SKIPPABLE_START, sizeof(frame) - size - 2 * sizeof(u32) };

	memcpy((u8 *)frame + size, padding, sizeof(padding));
	return with_chunk((struct chunk_header){ CHUNK_NOTES, .unpacked_size = n * sizeof(frame) },
			  frame, sizeof(frame));
}

static enum outcome samples(u32 n)
{
	return with_samples(n, 1 << 20);
}

static enum outcome samples_in_100_bytes(u32 n)
{
	return with_samples(n, 100);
}

static enum outcome dictionary_for_10_samples(u32 n)
{
	put_column(COLUMN_IPS, n, 1);
	return with_samples(10, 64);
}

static enum outcome planes(u32 n)
{
	PUT(COLUMN_LATENCY, 1, n);
	return with_samples(1, 64);
}

static enum outcome name(u32 n)
{
	PUT(n + 1ULL);
	put_zeros(min(n, 1U << 20) + 1);
	return with_row(CHUNK_NOTES, ROW_NOTE);
}

/* A list of zeros, each item @fields long, and enough of them for what follows in any row. */
static void put_list(u32 n, u32 fields)
{
	PUT(n);
	put_zeros(min(n, 1U << 20) * fields + 8);
}

static enum outcome chain(u32 n)
{
	put_list(n, 1);
	return with_row(CHUNK_CHAINS, ROW_CHAIN);
}

static enum outcome inlined(u32 n)
{
	put_zeros(3);
	put_list(n, 3);
	return with_row(CHUNK_SYMBOLS, ROW_LINE);
}

static enum outcome build_id(u32 n)
{
	put_zeros(3);
	put_list(n, 1);
	return with_row(CHUNK_SYMBOLS, ROW_MODULE);
}

static enum outcome segments(u32 n)
{
	put_zeros(4);
	put_list(n, 5);
	return with_row(CHUNK_SYMBOLS, ROW_MODULE);
}

#define BEFORE_TOPOLOGY 20	/* the machine's fields */

static enum outcome cpus(u32 n)
{
	put_zeros(BEFORE_TOPOLOGY);
	put_list(n, 1);
	return with_row(CHUNK_MACHINE, ROW_MACHINE);
}

static enum outcome nodes(u32 n)
{
	put_zeros(BEFORE_TOPOLOGY + 1);
	put_list(n, 2);
	return with_row(CHUNK_MACHINE, ROW_MACHINE);
}

static enum outcome node_id(u32 n)
{
	put_zeros(BEFORE_TOPOLOGY);
	PUT(0, 1, n, 0, 0);
	return with_row(CHUNK_MACHINE, ROW_MACHINE);
}

static enum outcome node_of_cpu(u32 n)
{
	put_zeros(BEFORE_TOPOLOGY);
	PUT(1, n, 0, 0);
	return with_row(CHUNK_MACHINE, ROW_MACHINE);
}

static enum outcome cpu_of_event(u32 n)
{
	PUT(0, 1, 1, n);
	return with_row(CHUNK_TASKS, TRACE_EXIT);
}

static enum outcome node_of_touch(u32 n)
{
	PUT(0, 1, 1, 0, 4096, 0, n, 12, 0);
	return with_row(CHUNK_TOUCHES, TRACE_TOUCH);
}

static enum outcome cpu_of_sample(u32 n)
{
	return with_value(COLUMN_CPUS, n);
}

static enum outcome cpu_node_of_sample(u32 n)
{
	return with_value(COLUMN_CPUS, (u64)n << 32);
}

static enum outcome page_node_of_sample(u32 n)
{
	return with_value(COLUMN_ACCESSES, n);
}

/* The figures are the manual's, and on purpose not the headers'. */
static const struct limit {
	const char *name;
	enum outcome (*claim)(u32 n);
	u32 most, absurd;
} limits[] = {
	{ "a chunk's stored bytes", stored_size, 16 << 20 },
	{ "a chunk's unpacked bytes, and so a row's", unpacked_size, 16 << 20 },
	{ "unpacked bytes for each stored one", ratio, 32, 16384 },
	{ "samples in a chunk", samples, 32768, U32_MAX },
	{ "samples in 100 bytes", samples_in_100_bytes, 100, 32768 },
	{ "a dictionary for 10 samples", dictionary_for_10_samples, 10, U32_MAX },
	{ "a column's planes", planes, 8, U32_MAX },
	{ "a name", name, 16383, U32_MAX },
	{ "a call chain", chain, 1024, U32_MAX },
	{ "inlined frames", inlined, 32, U32_MAX },
	{ "a build id", build_id, 64, U32_MAX },
	{ "segments", segments, 256, U32_MAX },
	{ "CPUs", cpus, 65536, U32_MAX },
	{ "nodes", nodes, 1024, U32_MAX },
	{ "a node's id", node_id, 1023, U32_MAX },
	{ "a CPU's node", node_of_cpu, 1023, U32_MAX },
	{ "an event's CPU", cpu_of_event, 65535 },
	{ "a touch's node", node_of_touch, 1023, U32_MAX },
	{ "a sample's CPU", cpu_of_sample, 65535 },
	{ "the node of a sample's CPU", cpu_node_of_sample, 1023, U32_MAX },
	{ "the node of a sample's page", page_node_of_sample, 1023 },
};

/* A zstd frame of 16 GiB of zeros, which asks for a window of 1 GiB and does not say its size. */
static void put_bomb(void)
{
	bytes_put(&body, "\x28\xb5\x2f\xfd\x00\xa0", 6);
	for (u32 left = 1 << 17; left--;)
		bytes_put(&body, left ? "\x02\x00\x10\x00" : "\x03\x00\x10\x00", 4);
}

static void unbounded(void)
{
	struct chunk_header header = { CHUNK_NOTES, .unpacked_size = CHUNK_MAX_SIZE };
	size_t size;

	put_bomb();
	size = body.count;
	equal("rows that unpack without bound", REFUSED, with_chunk(header, body.items, size));
	PUT(COLUMN_LATENCY, CHUNK_MAX_COUNT, 1, 9, size);
	put_bomb();
	equal("a plane that does", REFUSED, with_samples(CHUNK_MAX_COUNT, body.count + 1));
	header.unpacked_size = U32_MAX;
	equal("rows that claim 4 GiB", REFUSED, with_chunk(header, zeros, CHUNK_MAX_SIZE));
}

static void malformed(void)
{
	struct sink sink = begin();

	sink_put(&sink, (struct chunk_header){ CHUNK_SAMPLES, 0, 1, 0, NOW, NOW }, "", 1);
	sink_put(&sink, (struct chunk_header){ CHUNK_SAMPLES, 0, 1, 0, NOW - 1, NOW }, "", 1);
	equal("chunks out of time order", REFUSED, end(&sink));
	sink = begin();
	PUT(TRACE_EXIT, 127, 0);
	sink_put_rows(&sink, (struct chunk_header){ CHUNK_TASKS }, &body);
	equal("a row longer than its chunk", REFUSED, end(&sink));
	PUT(0, 1);
	equal("a row without all its fields", REFUSED, with_row(CHUNK_TASKS, TRACE_EXIT));
	put_column(COLUMN_LATENCY, 1, 1);
	equal("a column without all its values", REFUSED, with_samples(2, 64));
	equal("a time after its chunk's end", REFUSED, with_value(COLUMN_TIME, 1));
	equal("an index beyond its dictionary", REFUSED, with_value(COLUMN_IP, 1));
	equal("a chain that is not there", REFUSED, with_value(COLUMN_CHAIN, 1));
}

int main(void)
{
	need(!setrlimit(RLIMIT_AS, &(struct rlimit){ MEMORY_CAP, MEMORY_CAP }));
	for (const struct limit *limit = limits; limit < limits + ARRAY_SIZE(limits); limit++) {
		check(limit->claim(limit->most) == READ, "%s: %u is read", limit->name,
		      limit->most);
		check(limit->claim(limit->most + 1) == REFUSED &&
		      (!limit->absurd || limit->claim(limit->absurd) == REFUSED),
		      "and more is refused");
	}
	unbounded();
	malformed();
	vec_free(&body);
	return finish();
}
