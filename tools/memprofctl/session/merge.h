/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Merges queues of records, each in time order, into one stream. Records wait here and not in
 * their rings, so that the reorder window takes no room from the kernel.
 */
#ifndef SESSION_MERGE_H
#define SESSION_MERGE_H

#include <linux/memprof.h>

#include "util/vec.h"

/* Different threads may append to different queues. */
struct queue {
	VEC(char) bytes;
	size_t taken;
} __attribute__((aligned(64)));

struct merge_head {
	u64 time;
	struct queue *queue;
};

struct merge {
	struct queue *queues;		/* of equal times, the earlier queue's comes first */
	size_t nr_queues;
	struct merge_head *heap;	/* the queues that have a record for this round */
	size_t heap_size;
	u64 horizon;
	struct queue *last;		/* where the latest record came from */
};

void merge_init(struct merge *merge, size_t nr_queues);
void merge_free(struct merge *merge);

/* Appends whole records, PAD included, and returns their copy. Not during a round. */
const void *queue_append(struct queue *queue, const void *records, size_t size);
/* The bytes that are waiting in all queues. */
size_t merge_backlog(const struct merge *merge);

/* Begins a round, which yields the records stamped at or before @horizon. */
void merge_begin(struct merge *merge, u64 horizon);
/* The next record, or NULL. It lasts until the next append. */
const struct memprof_record *merge_next(struct merge *merge);

#endif
