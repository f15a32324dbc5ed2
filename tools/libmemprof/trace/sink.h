/* SPDX-License-Identifier: GPL-2.0 */
/* The writer's lower half: frames payloads as chunks, writes them out, and ends with the index. */
#ifndef TRACE_SINK_H
#define TRACE_SINK_H

#include <zstd.h>

#include "trace/bytes.h"
#include "trace/format.h"

struct sink {
	int fd;
	int (*write)(void *context, int fd, const void *bytes, size_t size);	/* optional */
	void *context;
	int failure;		/* the errno of the first failed write; nothing follows that */
	u64 offset;
	ZSTD_CCtx *zstd;
	struct bytes packed;
	DECLARE_VEC(struct chunk_header, index);
	bool too_long_to_index;
};

void sink_open(struct sink *sink, int fd);
/* Both fill in the header's sizes and checksums. */
void sink_put(struct sink *sink, struct chunk_header header, const void *payload, size_t size);
void sink_put_rows(struct sink *sink, struct chunk_header header, const struct bytes *rows);
void sink_close(struct sink *sink);

#endif
