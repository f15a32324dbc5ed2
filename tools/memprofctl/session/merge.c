// SPDX-License-Identifier: GPL-2.0
#include "session/merge.h"

void merge_init(struct merge *merge, size_t nr_queues)
{
	size_t size = nr_queues * sizeof(struct queue);

	*merge = (struct merge){
		.queues = memset(alloc_checked(aligned_alloc(__alignof__(struct queue), size)), 0,
				 size),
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
	/* Waiting until half is spent, and the room is needed, moves few bytes. */
	if (queue->taken >= queue->bytes.count / 2 &&
	    queue->bytes.count + size > queue->bytes.room) {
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

void merge_begin(struct merge *merge, u64 horizon)
{
	merge->horizon = horizon;
	merge->heap_size = 0;
	for (size_t i = 0; i < merge->nr_queues; i++) {
		struct merge_head head = { .queue = &merge->queues[i] };

		if (merge_look_ahead(&head, horizon))
			merge->heap[merge->heap_size++] = head;
	}
	for (size_t at = merge->heap_size / 2; at--;)
		merge_sift(merge, at, merge->heap[at]);
}
