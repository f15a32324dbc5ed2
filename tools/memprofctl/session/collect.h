/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Empties the rings into the queues of a merge. On a large machine each node's samples and first
 * touches are fetched by a thread on that node, all at once.
 */
#ifndef SESSION_COLLECT_H
#define SESSION_COLLECT_H

#include <semaphore.h>

#include "session/merge.h"
#include "session/session.h"

struct reader;

struct collector {
	struct memprof_ring_set *rings;
	unsigned int nr_cpus;
	struct merge merge;
	void (*preview)(const struct memprof_record *record, void *context);
	void *context;

	struct reader **reader_of;	/* by CPU; NULL where the caller's thread reads */
	DECLARE_VEC(struct reader *, readers);
	sem_t done;
	bool closing;
};

/* The caller sets rings, nr_cpus, preview and context, and zeroes the rest. */
void collector_init(struct collector *collector);
void collector_free(struct collector *collector);

void collect(struct collector *collector);
/* For long work before the first round: collects, unless too much is waiting already. */
void collect_meanwhile(struct collector *collector);
/* Queues a record that no ring held. Of equal times, these come first. */
void collect_made_up(struct collector *collector, const struct memprof_record *record);

/* The kind of ring that feeds a queue of the merge. */
enum memprof_ring_kind collector_kind(const struct collector *collector, size_t queue);

#endif
