/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Columns of integers, stored as byte planes: all the lowest bytes, then all the next, and no more
 * planes than the largest value has. A plane is packed with zstd only where that pays, so noise
 * costs no time in either direction.
 */
#ifndef TRACE_COLUMNS_H
#define TRACE_COLUMNS_H

#include <zstd.h>

#include "trace/bytes.h"
#include "trace/format.h"

/* Loops over values go in steps of this many, a form that the compiler vectorises. */
#define COLUMN_STEP	16

/* A column being filled. */
struct column {
	u64 bits;		/* all the values, or-ed together */
	u64 values[CHUNK_MAX_COUNT];
};

static inline void column_set(struct column *column, u32 index, u64 value)
{
	column->values[index] = value;
	column->bits |= value;
}

/* A context that suits column_put(). */
struct ZSTD_CCtx_s *column_packer(void);
/* Appends the first @count values and empties the column. One of all zeros takes no room. */
void column_put(struct bytes *out, enum column_id id, struct column *column, u32 count,
		struct ZSTD_CCtx_s *zstd);

/* A column read back. One that is absent has no planes, and reads as zeros. */
struct planes {
	u32 count, nr_planes;
	struct bytes bytes;	/* the planes, one after another */
};

/* Unpacks the columns whose bits are in @wanted. Returns false if the payload is malformed. */
bool columns_take(struct byte_source *in, u32 records, u64 wanted,
		  struct planes columns[NR_COLUMNS], ZSTD_DCtx *zstd);
/* Gets @count values from @first on. @values needs room for a whole last step. */
void planes_join(const struct planes *planes, u32 first, u32 count, u64 *values);

#endif
