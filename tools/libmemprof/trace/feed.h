/* SPDX-License-Identifier: GPL-2.0 */
/* Fetches and unpacks chunks of columns ahead of their use, on a second thread where that pays. */
#ifndef TRACE_FEED_H
#define TRACE_FEED_H

#include "trace/columns.h"
#include "trace/source.h"

struct feed;

struct unpacked_chunk {
	const struct chunk *chunk;
	struct planes columns[NR_COLUMNS];
};

/* Unpacks the columns whose bits are in @wanted. @chunks must outlive the feed. */
struct feed *feed_open(const struct source *source, const struct chunk *chunks, size_t count,
		       u64 wanted);
/*
 * Returns 1 and the next chunk, which lasts until the next call; 0 at the end; or -1. Every column
 * but the dictionaries is absent or has a value for each record.
 */
int feed_next(struct feed *feed, const struct unpacked_chunk **chunk, struct error *error);
void feed_close(struct feed *feed);

#endif
