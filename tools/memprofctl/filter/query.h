/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The trace that a command reads, as seen through the filters on its command line.
 *
 *	options:	{ .include = query_options },
 *	run:		if (query_open(&query, NULL))
 *				return EXIT_FAILURE;
 *			status = query_run(&query, REPLAY_OBJECT, consume, &state);
 *			query_describe(&query, &document);
 *			query_close(&query);
 *
 * Functions that return a status print their own error and return EXIT_FAILURE, or 0.
 */
#ifndef FILTER_QUERY_H
#define FILTER_QUERY_H

#include "cli/option.h"
#include "cli/output.h"
#include "filter/tally.h"
#include "table/document.h"

/* -i and the filters. */
extern const struct cli_option query_options[];
/* The filters alone, for a command that names its traces in another way. */
extern const struct cli_option filter_options[];

/* Of the samples that passed the filters, in the latest pass. */
struct query_totals {
	struct tally tally;
	u64 seen;		/* in the time window, whether they passed or not */
	bool seen_store;	/* among those, a plain one; only if the pass wants objects */
	u64 accesses;		/* those not known to be neither load nor store */
	u64 addressed;		/* accesses with an address */
	u64 unattributed;	/* accesses in no object and no mapping */
	u64 first_time, last_time;
};

struct query {
	struct trace_reader *reader;
	struct replay *replay;
	const struct trace_info *info;
	u64 from, to;		/* the time window, with both ends */
	bool filtered;		/* by anything, time included */
	bool quiet;		/* set it to show no progress, while rows go to the terminal */
	struct drops *drops;	/* set it to have a pass count them there */
	u32 wants;		/* of the latest pass, with those of the filters */
	struct query_totals totals;

	struct filter *filter;
	struct sharing *sharing;
	char *label;
};

/* A @path of NULL is the one that -i gave. Warns if the file was cut. Several may be open. */
int query_open(struct query *query, const char *path);
void query_close(struct query *query);
/* As output_open(), but refuses to replace the trace that is being read. */
int query_open_output(const struct query *query, struct output *output, const char *path);

/*
 * One pass over the samples that pass the filters, in batches and in time order, with progress on
 * a terminal. @wants is as for replay_start(). If @consume returns a status other than 0, the pass
 * ends with it. Passes with the same REPLAY_* wants give things the same ids.
 */
int query_run(struct query *query, u32 wants,
	      int (*consume)(void *context, const struct replay_sample *samples, size_t count),
	      void *context);

/*
 * After a pass: fills in the summary, and adds notes on what was lost, throttled, emulated or
 * never recorded. The unattributed share needs a pass that wanted mappings or objects.
 */
void query_describe(const struct query *query, struct document *document);
/* After a pass: adds the few lines with which every text report begins. */
void query_add_headline(const struct query *query, struct document *document);

#endif
