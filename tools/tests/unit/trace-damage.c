// SPDX-License-Identifier: GPL-2.0
/* Files that are cut, damaged, foreign, from the future, or that claim too much. */
#include "tests/lib/drain.h"
#include "tests/lib/memtrace.h"
#include "tests/lib/tap.h"
#include "trace/columns.h"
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

/* A file with the test's chunks, and then whatever the caller adds. */
static struct sink forge(void)
{
	struct sink sink;

	sink_open(&sink, memfd_create("trace", 0));
	for (u64 at = sizeof(struct file_header); at < chunk_ends[0];) {
		struct chunk_header header;

		memcpy(&header, whole.items + at, sizeof(header));
		sink_put(&sink, header, whole.items + at + sizeof(header), header.size);
		at += sizeof(header) + header.size;
	}
	return sink;
}

static long with_chunk(struct chunk_header header, const void *payload, size_t size)
{
	struct sink sink = forge();

	sink_put(&sink, header, payload, size);
	sink_close(&sink);
	return read_fd(sink.fd);
}

static long with_rows(enum chunk_type type, const char *rows, size_t size)
{
	struct sink sink = forge();

	sink_put_rows(&sink, (struct chunk_header){ type, .first_time = 99, .last_time = 99 },
		      &(struct bytes){ (u8 *)rows, size });
	sink_close(&sink);
	return read_fd(sink.fd);
}

#define ROWS(type, text)	with_rows(type, text, sizeof(text) - 1)
#define ONE_SAMPLE(text)	with_chunk((struct chunk_header){ CHUNK_SAMPLES, 0, 1, 0, 99, 99 },\
					   text, sizeof(text))

static void the_future_is_skipped(void)
{
	equal("an unknown chunk is skipped", PER_FLUSH,
	      with_chunk((struct chunk_header){ .type = 1000 }, "news", 4));
	equal("an unknown row is skipped", PER_FLUSH, ROWS(CHUNK_TASKS, "\x3f\x02\xff\xff"));
	equal("unknown fields at a row's end are skipped", PER_FLUSH,
	      ROWS(CHUNK_TASKS, "\x07\x06\x00\x01\x01\x01\xff\xff"));
	equal("an unknown column is skipped", PER_FLUSH + 1, ONE_SAMPLE("\x7f\x01\x01\x00\x05"));
}

static void claims_are_limited(void)
{
	static u8 zeros[CHUNK_MAX_SIZE + 1];
	struct chunk_header header = { CHUNK_SYMBOLS };
	u8 bomb[1024];
	size_t size = ZSTD_compress(bomb, sizeof(bomb), zeros, 4 << 20, 1);

	refused("a chunk that is too large", with_chunk(header, zeros, sizeof(zeros)), "limits");
	header.unpacked_size = 4 << 20;
	refused("a chunk that unpacks too far", with_chunk(header, bomb, size), "limits");
	header.unpacked_size = 100;
	refused("or further than it says", with_chunk(header, bomb, size), "limits");
	header = (struct chunk_header){ CHUNK_SAMPLES, 0, CHUNK_MAX_COUNT + 1, 0, 99, 99 };
	refused("too many samples in a chunk", with_chunk(header, zeros, 1 << 20), "limits");
	header.count = 1000;
	refused("or too many for its size", with_chunk(header, zeros, 10), "limits");
	header = (struct chunk_header){ CHUNK_SAMPLES, 0, 1, 0, 3, 99 };
	refused("chunks out of time order", with_chunk(header, zeros, 10), "malformed");
	refused("2^28 calls", ROWS(CHUNK_CHAINS, "\x46\x05\xff\xff\xff\x7f\x00"), "limits");
	refused("a name of 256 MiB", ROWS(CHUNK_NOTES, "\x41\x05\xff\xff\xff\x7f\x00"), "limits");
	refused("a row longer than its chunk", ROWS(CHUNK_TASKS, "\x07\x7f\x00"), "malformed");
	refused("a column of 9 planes", ONE_SAMPLE("\x01\x01\x09"), "malformed");
	refused("a time after its chunk's end", ONE_SAMPLE("\x01\x01\x01\x00\x05"), "malformed");
	refused("an index beyond its dictionary", ONE_SAMPLE("\x0c\x01\x01\x00\x05"), "malformed");
	refused("a chain that is not there", ONE_SAMPLE("\x09\x01\x01\x00\x63"), "malformed");
	refused("node 1285", ONE_SAMPLE("\x0b\x01\x02\x00\x05\x00\x05"), "limits");
}

int main(void)
{
	make_trace();
	cut_everywhere();
	damage_everywhere();
	foreign_files();
	the_future_is_skipped();
	claims_are_limited();
	vec_free(&whole);
	return finish();
}
