// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "trace/sink.h"
#include "util/io.h"

static void emit(struct sink *sink, const void *bytes, size_t size)
{
	if (sink->failure)
		return;
	if (sink->write ? sink->write(sink->context, sink->fd, bytes, size) :
			  write_all(sink->fd, bytes, size))
		sink->failure = errno;
	else
		sink->offset += size;
}

void sink_open(struct sink *sink, int fd)
{
	struct file_header header = { .version = TRACE_VERSION };

	*sink = (struct sink){ .fd = fd, .zstd = alloc_checked(ZSTD_createCCtx()) };
	ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_compressionLevel, 1);
	memcpy(header.magic, TRACE_MAGIC, sizeof(header.magic));
	emit(sink, &header, sizeof(header));
}

void sink_put(struct sink *sink, struct chunk_header header, const void *payload, size_t size)
{
	header.size = size;
	header.payload_sum = trace_checksum(payload, size);
	header.header_sum = chunk_header_sum(&header);
	emit(sink, &header, sizeof(header));
	emit(sink, payload, size);
	if ((sink->index.count + 1) * sizeof(header) > CHUNK_MAX_SIZE)
		sink->too_long_to_index = true;
	else
		vec_push(&sink->index, header);
}

void sink_put_rows(struct sink *sink, struct chunk_header header, const struct bytes *rows)
{
	size_t least = DIV_ROUND_UP(rows->count, CHUNK_MAX_RATIO), size;
	struct bytes *packed = &sink->packed;

	if (sink->failure)
		return;
	vec_reserve(packed, ZSTD_compressBound(rows->count));
	size = ZSTD_compress2(sink->zstd, packed->items, packed->room, rows->items, rows->count);
	if (ZSTD_isError(size)) {
		sink->failure = ENOMEM;
		return;
	}
	packed->count = size;
	if (size < least) {
		u32 skippable_frame[] = { ZSTD_MAGIC_SKIPPABLE_START, least - size };

		bytes_put(packed, skippable_frame, sizeof(skippable_frame));
		memset(vec_extend(packed, least - size), 0, least - size);
	}
	header.unpacked_size = rows->count;
	sink_put(sink, header, packed->items, packed->count);
}

void sink_close(struct sink *sink)
{
	struct chunk_header index = { .type = CHUNK_INDEX, .count = sink->index.count };
	struct chunk_header end = { .type = CHUNK_END };

	if (!sink->too_long_to_index) {
		end.base = sink->offset;
		sink_put(sink, index, sink->index.items, index.count * sizeof(index));
	}
	sink_put(sink, end, "", 0);
	ZSTD_freeCCtx(sink->zstd);
	vec_free(&sink->packed);
	vec_free(&sink->index);
}
