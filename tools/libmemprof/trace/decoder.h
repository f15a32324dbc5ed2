/* SPDX-License-Identifier: GPL-2.0 */
/* Reads back, a batch at a time, the columns that samples and heap events share. */
#ifndef TRACE_DECODER_H
#define TRACE_DECODER_H

#include "trace/feed.h"

#define DECODER_BATCH	256

#define COMMON_COLUMNS	(BIT(COLUMN_TIME) | BIT(COLUMN_THREAD) | BIT(COLUMN_THREADS) |	\
			 BIT(COLUMN_CPU) | BIT(COLUMN_CPUS))
#define ADDR_COLUMNS	(BIT(COLUMN_REGION) | BIT(COLUMN_REGIONS) | BIT(COLUMN_OFFSET))

struct dictionary {
	u64 *items;
	size_t count, room;
};

struct decoder {
	const struct source *source;
	struct feed *feed;
	const struct unpacked_chunk *chunk;
	u32 first, count;	/* the batch, within the chunk */
	u64 time;
	bool bad;		/* an index or a time was out of range */
	struct dictionary dictionaries[NR_COLUMNS];
	DECLARE_VEC(u64, cpu_indices);	/* each thread's latest */

	/* Of each record of the batch. A thread is an index into dictionaries[COLUMN_THREADS]. */
	u64 times[DECODER_BATCH], threads[DECODER_BATCH], cpus[DECODER_BATCH];
};

/*
 * Moves on by up to @room records, and fills times, threads and cpus. Returns how many, 0 at the
 * end, or -1. The batch lies in one chunk, and begins it if first is 0.
 */
int decoder_next(struct decoder *decoder, u32 room, struct error *error);
/* These fill DECODER_BATCH values or fewer. */
void decode_plain(const struct decoder *decoder, enum column_id id, u64 *values);
void decode_indexed(struct decoder *decoder, enum column_id id, u64 *values);
void decode_addresses(struct decoder *decoder, u64 *values);
/* Returns -1 if anything in the batch was out of range. */
int decoder_check(const struct decoder *decoder, struct error *error);
void decoder_free(struct decoder *decoder);

#endif
