// SPDX-License-Identifier: GPL-2.0
#include "analysis/histogram.h"
#include "cli/plural.h"

/* Step N holds the latencies from 2^N to 2^(N+1) - 1. */
static const struct column columns[] = {
	{ "from_cycles", NULL, COLUMN_DATA_ONLY },
	{ "to_cycles", NULL, COLUMN_DATA_ONLY },
	{}
};

static int count_batch(void *context, const struct replay_sample *samples, size_t count)
{
	struct histogram *histogram = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++)
		if (sample->raw.latency)
			tally_add(vec_at(&histogram->steps,
					 31 - __builtin_clz(sample->raw.latency)),
				  sample);
	return 0;
}

static void name(const struct histogram *histogram, u32 step, struct table *rows)
{
	table_add_format(rows, "%llu-%llu", 1ULL << step, (2ULL << step) - 1);
}

static void describe(const struct histogram *histogram, u32 step, struct table *rows)
{
	table_add(rows, cell_count(1ULL << step));
	table_add(rows, cell_count((2ULL << step) - 1));
}

static int build(const struct report_request *request, struct document *document)
{
	struct histogram histogram = { "Latency", columns, name, describe };
	const struct tally *whole = &request->query->totals.tally;
	int status = query_run(request->query, REPORT_WANTS, count_batch, &histogram);

	while (histogram.first < histogram.steps.count &&
	       !histogram.steps.items[histogram.first].samples)
		histogram.first++;
	histogram_finish(&histogram, request, document);
	document_set(document, "without_latency", cell_count(whole->samples - whole->timed));
	if (whole->timed < whole->samples)
		document_add_note(document, "%s in no row.",
				  COUNTED(whole->samples - whole->timed,
					  "sample has no latency, and is",
					  "samples have no latency, and are"));
	return status;
}

REPORT(latency) = {
	.key = "latency",
	.summary = "a histogram of the latencies, in cycles",
	.build = build,
};
