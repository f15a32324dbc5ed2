// SPDX-License-Identifier: GPL-2.0
/* memprofctl record */

#include <string.h>

#include "cli/command.h"
#include "record/recorder.h"

static struct record_options chosen = { .path = DEFAULT_TRACE };

static const char *parse_call_graph(const char *text, void *target)
{
	*(bool *)target = true;
	return strcmp(text, "fp") ? "fp, since call chains are found by frame pointer alone" : NULL;
}

static const struct cli_option content_options[] = {
	{ 'g', "callers", NULL, "user call chains, by frame pointer", NULL, &chosen.callers },
	{ 0, "call-graph", "fp", "the same, as perf spells it", parse_call_graph, &chosen.callers },
	{ 0, "no-heap", NULL, "do not track the command's heap blocks", NULL, &chosen.no_heap },
	{ 0, "min-block", "SIZE", "track only heap blocks of this size or more",
	  parse_number, &chosen.min_block },
	{ 0, "no-touches", NULL, "do not record who first touches each page",
	  NULL, &chosen.no_touches },
	{ 0, "raw", NULL, "keep the IBS registers of each sample", NULL, &chosen.raw },
	{}
};

static const struct cli_option options[] = {
	{ 'o', "output", "FILE",
	  "write to FILE (" DEFAULT_TRACE "), or to standard output for -; "
			  "the previous one becomes FILE.old",
	  parse_text, &chosen.path },
	{ 'q', "quiet", NULL, "print only warnings and errors", NULL, &chosen.quiet },
	{ .include = session_target_options, .help = "What to sample, if not the command" },
	{ .include = session_engine_options, .help = "How to sample" },
	{ .include = session_sample_options, .help = "Which samples to keep" },
	{ .include = content_options, .help = "What else to record" },
	{}
};

static int run(int count, char **operands)
{
	return record(&chosen, operands);
}

COMMAND(record) = {
	.name = "record",
	.summary = "sample memory accesses into a trace",
	.description = "Runs COMMAND and samples it and all that it starts. With -p, -t, -a, -C or -G it samples those instead, until COMMAND ends, --duration is over or it is interrupted. It exits with the status of COMMAND.",
	.operands = "[-- COMMAND...]",
	.runs_program = true,
	.options = options,
	.run = run,
};
