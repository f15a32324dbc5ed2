// SPDX-License-Identifier: GPL-2.0
/* The rare cases of writing to a ring: its end, no room, and the news of a loss. */

#include <linux/timekeeping.h>

#include "ring.h"

static void *next_record(struct memprof_ring *ring)
{
	return ring->data + (ring->head & (ring->size - 1));
}

void *memprof_ring_reserve_slow(struct memprof_ring *ring, u32 size)
{
	u32 to_end = ring->size - (ring->head & (ring->size - 1));
	u32 used = ring->head - ring->tail;
	struct memprof_record_lost *lost;
	u32 pad;

	if (ring->unannounced)
		size += sizeof(*lost);
	pad = to_end < size ? to_end : 0;

	/* A tail that makes no sense gives a huge @used, so the ring counts as full. */
	if (used > ring->size - size - pad) {
		ring->unannounced++;
		WRITE_ONCE(ring->control->lost, ++ring->lost);
		return NULL;
	}

	if (pad)
		memprof_ring_commit(ring, next_record(ring), MEMPROF_RECORD_PAD, pad);
	if (ring->unannounced) {
		lost = next_record(ring);
		*lost = (struct memprof_record_lost){
			.record.time = ktime_get_raw_fast_ns(),
			.count = ring->unannounced,
		};
		memprof_ring_commit(ring, lost, MEMPROF_RECORD_LOST, sizeof(*lost));
		ring->unannounced = 0;
	}
	return next_record(ring);
}
