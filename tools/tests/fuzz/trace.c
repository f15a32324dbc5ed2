// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for the trace reader and replay. Seed it with any traces.
 *
 * Checksums and zstd would turn nearly every mutation away at the door, so the mutator changes one
 * chunk's header or unpacked contents and frames the file again. Now and then it changes raw bytes.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/libfuzzer.h"
#include "tests/lib/drain.h"
#include "trace/sink.h"
#include "util/io.h"
#include "util/random.h"

#define MAX_CONTENTS 65536

static const u8 *take_chunk(struct byte_source *in, struct chunk_header *header)
{
	const u8 *bytes = bytes_take(in, sizeof(*header));

	if (!bytes)
		return NULL;
	memcpy(header, bytes, sizeof(*header));
	return header->type == CHUNK_INDEX ? NULL : bytes_take(in, header->size);
}

static void put_mutated(struct sink *sink, struct chunk_header header, const u8 *payload, u64 *seed)
{
	static u8 contents[MAX_CONTENTS];
	size_t size = min_t(size_t, header.size, sizeof(contents));
	size_t rows = ZSTD_decompress(contents, sizeof(contents), payload, header.size);

	if (!random_below(seed, 8)) {
		size = header.size;
		LLVMFuzzerMutate((u8 *)&header, sizeof(header), sizeof(header));
		sink_put(sink, header, payload, size);
	} else if (header.unpacked_size && !ZSTD_isError(rows)) {
		size = LLVMFuzzerMutate(contents, rows, min(rows + 64, sizeof(contents)));
		sink_put_rows(sink, header, &(struct bytes){ contents, size });
	} else {
		memcpy(contents, payload, size);
		size = LLVMFuzzerMutate(contents, size, min(size + 64, sizeof(contents)));
		sink_put(sink, header, contents, size);
	}
}

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room, unsigned int seed)
{
	struct byte_source chunks = { data, data + size }, in;
	u64 state = seed, count = 0, victim;
	struct chunk_header header;
	const u8 *payload;
	struct sink sink;

	bytes_take(&chunks, sizeof(struct file_header));
	for (in = chunks; take_chunk(&in, &header);)
		count++;
	if (!count || !random_below(&state, 16))
		return LLVMFuzzerMutate(data, size, room);

	victim = random_below(&state, count);
	sink_open(&sink, memfd_create("mutant", 0));
	for (in = chunks; (payload = take_chunk(&in, &header));) {
		if (victim--)
			sink_put(&sink, header, payload, header.size);
		else
			put_mutated(&sink, header, payload, &state);
	}
	sink_close(&sink);
	size = pread_all(sink.fd, data, room, 0);
	close(sink.fd);
	return size;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memfd_create("input", 0);
	struct trace_reader *reader;
	struct error error;

	write_all(fd, data, size);
	reader = trace_reader_open_fd(fd, "input", &error);
	if (reader)
		drain(reader, &error);
	trace_reader_close(reader);
	close(fd);
	return 0;
}
