/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What both importers feed: it takes samples and events in any order, sorts them, finds their
 * symbols and writes the trace. A time of 0 means "from before the recording began".
 */
#ifndef IMPORT_INTAKE_H
#define IMPORT_INTAKE_H

#include "import/import.h"
#include "import/sorter.h"
#include "symbols/watch.h"
#include "util/strtab.h"

/* An event that is not written: from now on its task runs on its CPU. */
#define INTAKE_SWITCH TRACE_NR_EVENT_TYPES

struct intake {
	struct sorter sorter;
	const struct import_request *request;
	struct error *error;
	/* The importer fills these before the first release; the last, before the end. */
	struct trace_machine machine;
	struct symbol_options symbols;
	struct trace_totals totals;
	struct strtab strings;		/* for what must last until the trace is closed */

	struct trace_writer *writer;
	struct symbol_watch *watch;
	bool failed;
	u64 first_time, queued, emitted;
	bool finishing;
	struct trace_event last_allocation;
	DECLARE_VEC(struct trace_note, notes);
	struct hashmap pids, running;	/* by tid and by CPU; each value is the id plus one */
};

void intake_init(struct intake *intake, const struct import_request *request, struct error *error);
/* Both copy what they are given. A sample's missing ids are sought in the events before it. */
void intake_sample(struct intake *intake, const struct trace_sample *sample);
void intake_event(struct intake *intake, const struct trace_event *event);
void intake_build_id(struct intake *intake, u64 time, const char *path, const u8 *id, u32 size);
void intake_note(struct intake *intake, const char *remedy, const char *format, ...) __printf(3, 4);
void intake_progress(struct intake *intake, u64 done, u64 total);

/* Nothing older than @time is to come. Fails if the trace cannot be written. */
int intake_release(struct intake *intake, u64 time);
/* Completes the trace if @status is 0, frees everything, and returns the final status. */
int intake_close(struct intake *intake, int status, struct trace_writer_stats *stats);

#endif
