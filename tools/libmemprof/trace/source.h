/* SPDX-License-Identifier: GPL-2.0 */
/* The reader's lower half: finds a file's chunks, and fetches and verifies one at a time. */
#ifndef TRACE_SOURCE_H
#define TRACE_SOURCE_H

#include <zstd.h>

#include "trace/rows.h"
#include "util/error.h"

struct chunk {
	struct chunk_header header;
	u64 offset;
};

struct chunk_list {
	struct chunk *items;
	size_t count, room;
};

/* It does not change once it is open, so threads may share it. */
struct source {
	int fd;
	char *name;
	u64 size;
	struct chunk_list chunks[NR_CHUNK_TYPES];	/* by type, in the order of the file */
	char *warning;
};

/* Call source_close() even if this fails. @fd stays the caller's. */
int source_open(struct source *source, int fd, const char *name, struct error *error);
void source_close(struct source *source);
int source_fetch(const struct source *source, const struct chunk *chunk, struct bytes *payload,
		 struct error *error);
/* Says that the chunk's contents break the format's rules or limits, and returns -1. */
int source_malformed(const struct source *source, const struct chunk *chunk, struct error *error);

/* Reads the rows of all the chunks of one type. */
struct row_cursor {
	const struct source *source;
	struct strtab *keep;
	const struct chunk *next, *end;
	const struct chunk *chunk;	/* of the latest row */
	struct bytes stored, unpacked;
	struct byte_source rows;
	ZSTD_DCtx *zstd;
};

struct row_cursor row_cursor_of(const struct source *source, enum chunk_type type,
				struct strtab *keep);
/* Returns 1, 0 at the end, or -1. */
int row_cursor_next(struct row_cursor *cursor, struct row *row, struct error *error);
void row_cursor_free(struct row_cursor *cursor);

#endif
