/* SPDX-License-Identifier: GPL-2.0 */
/* Reads allocations and frees, leaving out those that cancel each other before a given time. */
#ifndef TRACE_READ_HEAP_H
#define TRACE_READ_HEAP_H

#include "trace/resident.h"

struct heap_cursor;

/* @from is as for trace_events_open(). */
struct heap_cursor *heap_cursor_open(struct trace_reader *reader, u64 from, struct error *error);
/* Points @events at a batch, and returns its size; 0 at the end; or -1. */
int heap_cursor_next(struct heap_cursor *cursor, const struct trace_event **events,
		     struct error *error);
void heap_cursor_close(struct heap_cursor *cursor);

#endif
