// SPDX-License-Identifier: GPL-2.0
#include "trace/read_heap.h"

/* In the order of enum trace_streams, which is also the order of events of equal time. */
static const enum chunk_type row_chunks[] = { CHUNK_TASKS, CHUNK_STACKS, CHUNK_TOUCHES };

#define NR_ROW_STREAMS	ARRAY_SIZE(row_chunks)
#define HEAP_STREAM	NR_ROW_STREAMS
#define NR_STREAMS	(NR_ROW_STREAMS + 1)

struct event_rows {
	struct row_cursor cursor;
	struct row row;
	u64 time;			/* of the row before */
};

struct trace_events {
	const struct trace_event *heads[NR_STREAMS];	/* NULL at a stream's end */
	u32 spent;			/* a bit for each stream whose head was handed out */
	struct event_rows rows[NR_ROW_STREAMS];
	struct heap_cursor *heap;
	int heap_left;			/* events of its batch, from the head on */
};

struct trace_events *trace_events_open(struct trace_reader *reader, u32 streams, u64 from,
				       struct error *error)
{
	struct trace_events *events = xcalloc(1, sizeof(*events));

	events->spent = streams & TRACE_ALL_STREAMS;
	for (u32 i = 0; i < NR_ROW_STREAMS; i++)
		events->rows[i].cursor = row_cursor_of(&reader->source, row_chunks[i],
						       &reader->kept);
	if (streams & TRACE_STREAM_HEAP) {
		events->heap = heap_cursor_open(reader, from, error);
		if (!events->heap) {
			free(events);
			return NULL;
		}
	}
	return events;
}

static bool in_range(const struct trace_event *event)
{
	if (event->cpu >= TRACE_MAX_CPUS && event->cpu != TRACE_NO_ID)
		return false;
	return event->type != TRACE_TOUCH || event->touch.node < TRACE_MAX_NODES ||
	       event->touch.node == TRACE_NO_NODE;
}

/* A stream has what its reader asked for and is ready for, whatever else its chunks hold. */
static bool belongs(u32 type, enum chunk_type chunk)
{
	if (chunk == CHUNK_TASKS)
		return type < TRACE_TOUCH;
	return type == (chunk == CHUNK_STACKS ? TRACE_STACK : TRACE_TOUCH);
}

static int advance_rows(struct event_rows *rows, const struct trace_event **head,
			struct error *error)
{
	struct trace_event *event = &rows->row.event;
	const struct chunk_header *header;
	int result;

	*head = NULL;
	do {
		result = row_cursor_next(&rows->cursor, &rows->row, error);
		if (result <= 0)
			return result;
		header = &rows->cursor.chunk->header;
	} while (!belongs(rows->row.type, header->type));

	event->type = rows->row.type;
	event->time += header->first_time;
	if (event->time < max(rows->time, header->first_time) || event->time > header->last_time ||
	    !in_range(event))
		return source_malformed(rows->cursor.source, rows->cursor.chunk, error);
	rows->time = event->time;
	*head = event;
	return 0;
}

static int advance_heap(struct trace_events *events, struct error *error)
{
	if (likely(events->heap_left > 1)) {
		events->heap_left--;
		events->heads[HEAP_STREAM]++;
		return 0;
	}
	events->heap_left = heap_cursor_next(events->heap, &events->heads[HEAP_STREAM], error);
	if (events->heap_left <= 0)
		events->heads[HEAP_STREAM] = NULL;
	return min(events->heap_left, 0);
}

int trace_events_next(struct trace_events *events, const struct trace_event **event,
		      struct error *error)
{
	const struct trace_event *earliest = NULL;

	for (; events->spent; events->spent &= events->spent - 1) {
		u32 i = __builtin_ctz(events->spent);

		if (i == HEAP_STREAM ? advance_heap(events, error) :
				       advance_rows(&events->rows[i], &events->heads[i], error))
			return -1;
	}
	for (u32 i = 0; i < NR_STREAMS; i++) {
		if (events->heads[i] && (!earliest || events->heads[i]->time < earliest->time)) {
			earliest = events->heads[i];
			events->spent = BIT(i);
		}
	}
	*event = earliest;
	return !!earliest;
}

u32 trace_events_run(const struct trace_events *events)
{
	return events->spent == BIT(HEAP_STREAM) ? events->heap_left : 1;
}

void trace_events_close(struct trace_events *events)
{
	if (!events)
		return;
	for (u32 i = 0; i < NR_ROW_STREAMS; i++)
		row_cursor_free(&events->rows[i].cursor);
	heap_cursor_close(events->heap);
	free(events);
}
