// SPDX-License-Identifier: GPL-2.0
#include "analysis/histogram.h"
#include "cli/message.h"

#define WANTED_ROWS	20
#define MAX_ROWS	200000

struct timeline {
	struct histogram histogram;
	u64 origin;	/* the trace's first sample, as for --time */
	u64 start;	/* of the first step, from the origin */
	u64 interval;
	int decimals;
};

static const struct column columns[] = {
	{ "from_ns", NULL, COLUMN_DATA_ONLY },
	{ "to_ns", NULL, COLUMN_DATA_ONLY },
	{}
};

/* 1, 2 or 5 times a power of ten. */
static u64 round_interval(u64 span)
{
	u64 least = span / WANTED_ROWS + 1, power = 1;

	while (least > 10 * power)
		power *= 10;
	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static int count_batch(void *context, const struct replay_sample *samples, size_t count)
{
	struct timeline *line = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		u64 step = (sample->raw.time - line->origin - line->start) / line->interval;

		tally_add(vec_at(&line->histogram.steps, min_t(u64, step, MAX_ROWS)), sample);
	}
	return 0;
}

static void name(const struct histogram *histogram, u32 step, struct table *rows)
{
	const struct timeline *line = (const struct timeline *)histogram;

	table_add_format(rows, "%.*fs", line->decimals,
			 (line->start + step * line->interval) / 1e9);
}

static void describe(const struct histogram *histogram, u32 step, struct table *rows)
{
	const struct timeline *line = (const struct timeline *)histogram;
	u64 from = line->origin + line->start + step * line->interval;

	table_add(rows, cell_time(from));
	table_add(rows, cell_time(range_end(from, line->interval)));
}

static int build(const struct report_request *request, struct document *document)
{
	struct query *query = request->query;
	u64 from = max(query->from, query->info->first_time);
	u64 span = max(min(query->to, query->info->last_time), from) - from;
	struct timeline line = {
		.histogram = { "From", columns, name, describe },
		.origin = query->info->first_time,
		.interval = request->interval ?: round_interval(span),
		.decimals = 9,
	};
	int status;

	if (span / line.interval >= MAX_ROWS)
		return msg_usage("that --interval would give over %d rows; choose a longer one, or --time",
				 MAX_ROWS);
	line.start = (from - line.origin) / line.interval * line.interval;
	for (u64 rest = line.interval; line.decimals && rest % 10 == 0; rest /= 10)
		line.decimals--;

	status = query_run(query, REPORT_WANTS, count_batch, &line);
	histogram_finish(&line.histogram, request, document);
	document_set(document, "interval_ns", cell_time(line.interval));
	return status;
}

REPORT(time) = {
	.key = "time",
	.summary = "intervals of time, from the first sample",
	.build = build,
};
