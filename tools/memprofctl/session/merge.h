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
	DECLARE_VEC(char, bytes);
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

/* The rest is inline because it runs for every sample. */

static inline const struct memprof_record *queue_first(const struct queue *queue)
{
	return (const void *)(queue->bytes.items + queue->taken);
}

/* Whether the queue has a record for this round, whose time it then puts in @head. */
static inline bool merge_look_ahead(struct merge_head *head, u64 horizon)
{
	struct queue *queue = head->queue;

	while (queue->taken < queue->bytes.count) {
		const struct memprof_record *record = queue_first(queue);

		if (likely(record->header.type != MEMPROF_RECORD_PAD)) {
			head->time = record->time;
			return record->time <= horizon;
		}
		queue->taken += record->header.size;
	}
	return false;
}

static inline bool merge_before(const struct merge_head *a, const struct merge_head *b)
{
	return a->time < b->time || (a->time == b->time && a->queue < b->queue);
}

/* Puts @head at @at or below. */
static inline void merge_sift(struct merge *merge, size_t at, struct merge_head head)
{
	struct merge_head *heap = merge->heap;

	for (size_t child; (child = 2 * at + 1) < merge->heap_size; at = child) {
		if (child + 1 < merge->heap_size && merge_before(&heap[child + 1], &heap[child]))
			child++;
		if (merge_before(&head, &heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = head;
}

/* The next record, or NULL. It lasts until the next append. */
static inline const struct memprof_record *merge_next(struct merge *merge)
{
	const struct memprof_record *record;
	struct merge_head head;

	if (!merge->heap_size)
		return NULL;
	head = merge->heap[0];
	record = queue_first(head.queue);
	merge->last = head.queue;
	head.queue->taken += record->header.size;
	if (!merge_look_ahead(&head, merge->horizon))
		head = merge->heap[--merge->heap_size];
	merge_sift(merge, 0, head);
	return record;
}

#endif
