/* SPDX-License-Identifier: GPL-2.0 */
/* Turns samples, or heap events, into the columns of one chunk. decoder.h is its inverse. */
#ifndef TRACE_ENCODER_H
#define TRACE_ENCODER_H

#include "trace/columns.h"

/* Pages of it that a trace has no use for are never touched. Start it zeroed. */
struct encoder {
	u32 count;		/* of records; the caller must finish at CHUNK_MAX_COUNT */
	u64 first_time, last_time;
	ZSTD_CCtx *zstd;
	/* By column: a dictionary's size, and a hash table of its indices plus 1. */
	u32 dictionary_sizes[NR_COLUMNS];
	u16 slots[NR_COLUMNS][U16_MAX + 1];
	struct encoder_thread {
		u64 sp;
		u64 cpu_word;
		u32 cpu_index;
	} latest[CHUNK_MAX_COUNT];
	u64 phys_bases[PHYS_SLOTS];
	struct column columns[NR_COLUMNS];
};

/*
 * Times must not go back. Returns true if the sample's stack pointer is its thread's first in this
 * chunk, or far from the one before.
 */
bool encode_sample(struct encoder *encoder, const struct trace_sample *sample, u64 time,
		   u16 cpu_node, u32 chain);
void encode_heap_event(struct encoder *encoder, const struct trace_event *event, u64 time,
		       u64 action, u32 chain);
/* Appends the chunk's payload to @out, and begins the next chunk. */
void encoder_finish(struct encoder *encoder, struct bytes *out);
void encoder_free(struct encoder *encoder);

/* A stack pointer that moves as far as this may be on another stack. */
#define STACK_LEAP	(256 << 10)

static inline bool stack_leaps(u64 from, u64 to)
{
	return to - from + STACK_LEAP > 2 * STACK_LEAP;
}

#endif
