/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Watches a recording go by, and adds to its trace the modules, symbols and source lines that it
 * needs, so that the trace reads on any machine.
 *
 *	watch = symbol_watch_new(writer, &options);
 *	for each event and sample, all in one time order:
 *		symbol_watch_event(watch, &event);  trace_write_event(writer, &event);
 *		symbol_watch_sample(watch, &sample);  trace_write_sample(writer, &sample);
 *	symbol_watch_write(watch);		each round, and before each flush
 *	symbol_watch_close(watch);		before the writer is closed
 *
 * Symbol tables and debug information are read by a thread of the watch's own, which never uses
 * the writer. Nothing fails: what cannot be had becomes a note in the trace.
 */
#ifndef SYMBOLS_WATCH_H
#define SYMBOLS_WATCH_H

#include <time.h>

#include "trace/writer.h"

struct symbol_watch;

/* The strings must last as long as the watch. */
struct symbol_options {
	/* The tasks are this machine's, now: /proc, the vDSO and /proc/kallsyms describe them. */
	bool live;
	clockid_t clock;	/* of the events' times, if live */
	const char *kallsyms;	/* if not live: a copy of the recorded kernel's, or NULL */
	const char *folder;	/* if not live: binaries are sought here first; or NULL */
};

struct symbol_watch *symbol_watch_new(struct trace_writer *writer,
				      const struct symbol_options *options);

/* For importers: from now on, a file mapped as @path is refused unless it has this build id. */
void symbol_watch_expect(struct symbol_watch *watch, const char *path, const u8 *build_id,
			 u32 size);

/*
 * Optional, for a recorder that holds events back to sort them: pass each as it leaves its ring,
 * in any order, so that a mapped file is caught while its process and its container still live.
 */
void symbol_watch_preview(struct symbol_watch *watch, const struct trace_event *event);

/* Takes any event, allocations and first touches too. Sets map.module in a TRACE_MAP. */
void symbol_watch_event(struct symbol_watch *watch, struct trace_event *event);
void symbol_watch_sample(struct symbol_watch *watch, const struct trace_sample *sample);

/* Hands new addresses to the thread, and writes what it has found so far. It never waits. */
void symbol_watch_write(struct symbol_watch *watch);
/* Waits for the rest, writes it and frees the watch. */
void symbol_watch_close(struct symbol_watch *watch);

#endif
