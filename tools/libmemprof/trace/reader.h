/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a trace's records as they were written. To have them resolved, use replay/replay.h. */
#ifndef TRACE_READER_H
#define TRACE_READER_H

#include "trace/records.h"
#include "util/error.h"

struct trace_reader;
struct trace_samples;
struct trace_events;

/* What is known once the file is open. Like all names, it lasts as long as the reader. */
struct trace_info {
	const char *name;		/* of the file, for messages */
	struct trace_machine machine;
	struct trace_totals totals;
	const struct trace_note *notes;
	u32 nr_notes;
	u64 size;			/* bytes */
	u64 samples, heap_events, touches;
	u64 first_time, last_time;	/* of the samples; 0 if there are none */
	const char *warning;		/* for the user, if the file was cut; else NULL */
};

/* Symbols and call chains are in memory from their first use on. */
struct trace_symbols {
	const struct trace_module *modules;
	const struct trace_symbol *symbols;
	const struct trace_line *lines;
	size_t nr_modules, nr_symbols, nr_lines;
};

/* "-" is standard input. A pipe is first copied to a nameless temporary file. */
struct trace_reader *trace_reader_open(const char *path, struct error *error);
/* @fd stays the caller's. */
struct trace_reader *trace_reader_open_fd(int fd, const char *name, struct error *error);
void trace_reader_close(struct trace_reader *reader);

const struct trace_info *trace_reader_info(const struct trace_reader *reader);
const struct trace_symbols *trace_reader_symbols(struct trace_reader *reader, struct error *error);

/*
 * The fields of a sample that are decoded only on request, and otherwise read as unknown. Always
 * there are time, pid, tid, both nodes, op, level, flags, width, page size and CPU.
 */
enum trace_fields {
	TRACE_FIELD_IP		= BIT(0),
	TRACE_FIELD_ADDR	= BIT(1),
	TRACE_FIELD_LATENCY	= BIT(2),
	TRACE_FIELD_PHYS	= BIT(3),
	TRACE_FIELD_SP		= BIT(4),
	TRACE_FIELD_IBS		= BIT(5),
	TRACE_FIELD_CHAIN	= BIT(6),
	TRACE_ALL_FIELDS	= BIT(7) - 1,
};

/* The samples with @from <= time <= @to, in time order. Chunks outside are not even read. */
struct trace_samples *trace_samples_open(struct trace_reader *reader, u32 fields, u64 from, u64 to,
					 struct error *error);
/*
 * Fills up to @room samples, @stride bytes apart (sizeof(*first) for a plain array). Returns how
 * many, 0 at the end, or -1. Fields that were not requested are left as they are.
 */
int trace_samples_read(struct trace_samples *samples, struct trace_sample *first, size_t stride,
		       u32 room, struct error *error);
void trace_samples_close(struct trace_samples *samples);

enum trace_streams {
	TRACE_STREAM_TASKS	= BIT(0),	/* all events but those below */
	TRACE_STREAM_STACKS	= BIT(1),
	TRACE_STREAM_TOUCHES	= BIT(2),
	TRACE_STREAM_HEAP	= BIT(3),
	TRACE_ALL_STREAMS	= BIT(4) - 1,
};

/*
 * The events of some streams, merged in time order. @from is 0 to get them all. Otherwise, blocks
 * that were allocated and freed before @from, with no fork in between, may be left out.
 */
struct trace_events *trace_events_open(struct trace_reader *reader, u32 streams, u64 from,
				       struct error *error);
/* Returns 1 and points @event at the next, which lasts until the next call; 0 at the end; or -1. */
int trace_events_next(struct trace_events *events, const struct trace_event **event,
		      struct error *error);
/* For looking ahead: the latest event is the first of an array of this many of its stream. */
u32 trace_events_run(const struct trace_events *events);
void trace_events_close(struct trace_events *events);

#endif
