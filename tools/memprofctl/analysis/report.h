/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registry of reports: a report is one file that defines itself with REPORT(). It makes passes
 * with query_run() and adds its tables to the document. The command adds the headline, the
 * summary and the notes, from the last pass, and renders the whole.
 *
 *	REPORT(level) = { .key = "level", .summary = "...", .build = build };
 */
#ifndef ANALYSIS_REPORT_H
#define ANALYSIS_REPORT_H

#include "filter/query.h"

/* The key of the report that is made without --by. */
#define DEFAULT_REPORT "summary"

enum report_order {
	ORDER_NATURAL,		/* no --order: the report's own choice */
	ORDER_SAMPLES,
	ORDER_REMOTE,
	ORDER_REMOTE_DRAM,
	ORDER_LATENCY,
};

struct report_request {
	struct query *query;
	u64 limit;		/* rows; U64_MAX for all */
	bool limit_given;
	enum report_order order;
	u64 chains;		/* call chains for each row */
	u64 interval;		/* of --by time, in nanoseconds; 0 to choose one */
	/* The height of a document as text, for a report that must fit a screen. */
	size_t (*count_lines)(const struct document *document);
};

struct report {
	const char *key;
	const char *summary;	/* for --help */
	bool own_headline;	/* it begins in its own way, or calls query_add_headline() itself */
	/* Returns the exit status. Every pass should want at least REPORT_WANTS. */
	int (*build)(const struct report_request *request, struct document *document);
};

/* What a tally and the unattributed share need. */
#define REPORT_WANTS (TRACE_FIELD_LATENCY | TRACE_FIELD_ADDR | REPLAY_MAPPING)

#define REPORT(id)								\
	static const struct report report_##id;					\
	static const struct report *const report_entry_##id			\
		__attribute__((used, section("memprof_reports"))) = &report_##id; \
	static const struct report report_##id

/* NULL if there is none. */
const struct report *report_find(const char *key);
/* NULL for the first index past the end. */
const struct report *report_at(size_t index);
/* Fills an empty @document with the whole of a report. Returns the exit status. */
int report_build(const struct report *report, const struct report_request *request,
		 struct document *document);

#endif
