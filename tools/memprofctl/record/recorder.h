/* SPDX-License-Identifier: GPL-2.0 */
/* Streams a session, and the heap events and symbols that go with it, into a trace. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "heap/heap.h"
#include "session/session.h"
#include "symbols/watch.h"

struct record_options {
	const char *path;
	bool callers;
	bool raw;
	bool no_heap;
	bool no_touches;
	bool quiet;
	uint64_t min_block;
};

struct recorder {
	const struct record_options *options;
	char **command;
	struct session *session;
	struct heap *heap;		/* NULL if blocks are not tracked */
	struct trace_writer *writer;
	struct symbol_watch *watch;

	struct memprof_sum sum;		/* these two are as of the last flush */
	struct trace_totals totals;
	struct trace_writer_stats written;
	struct heap_summary heap_summary;	/* zeros until the heap is closed */
	enum heap_status heap_told;		/* the last that the user has heard of */
};

/* Samples as session_options say, writes the trace, and returns the status to exit with. */
int record(const struct record_options *options, char **command);

#endif
