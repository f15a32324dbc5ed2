// SPDX-License-Identifier: GPL-2.0
/* Files that are cut, damaged, foreign, or from a later release. */
#include "tests/lib/drain.h"
#include "tests/lib/memtrace.h"
#include "tests/lib/tap.h"
#include "trace/rows.h"
#include "trace/sink.h"
#include "util/io.h"

#define FLUSHES		4
#define PER_FLUSH	20

static struct bytes whole;
static u64 chunk_ends[FLUSHES];		/* of each chunk of samples */
static bool warned;

static void make_trace(void)
{
	static const u64 caller = 0x401000;
	struct chunk_header header;
	struct trace_writer *writer;
	u32 found = 0;
	int fd;

	writer = memtrace_begin(&fd);
	for (u64 i = 0; i < FLUSHES * PER_FLUSH; i++) {
		trace_write_sample(writer, &(struct trace_sample){
			i, caller + i, 4096 * i, 1, 1, .sp = 1 << 20, .chain = { &caller, i % 2 }
		});
		if (i % PER_FLUSH < PER_FLUSH - 1)
			continue;
		trace_write_event(writer, &(struct trace_event){
			i, TRACE_MAP, 1, 1, .map = { i, i }
		});
		trace_write_event(writer, &(struct trace_event){ i, TRACE_TOUCH, 1, 1 });
		trace_write_event(writer, &(struct trace_event){
			i, TRACE_ALLOC, 1, 1, .heap = { 4096, 64, { &caller, 1 } }
		});
		trace_write_symbol(writer, &(struct trace_symbol){ 1, 0, i, 1, "f" });
		memtrace_flush(writer);
	}
	trace_reader_close(memtrace_end(writer, fd));
	vec_extend(&whole, lseek(fd, 0, SEEK_END));
	pread_all(fd, whole.items, whole.count, 0);
	close(fd);
	for (u64 at = sizeof(struct file_header); at < whole.count;) {
		memcpy(&header, whole.items + at, sizeof(header));
		at += sizeof(header) + header.size;
		if (header.type == CHUNK_SAMPLES)
			chunk_ends[found++] = at;
	}
}

/* The number of samples, or -1. Closes @fd. */
static long read_fd(int fd)
{
	struct trace_reader *reader = trace_reader_open_fd(fd, "the-file", &error);
	long total = reader ? drain(reader, &error) : -1;

	warned = reader && trace_reader_info(reader)->warning;
	trace_reader_close(reader);
	close(fd);
	return total;
}

static long read_bytes(const void *bytes, size_t size)
{
	int fd = memfd_create("trace", 0);

	write_all(fd, bytes, size);
	return read_fd(fd);
}

static void refused(const char *name, long result, const char *words)
{
	if (!check(result < 0 && strstr(error.text, "the-file") && strstr(error.text, words), "%s",
		   name))
		printf("# %ld: %s\n", result, error.text);
}

static void cut_everywhere(void)
{
	const struct chunk_header *machine = (void *)&whole.items[sizeof(struct file_header)];
	size_t usable = sizeof(struct file_header) + sizeof(*machine) + machine->size, wrong = 0;

	for (size_t size = 0; size < whole.count; size++) {
		long expected = size < usable ? -1 : 0;

		for (u32 i = 0; i < FLUSHES; i++)
			expected += chunk_ends[i] <= size ? PER_FLUSH : 0;
		wrong += read_bytes(whole.items, size) != expected || warned != (expected >= 0);
	}
	equal("a file cut at any offset gives every whole chunk, and a warning", 0, wrong);
	check(read_bytes(whole.items, whole.count) == FLUSHES * PER_FLUSH && !warned,
	      "a whole file gives no warning");
}

static void damage_everywhere(void)
{
	size_t silent = 0, errors = 0;

	for (size_t at = 0; at < whole.count; at++) {
		long total;

		whole.items[at] ^= BIT(at % 8);
		total = read_bytes(whole.items, whole.count);
		whole.items[at] ^= BIT(at % 8);
		errors += total < 0;
		silent += total < 0 ? !strstr(error.text, "the-file") :
				      total != FLUSHES * PER_FLUSH;
	}
	equal("a changed bit is refused by name, or costs no sample", 0, silent);
	whole.items[chunk_ends[1] - 1] ^= 1;
	refused("damaged samples fail their checksum", read_bytes(whole.items, whole.count),
		"checksum");
	check(read_bytes(whole.items, chunk_ends[1]) == PER_FLUSH && warned,
	      "a torn last chunk is dropped with a warning");
	whole.items[chunk_ends[1] - 1] ^= 1;
	check(errors > 0, "some damage is refused");
}

static void foreign_files(void)
{
	struct file_header future = { .version = TRACE_VERSION + 1 };
	int ends[2];

	memcpy(future.magic, TRACE_MAGIC, sizeof(future.magic));
	refused("an empty file", read_bytes("", 0), "empty");
	refused("a text", read_bytes("hello, this is not a trace", 26), "not a memprof trace");
	refused("a perf.data file", read_bytes("PERFILE2h\0\0\0\0\0\0\0", 16), "import");
	refused("a later version", read_bytes(&future, sizeof(future)), "version 2");
	need(!pipe(ends) && whole.count < 65536);
	write_all(ends[1], whole.items, chunk_ends[2]);
	close(ends[1]);
	equal("a pipe is read", 3 * PER_FLUSH, read_fd(ends[0]));
}

/* Gives each row one more field, and puts rows of types 12, 71 and 16,383 before it. */
static void put_later_rows(struct sink *sink, struct chunk_header header, const u8 *payload)
{
	static u8 rows[4096];
	size_t size = ZSTD_decompress(rows, sizeof(rows), payload, header.size);
	struct byte_source in = { rows, rows + size };
	struct bytes out = {};

	while (in.at < in.end) {
		bytes_put(&out, "\x0c\x01\xff\x47\x00\xff\x7f\x02\xff\xff", 10);
		/* A touch, with a kernel's ip, has no business in any other chunk. */
		if (header.type != CHUNK_TOUCHES)
			row_put(&out, TRACE_TOUCH, &(struct trace_event){
				header.last_time - header.first_time, .touch = { 4096, U64_MAX }
			});
		bytes_put_number(&out, bytes_take_number(&in));
		size = bytes_take_number(&in);
		bytes_put_number(&out, size + 2);
		bytes_put(&out, bytes_take(&in, size), size);
		bytes_put(&out, "\xff\x01", 2);
	}
	sink_put_rows(sink, header, &out);
	vec_free(&out);
}

/* Column 23 has a plane in coding 10, and column 200 a constant one. */
static void put_later_columns(struct sink *sink, struct chunk_header header, const u8 *payload)
{
	struct bytes out = {};

	bytes_put(&out, "\x17\x05\x01\x0a\x03new\xc8\x01\x63\x01\x00\x07", 14);
	bytes_put(&out, payload, header.size);
	sink_put(sink, header, out.items, out.count);
	vec_free(&out);
}

/* The test's trace, as a later release might write it. */
static int later_trace(void)
{
	struct chunk_header header;
	struct sink sink;

	sink_open(&sink, memfd_create("later", 0));
	for (const u8 *at = whole.items + sizeof(struct file_header);; at += header.size) {
		memcpy(&header, at, sizeof(header));
		at += sizeof(header);
		if (header.type == CHUNK_INDEX)
			break;
		if (header.unpacked_size)
			put_later_rows(&sink, header, at);
		else
			put_later_columns(&sink, header, at);
		sink_put(&sink, (struct chunk_header){ NR_CHUNK_TYPES, .count = U32_MAX }, "?", 1);
	}
	sink_close(&sink);
	return sink.fd;
}

/* What a pass gives, as text for the caller to free. */
static char *describe(int fd, u32 wants)
{
	struct trace_reader *reader = trace_reader_open_fd(fd, "the-file", &error);
	struct replay *replay = replay_new(reader);
	struct replay_sample *first;
	char *text;
	size_t size;
	int count;
	FILE *out = open_memstream(&text, &size);

	need(reader && !replay_start(replay, wants, 0, U64_MAX, &error));
	fprintf(out, "%s %llu\n", replay_info(replay)->machine.host,
		replay_info(replay)->totals.kept);
	while ((count = replay_next(replay, &first, &error)) > 0)
		for (const struct replay_sample *at = first; at < first + count; at++)
			fprintf(out, "%llu %llx %llx %llx %u %u %u %u %u\n", at->raw.time,
				at->raw.ip, at->raw.addr, at->raw.sp, at->raw.chain.depth,
				at->thread, at->mapping, at->object, at->touch);
	need(!count);
	fprintf(out, "%u %u %zu\n", replay_count(replay, REPLAY_SITES),
		replay_count(replay, REPLAY_TOUCHES),
		trace_reader_symbols(reader, &error)->nr_symbols);
	fclose(out);
	replay_free(replay);
	trace_reader_close(reader);
	return text;
}

static bool read_alike(int old, int later, u32 wants)
{
	char *expected = describe(old, wants), *got = describe(later, wants);
	bool same = !strcmp(expected, got);

	free(expected);
	free(got);
	return same;
}

static void the_future_is_skipped(void)
{
	int old = memfd_create("old", 0), later = later_trace();

	write_all(old, whole.items, whole.count);
	check(read_alike(old, later, REPLAY_EVERYTHING),
	      "later chunks, rows, fields, columns and codings change nothing that is known");
	check(read_alike(old, later, 0), "nor in a pass that loads no symbols");
	need(!ftruncate(later, lseek(later, 0, SEEK_END) - 1));
	check(read_alike(old, later, REPLAY_EVERYTHING), "nor without the index");
	close(old);
	close(later);
}

int main(void)
{
	make_trace();
	cut_everywhere();
	damage_everywhere();
	foreign_files();
	the_future_is_skipped();
	vec_free(&whole);
	return finish();
}
