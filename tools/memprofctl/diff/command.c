// SPDX-License-Identifier: GPL-2.0
/* memprofctl diff: what changed between two runs, site by site. */
#include <math.h>

#include "cli/command.h"
#include "cli/plural.h"
#include "diff/compare.h"
#include "filter/label.h"
#include "render/render.h"
#include "table/spelling.h"
#include "verdict/describe.h"

static struct {
	int format;
	const char *output;
	uint64_t limit;
	double threshold;
	bool gated, limit_given;
} settings = { .limit = 20 };

static const struct column columns[] = {
	{ "name", "Site" },
	{ "kind", NULL, COLUMN_DATA_ONLY },
	{ "site", NULL, COLUMN_DATA_ONLY },
	{ "file", NULL, COLUMN_DATA_ONLY },
	{ "line", NULL, COLUMN_DATA_ONLY },
	{ "change", "Change" },
	{ "regressed", NULL, COLUMN_DATA_ONLY },
	{ "remote_percent_before", "Before" },
	{ "remote_percent_after", "After" },
	{ "points", "Points", COLUMN_TEXT_ONLY | COLUMN_OPTIONAL },
	{ "remote_percent_change", NULL, COLUMN_DATA_ONLY },
	{ "remote_percent_change_low", NULL, COLUMN_DATA_ONLY },
	{ "remote_percent_change_high", NULL, COLUMN_DATA_ONLY },
	{ "predicted_remote_percent", "Predicted", COLUMN_OPTIONAL },
	{ "source", "Source", COLUMN_TEXT_ONLY | COLUMN_OPTIONAL },
	{ "patterns", "Pattern", COLUMN_TEXT_ONLY | COLUMN_BELOW },
	{ "pattern_before", NULL, COLUMN_DATA_ONLY },
	{ "samples_before", NULL, COLUMN_DATA_ONLY },
	{ "remote_before", NULL, COLUMN_DATA_ONLY },
	{ "remote_traffic_before", NULL, COLUMN_DATA_ONLY },
	{ "mean_latency_before", NULL, COLUMN_DATA_ONLY },
	{ "busiest_node_percent_before", NULL, COLUMN_DATA_ONLY },
	{ "pattern_after", NULL, COLUMN_DATA_ONLY },
	{ "samples_after", NULL, COLUMN_DATA_ONLY },
	{ "remote_after", NULL, COLUMN_DATA_ONLY },
	{ "remote_traffic_after", NULL, COLUMN_DATA_ONLY },
	{ "mean_latency_after", NULL, COLUMN_DATA_ONLY },
	{ "busiest_node_percent_after", NULL, COLUMN_DATA_ONLY },
	{}
};

static struct cell remote_percent(const struct side *side)
{
	return cell_percent(side->tally.remote, side->tally.local + side->tally.remote);
}

static char *describe_points(struct share change)
{
	return isnan(change.value) ? NULL : xasprintf("%+.1f (%+.1f to %+.1f)", 100 * change.value,
						      100 * change.low, 100 * change.high);
}

static void add_side(struct table *table, const struct side *side)
{
	table_add(table, cell_text(pattern_name(side->pattern)));
	table_add(table, cell_count(side->tally.samples));
	table_add(table, cell_count(side->tally.remote));
	table_add(table, cell_count(side->crossings));
	table_add(table, cell_mean(side->tally.latency, side->tally.timed));
	table_add(table, cell_if(side->busiest, cell_share(side->busiest)));
}

static void add_row(struct table *table, const struct pair *pair, const struct pair *whole)
{
	enum pattern before = pair->before.pattern, after = pair->after.pattern;
	const struct replay_site *site = pair_site(pair);

	table_add(table, cell_text(site->name ?: UNKNOWN_NAME));
	table_add(table, cell_text(replay_kind_name(site->kind)));
	table_add(table, cell_text(site->function));
	table_add(table, cell_text(site->file));
	table_add(table, cell_nonzero(site->line));
	table_add(table, cell_text(change_name(pair->change)));
	table_add(table, cell_if(settings.gated,
				 cell_bool(pair_regressed(pair, whole, settings.threshold))));
	table_add(table, remote_percent(&pair->before));
	table_add(table, remote_percent(&pair->after));
	table_add_phrase(table, describe_points(pair->remote));
	table_add(table, cell_real(100 * pair->remote.value));
	table_add(table, cell_real(100 * pair->remote.low));
	table_add(table, cell_real(100 * pair->remote.high));
	table_add(table, pair->before.predicted);
	table_add_phrase(table, source_label(site->file, site->line));
	if (before != after && (pattern_is_fault(before) || pattern_is_fault(after)))
		table_add_format(table, "%s -> %s", pattern_name(before) ?: "none",
				 pattern_name(after) ?: "none");
	else if (pair_was_rebalanced(pair))
		table_add_format(table, "the busiest node serves %.0f%% -> %.0f%%",
				 100 * pair->before.busiest, 100 * pair->after.busiest);
	else
		table_add(table, cell_unknown());
	add_side(table, &pair->before);
	add_side(table, &pair->after);
}

static void add_run(struct document *document, const char *title, const struct run *run)
{
	const struct query_totals *totals = &run->query.totals;
	char *remote = describe_share(share_of(run->whole.remote, run->whole.counted));

	document_add_paragraph(document, STYLE_PLAIN, "%s %s", title, run->query.info->name);
	document_add_paragraph(document, STYLE_PLAIN,
			       "  remote traffic %s, remote pages %s, unattributed %s", remote,
			       READABLE(remote_percent(&run->whole)),
			       PERCENT(totals->unattributed, totals->accesses));
	if (run->warning)
		document_add_note(document, "Warning: %s: %s.", run->query.info->name,
				  run->warning);
	else if (run->query.info->totals.lost)
		document_add_note(document, "%s: %s lost, so its shares may be skewed.",
				  run->query.info->name,
				  COUNTED(run->query.info->totals.lost, "sample was",
					  "samples were"));
	free(remote);
}

static bool same_text(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

/* In how the two were recorded; NULL if there is none that matters. */
static const char *first_difference(const struct trace_machine *a, const struct trace_machine *b)
{
	u32 flags = a->flags ^ b->flags;

	if (!same_text(a->engine, b->engine))
		return "their engine";
	if (a->nr_nodes != b->nr_nodes)
		return "their nodes";
	if (!same_text(a->keep, b->keep))
		return "--keep";
	if ((flags & TRACE_L3_MISS_ONLY) || a->min_latency != b->min_latency)
		return "the processor's filters";
	if (flags & TRACE_PERIOD_CYCLES)
		return "what their period counts";
	if (flags & TRACE_NO_KERNEL)
		return "whether the kernel was sampled";
	return flags & (TRACE_GLOBAL | TRACE_SOME_CPUS | TRACE_ONE_CGROUP) ? "-a, -C or -G" : NULL;
}

static void add_head(struct document *document, const struct pair *whole, const struct run *before,
		     const struct run *after)
{
	const struct trace_machine *a = &before->query.info->machine;
	const struct trace_machine *b = &after->query.info->machine;
	char *points = describe_points(whole->remote);

	add_run(document, "Before:", before);
	add_run(document, "After:", after);
	document_add_paragraph(document, whole->change == CHANGE_WORSE ? STYLE_BAD :
			       whole->change == CHANGE_BETTER ? STYLE_GOOD : STYLE_BOLD,
			       "The run's remote traffic: %s, %s points",
			       change_name(whole->change), points ?: "unknown");
	free(points);
	if (before->picked || after->picked)
		document_add_note(document, "The filters pick among objects' accesses, so false sharing and interleaving may go unseen.");
	if (first_difference(a, b))
		document_add_note(document, "Warning: the runs differ in %s, which changes the shares by itself.",
				  first_difference(a, b));
	if ((a->flags | b->flags) & TRACE_EMULATED)
		document_add_note(document, "The machine was emulated: latencies are a model's.");

	document_set(document, "trace_before", cell_text(before->query.info->name));
	document_set(document, "trace_after", cell_text(after->query.info->name));
	document_set(document, "change", cell_text(change_name(whole->change)));
	document_set(document, "samples_before", cell_count(whole->before.tally.samples));
	document_set(document, "samples_after", cell_count(whole->after.tally.samples));
	document_set(document, "remote_percent_before", remote_percent(&whole->before));
	document_set(document, "remote_percent_after", remote_percent(&whole->after));
	document_set(document, "remote_traffic_percent_before",
		     cell_percent(whole->before.remote, whole->before.counted));
	document_set(document, "remote_traffic_percent_after",
		     cell_percent(whole->after.remote, whole->after.counted));
	document_set(document, "remote_traffic_percent_change",
		     cell_real(100 * whole->remote.value));
	document_set(document, "remote_traffic_percent_change_low",
		     cell_real(100 * whole->remote.low));
	document_set(document, "remote_traffic_percent_change_high",
		     cell_real(100 * whole->remote.high));
}

static void add_sites(struct document *document, const struct comparison *comparison)
{
	struct table *table = document_add_table(document, MAIN_TABLE,
						 "Remote pages by allocation site");
	bool brief = settings.format == FORMAT_TEXT && !settings.limit_given;
	size_t unjudged = 0;

	table_add_columns(table, columns);
	vec_for_each(pair, &comparison->sites) {
		if (brief && pair->change == CHANGE_UNKNOWN)
			unjudged++;
		else if (table->row_count < (settings.limit ?: U64_MAX))
			add_row(table, pair, &comparison->whole);
		else
			table->rows_left_out++;
	}
	document_set(document, "rows_left_out", cell_count(table->rows_left_out));
	if (unjudged)
		document_add_paragraph(document, STYLE_DIM, "Sites with too few samples to compare: %zu; --limit 0 shows them.",
				       unjudged);
}

/* Why the job fails, for the caller to free; or NULL. */
static char *find_failure(const struct comparison *comparison)
{
	const struct pair *whole = &comparison->whole;

	if (whole->change <= CHANGE_UNKNOWN || whole->change >= CHANGE_NEW)
		return xstrdup("too few samples, or too many lost, to apply a threshold");
	vec_for_each(pair, &comparison->sites) {
		const char *name = pair_site(pair)->name ?: UNKNOWN_NAME;

		if (!pair_regressed(pair, whole, settings.threshold))
			continue;
		if (100 * pair->remote.low <= settings.threshold)
			return xasprintf("%s has gained false sharing", name);
		return xasprintf("the remote share of %s rose by %.1f points; the limit is %g",
				 name, 100 * pair->remote.value, settings.threshold);
	}
	if (pair_regressed(whole, whole, settings.threshold))
		return xasprintf("the run's remote traffic rose by %.1f points; the limit is %g",
				 100 * whole->remote.value, settings.threshold);
	return NULL;
}

static int write_comparison(struct run *before, struct run *after, struct output *output)
{
	struct document document = {};
	struct comparison comparison;
	char *failure;
	int status;

	compare_runs(&comparison, before, after);
	failure = settings.gated ? find_failure(&comparison) : NULL;
	add_head(&document, &comparison.whole, before, after);
	add_sites(&document, &comparison);
	document_set(&document, "failed", cell_if(settings.gated, cell_bool(failure)));

	render_document(output->stream, settings.format, &document);
	status = output_close(output);
	if (failure)
		status = msg_error("%s", failure);
	free(failure);
	document_free(&document);
	vec_free(&comparison.sites);
	return status;
}

static int open_output(struct output *output, const struct run *before, const struct run *after)
{
	/* Each query refuses its own trace as the output. */
	if (query_open_output(&before->query, output, settings.output))
		return EXIT_FAILURE;
	output_discard(output);
	return query_open_output(&after->query, output, settings.output);
}

static int run(int count, char **operands)
{
	struct run before, after;
	struct output output;
	int status;

	if (run_load(&before, count ? operands[0] : DEFAULT_TRACE ".old"))
		return EXIT_FAILURE;
	status = run_load(&after, count > 1 ? operands[1] : DEFAULT_TRACE);
	if (!status) {
		status = open_output(&output, &before, &after) ?:
			 write_comparison(&before, &after, &output);
		run_free(&after);
	}
	run_free(&before);
	return status;
}

static const struct cli_option options[] = {
	{ 0, "threshold", "POINTS", "exit 1 if a remote share surely rose by more than POINTS",
	  parse_percent, &settings.threshold, .given = &settings.gated },
	{ 0, "limit", "N", "show N sites, or all if N is 0 (default: 20)",
	  parse_number, &settings.limit, .given = &settings.limit_given },
	{ 0, "format", FORMAT_CHOICES, "how to write the result (default: text)",
	  NULL, &settings.format },
	{ 'o', "output", "FILE", "write to FILE instead of standard output",
	  parse_text, &settings.output },
	{ .include = filter_options },
	{}
};

COMMAND(diff) = {
	.name = "diff",
	.summary = "compare two runs by allocation site",
	.description = "Compare the remote share of two runs, as a whole and by allocation site, and tell change from noise. BEFORE is "
		       DEFAULT_TRACE ".old and AFTER is " DEFAULT_TRACE " by default.",
	.operands = "[BEFORE [AFTER]]",
	.max_operands = 2,
	.options = options,
	.run = run,
};
