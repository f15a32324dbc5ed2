// SPDX-License-Identifier: GPL-2.0
/*
 * Splits perf's data into records. The compressed ones are pieces of a single zstd stream, in
 * which a record may begin in one piece and end in the next.
 */
#include <errno.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "import/bounds.h"
#include "import/perf_state.h"

#define UNPACK_ROOM	(256U << 10)	/* more than the largest record */
#define PROGRESS_STEP	(1024U * 1024)

struct stream {
	struct perf_state *perf;
	struct input *input;
	ZSTD_DStream *zstd;
	ZSTD_outBuffer out;
	u64 packed, unpacked;
};

/* Passes on the whole records of the buffer, and keeps the rest. */
static int drain_unpacked(struct stream *stream)
{
	const u8 *at = stream->out.dst, *end = at + stream->out.pos;
	struct perf_event_header header;

	for (; end - at >= (long)sizeof(header); at += header.size) {
		memcpy(&header, at, sizeof(header));
		if (header.size < sizeof(header))
			return perf_damaged(stream->perf, "a compressed record claims %u bytes",
					    header.size);
		if (header.size > end - at)
			break;
		stream->unpacked += max_t(u32, header.size, IMPORT_MIN_RECORD_COST) - header.size;
		if (perf_record(stream->perf, header,
				(struct byte_source){ at + sizeof(header), at + header.size }))
			return -1;
	}
	memmove(stream->out.dst, at, end - at);
	stream->out.pos = end - at;
	return 0;
}

static int unpack(struct stream *stream, u32 type, struct byte_source in)
{
	u64 size = type == RECORD_COMPRESSED2 ? take_u64(&in) : (u64)(in.end - in.at);
	ZSTD_inBuffer piece = { bytes_take(&in, size), size };
	bool full;

	if (in.bad)
		return perf_damaged(stream->perf, "compressed data is longer than its record");
	if (!stream->zstd) {
		stream->zstd = alloc_checked(ZSTD_createDStream());
		ZSTD_DCtx_setParameter(stream->zstd, ZSTD_d_windowLogMax, IMPORT_MAX_ZSTD_WINDOW);
		stream->out = (ZSTD_outBuffer){ xmalloc(UNPACK_ROOM), UNPACK_ROOM };
	}
	do {
		size_t had = stream->out.pos, read = piece.pos;
		size_t result = ZSTD_decompressStream(stream->zstd, &stream->out, &piece);

		if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
			return perf_damaged(stream->perf,
					    "its compression window is over the limit of %u MiB",
					    1U << (IMPORT_MAX_ZSTD_WINDOW - 20));
		if (ZSTD_isError(result))
			return perf_damaged(stream->perf, "it does not decompress (%s)",
					    ZSTD_getErrorName(result));
		stream->packed += piece.pos - read;
		stream->unpacked += stream->out.pos - had;
		if (stream->unpacked > IMPORT_FREE_GROWTH + stream->packed * IMPORT_MAX_ZSTD_GROWTH)
			return perf_damaged(stream->perf,
					    "it decompresses to over %u times its size",
					    IMPORT_MAX_ZSTD_GROWTH);
		full = stream->out.pos == stream->out.size;
		if (drain_unpacked(stream))
			return -1;
	} while (full || piece.pos < piece.size);
	return 0;
}

/* These return 1 if the input ends too soon. */
static int read_auxtrace(struct stream *stream, struct byte_source in)
{
	struct perf_auxtrace aux;

	take_copy(&in, &aux, sizeof(aux));
	if (in.bad)
		return perf_damaged(stream->perf, "a record of trace data is too short");
	if (aux.size > input_left(stream->input))
		return 1;
	if (stream->perf->spe)
		return perf_read_spe(stream->perf, &aux, stream->input);
	stream->perf->foreign_aux = true;
	return !input_skip(stream->input, aux.size);
}

static int read_record(struct stream *stream)
{
	struct perf_event_header header;
	const u8 *bytes = input_take(stream->input, sizeof(header));
	struct byte_source in;

	if (!bytes)
		return 1;
	memcpy(&header, bytes, sizeof(header));
	if (header.size < sizeof(header))
		return perf_damaged(stream->perf, "a record claims %u bytes", header.size);
	bytes = input_take(stream->input, header.size - sizeof(header));
	if (!bytes)
		return 1;
	in = (struct byte_source){ bytes, bytes + header.size - sizeof(header) };
	switch (header.type) {
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return unpack(stream, header.type, in);
	case RECORD_AUXTRACE:
		return read_auxtrace(stream, in);
	case RECORD_TRACING_DATA:
		return !input_skip(stream->input, take_u32(&in));
	}
	return perf_record(stream->perf, header, in);
}

int perf_read_records(struct perf_state *perf, struct input *input, bool may_be_cut)
{
	struct stream stream = { perf, input };
	u64 next_progress = 0;
	int status = 0;

	while (!status && input_left(input)) {
		perf->offset = input->offset;
		if (input->offset >= next_progress) {
			intake_progress(perf->intake, input->offset, input->end);
			next_progress = input->offset + PROGRESS_STEP;
		}
		status = read_record(&stream);
	}
	ZSTD_freeDStream(stream.zstd);
	free(stream.out.dst);
	if (input->failure) {
		errno = input->failure;
		return error_errno(perf->intake->error, "cannot read %s", perf->path);
	}
	if (status < 0 || (!status && !stream.out.pos))
		return status;
	if (status && !may_be_cut)
		return perf_damaged(perf, "a record runs past the end of the data");
	intake_note(perf->intake, NULL, "the recording is cut short: it ends inside a record");
	return 0;
}
