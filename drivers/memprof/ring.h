/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A lock-free ring with one writer, on one CPU, and an untrusted reader.
 *
 *	writer				reader
 *	load-acquire tail	(A)	load-acquire head	(C)
 *	write the record		read the records
 *	store-release head	(B)	store-release tail	(D)
 *
 * B pairs with C, so a record is whole when it is seen. D pairs with A, so no
 * record is overwritten while it is read. Writers never nest: the sample ring
 * is written by the engine's interrupt or while the engine is stopped, and the
 * others in task context with preemption off.
 */
#ifndef MEMPROF_RING_H
#define MEMPROF_RING_H

#include <linux/compiler.h>
#include <uapi/linux/memprof.h>
#include <asm/barrier.h>

/**
 * struct memprof_ring - the writer's side, out of the reader's reach
 * @data: the records
 * @control: shared with the reader; only its tail is ever read
 * @size: a power of 2
 * @watermark: the fill at which the reader is woken
 * @head: where the next record goes
 * @tail: as of the last reservation
 * @woken_at: stands for the tail at the last wake-up
 * @cpu: for the records' headers
 * @lost: all the records dropped
 * @unannounced: those that no LOST record covers yet
 */
struct memprof_ring {
	void *data;
	struct memprof_ring_control *control;
	u32 size;
	u32 watermark;
	u32 head;
	u32 tail;
	u32 woken_at;
	u32 cpu;
	u64 lost;
	u64 unannounced;
};

void *memprof_ring_reserve_slow(struct memprof_ring *ring, u32 size);

/*
 * Returns room for @size bytes, a multiple of 8 and at most a third of the
 * ring, or counts the record as lost and returns NULL.
 */
static __always_inline void *memprof_ring_reserve(struct memprof_ring *ring, u32 size)
{
	u32 offset = ring->head & (ring->size - 1), last = ring->size - size;

	ring->tail = smp_load_acquire(&ring->control->tail);	/* A */
	if (likely(ring->head - ring->tail <= last && offset <= last && !ring->unannounced))
		return ring->data + offset;
	return memprof_ring_reserve_slow(ring, size);
}

/* Fills in the header and publishes the record, which may be smaller than was reserved. */
static __always_inline void memprof_ring_commit(struct memprof_ring *ring, void *record,
						u16 type, u32 size)
{
	struct memprof_record_header *header = record;

	*header = (struct memprof_record_header){ type, size, ring->cpu };
	WRITE_ONCE(ring->head, ring->head + size);
	smp_store_release(&ring->control->head, ring->head);	/* B */
}

/*
 * Whether to wake the reader after a commit: once for each tail. Watching for
 * the commit that crosses the watermark would not do, since the reader may have
 * moved the tail, and gone to sleep, after that commit's reservation read it.
 */
static __always_inline bool memprof_ring_wake_due(struct memprof_ring *ring)
{
	/* Odd, so that it never equals the 0 of a new ring. */
	u32 mark = ring->tail | 1;

	if (likely(ring->head - ring->tail < ring->watermark) || ring->woken_at == mark)
		return false;
	ring->woken_at = mark;
	return true;
}

static inline bool memprof_ring_ready(const struct memprof_ring *ring)
{
	return READ_ONCE(ring->head) - READ_ONCE(ring->control->tail) >= ring->watermark;
}

#endif
