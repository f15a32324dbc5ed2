// SPDX-License-Identifier: GPL-2.0
#include "analysis/grouping.h"

static const struct column columns[] = {
	{ "function", "Function" },
	{ "inlined", "Inlined", COLUMN_OPTIONAL },
	{ "file", NULL, COLUMN_DATA_ONLY },
	{ "line", NULL, COLUMN_DATA_ONLY },
	{}
};

static u32 id_of(const struct replay_sample *sample)
{
	return sample->line;
}

/* Code without line information goes by the name of its function. */
static char *name_of(const struct query *query, u32 id)
{
	const struct replay_line *line = replay_line(query->replay, id);

	return source_label(line->file, line->line) ?:
	       grouping_name(replay_function(query->replay, line->function)->name);
}

static void describe(const struct query *query, u32 id, struct table *table)
{
	const struct replay_line *line = replay_line(query->replay, id);

	table_add(table, cell_text(replay_function(query->replay, line->function)->name));
	table_add(table, cell_text(line->inlined));
	table_add(table, cell_text(line->file));
	table_add(table, cell_if(line->line, cell_count(line->line)));
}

static int build(const struct report_request *request, struct document *document)
{
	static const struct grouping grouping = {
		.wants = REPLAY_FUNCTION, .chains = true, .id = id_of,
		.title = "Line", .name = name_of, .columns = columns, .describe = describe,
	};

	return grouping_build(&grouping, request, document);
}

REPORT(line) = {
	.key = "line",
	.summary = "the source lines that made the accesses",
	.build = build,
};
