// SPDX-License-Identifier: GPL-2.0
/* memprofctl report: chooses a report, builds it and renders it. */
#include "analysis/report.h"
#include "cli/command.h"
#include "html/page.h"
#include "render/render.h"

#define DEFAULT_LIMIT	20
#define DEFAULT_CHAINS	3
/* After those of FORMAT_CHOICES. It is a page of several reports, not a rendering of one. */
#define FORMAT_HTML	(FORMAT_JSON + 1)

static struct {
	const struct report *report;
	int format;
	int order;
	const char *output;
	uint64_t limit, chains, interval;
	bool limit_given, order_given;
} settings = { .limit = DEFAULT_LIMIT, .chains = DEFAULT_CHAINS };

static const char *parse_key(const char *text, void *target)
{
	static char keys[512];
	size_t used = 0;

	*(const struct report **)target = report_find(text);
	if (report_find(text))
		return NULL;
	for (size_t i = 0; report_at(i) && used < sizeof(keys); i++)
		used += snprintf(keys + used, sizeof(keys) - used, "%s%s", i ? ", " : "one of ",
				 report_at(i)->key);
	return keys;
}

static int write_document(const struct report_request *request, FILE *out)
{
	const struct report *report = settings.report ?: report_find(DEFAULT_REPORT);
	struct document document = {};
	int status = report_build(report, request, &document);

	if (!status)
		render_document(out, settings.format, &document);
	document_free(&document);
	return status;
}

static int write_report(struct query *query)
{
	const struct report_request request = {
		.query = query,
		.limit = settings.limit ?: U64_MAX,
		.limit_given = settings.limit_given,
		.order = settings.order_given ? ORDER_SAMPLES + settings.order : ORDER_NATURAL,
		.chains = settings.chains,
		.interval = settings.interval,
		.count_lines = render_count_lines,
	};
	struct output output;
	int status;

	if (query_open_output(query, &output, settings.output))
		return EXIT_FAILURE;
	if (settings.format == FORMAT_HTML)
		status = html_write_page(output.stream, &request, settings.report);
	else
		status = write_document(&request, output.stream);
	if (!status)
		return output_close(&output);
	output_discard(&output);
	return status;
}

static int run(int count, char **operands)
{
	struct query query;
	int status;

	if (query_open(&query, NULL))
		return EXIT_FAILURE;
	status = write_report(&query);
	query_close(&query);
	return status;
}

static void list_keys(FILE *out)
{
	fputs("\nKEY is one of:\n", out);
	for (size_t i = 0; report_at(i); i++)
		help_print_entry(out, report_at(i)->key, report_at(i)->summary);
}

static const struct cli_option options[] = {
	{ .include = query_options },
	{ 0, "by", "KEY", "what a row stands for; the keys are listed below",
	  parse_key, &settings.report },
	{ 0, "limit", "N", "show N rows, or all if N is 0 (default: 20)",
	  parse_number, &settings.limit, .given = &settings.limit_given },
	{ 0, "order", "samples|remote|remote-dram|latency", "what puts a row first",
	  NULL, &settings.order, .given = &settings.order_given },
	{ 0, "chains", "N", "call chains under each function, line, object or site (default: 3)",
	  parse_number, &settings.chains },
	{ 0, "interval", "TIME", "the length of a row of --by time",
	  parse_duration, &settings.interval },
	{ 0, "format", FORMAT_CHOICES "|html", "how to write the report (default: text)",
	  NULL, &settings.format },
	{ 'o', "output", "FILE", "write to FILE instead of standard output",
	  parse_text, &settings.output },
	{}
};

COMMAND(report) = {
	.name = "report",
	.summary = "say which data is reached remotely, by whom, and what to change",
	.description = "Say which data is reached remotely, by whom, and what to change. Without --by, give the findings on one screen; with it, a table.",
	.options = options,
	.more_help = list_keys,
	.run = run,
};
