/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Merges the arena's blocks in time order and gives them back. The program can write anything
 * there at any moment, so each value is copied out once and then checked.
 */
#ifndef HEAP_DRAIN_H
#define HEAP_DRAIN_H

#include "heap/heap.h"
#include "tracker/arena.h"

struct heap_drain;

struct heap_drain *heap_drain_new(struct arena *arena);
void heap_drain_free(struct heap_drain *drain);

/* As heap_next(). */
bool heap_drain_next(struct heap_drain *drain, uint64_t until, struct heap_event *event);

/* Events that the trackers could not write, and those that made no sense. */
uint64_t heap_drain_lost(struct heap_drain *drain);

#endif
