// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "cli/plural.h"
#include "export/export.h"

static int format = -1;
static const char *path;

static int run(int count, char **operands)
{
	static int (*const exporters[])(struct query *query, const char *path) = {
		export_memprof, export_pprof, export_sqlite,
	};
	struct document about = {};
	struct query query;
	int status;

	if (format < 0 || !path)
		return msg_usage("give both --format memprof|pprof|sqlite and -o DEST");
	if (query_open(&query, NULL))
		return EXIT_FAILURE;
	status = exporters[format](&query, path);
	if (!status) {
		query_describe(&query, &about);
		for (size_t i = 0; i < about.note_count; i++)
			msg_note("%s", about.notes[i]);
		msg_note("wrote %s to %s",
			 COUNTED(query.totals.tally.samples, "sample", "samples"), path);
	}
	document_free(&about);
	query_close(&query);
	return status;
}

static const struct cli_option options[] = {
	{ .include = query_options },
	{ 0, "format", "memprof|pprof|sqlite", "what to write", NULL, &format },
	{ 'o', "output", "DEST", "the file to write; for memprof, a folder", parse_text, &path },
	{}
};

COMMAND(export) = {
	.name = "export",
	.summary = "write a trace for pprof, SQLite or MemProf",
	.options = options,
	.run = run,
};
