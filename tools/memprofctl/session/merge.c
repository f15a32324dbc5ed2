// SPDX-License-Identifier: GPL-2.0
#include "cli/message.h"
#include "session/merge.h"

void merge_init(struct merge *merge, size_t nr_queues)
{
	size_t size = nr_queues * sizeof(struct queue);

	*merge = (struct merge){
		.queues = memset(must(aligned_alloc(__alignof__(struct queue), size)), 0, size),
		.nr_queues = nr_queues,
		.heap = xcalloc(nr_queues, sizeof(*merge->heap)),
	};
}

void merge_free(struct merge *merge)
{
	for (size_t i = 0; i < merge->nr_queues; i++)
		vec_free(&merge->queues[i].bytes);
	free(merge->queues);
	free(merge->heap);
}

const void *queue_append(struct queue *queue, const void *records, size_t size)
{
	/* Waiting until half is spent moves each byte at most once, on average. */
	if (queue->taken && queue->taken >= queue->bytes.count / 2) {
		vec_splice(&queue->bytes, 0, queue->taken, 0);
		queue->taken = 0;
	}
	return memcpy(vec_extend(&queue->bytes, size), records, size);
}

size_t merge_backlog(const struct merge *merge)
{
	size_t bytes = 0;

	for (size_t i = 0; i < merge->nr_queues; i++)
		bytes += merge->queues[i].bytes.count - merge->queues[i].taken;
	return bytes;
}

static inline const struct memprof_record *first_record(const struct queue *queue)
{
	return (const void *)(queue->bytes.items + queue->taken);
}

/* Whether the queue has a record for this round, whose time it then puts in @head. */
static inline bool look_ahead(struct merge_head *head, u64 horizon)
{
	struct queue *queue = head->queue;

	while (queue->taken < queue->bytes.count) {
		const struct memprof_record *record = first_record(queue);

		if (likely(record->header.type != MEMPROF_RECORD_PAD)) {
			head->time = record->time;
			return record->time <= horizon;
		}
		queue->taken += record->header.size;
	}
	return false;
}

static inline bool before(const struct merge_head *a, const struct merge_head *b)
{
	return a->time < b->time || (a->time == b->time && a->queue < b->queue);
}

/* Puts @head at @at or below. */
static inline void sift_down(struct merge *merge, size_t at, struct merge_head head)
{
	struct merge_head *heap = merge->heap;

	for (size_t child; (child = 2 * at + 1) < merge->heap_size; at = child) {
		if (child + 1 < merge->heap_size && before(&heap[child + 1], &heap[child]))
			child++;
		if (before(&head, &heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = head;
}

void merge_begin(struct merge *merge, u64 horizon)
{
	merge->horizon = horizon;
	merge->heap_size = 0;
	for (size_t i = 0; i < merge->nr_queues; i++) {
		struct merge_head head = { .queue = &merge->queues[i] };

		if (look_ahead(&head, horizon))
			merge->heap[merge->heap_size++] = head;
	}
	for (size_t at = merge->heap_size / 2; at--;)
		sift_down(merge, at, merge->heap[at]);
}

const struct memprof_record *merge_next(struct merge *merge)
{
	const struct memprof_record *record;
	struct merge_head head;

	if (!merge->heap_size)
		return NULL;
	head = merge->heap[0];
	record = first_record(head.queue);
	merge->last = head.queue;
	head.queue->taken += record->header.size;
	if (!look_ahead(&head, merge->horizon))
		head = merge->heap[--merge->heap_size];
	sift_down(merge, 0, head);
	return record;
}
