// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "analysis/grouping.h"

static const struct column columns[] = {
	{ "module", NULL, COLUMN_DATA_ONLY },
	{ "module_name", "Module", COLUMN_TEXT_ONLY | COLUMN_OPTIONAL },
	{}
};

static u32 id_of(const struct replay_sample *sample)
{
	return sample->function;
}

static char *name_of(const struct query *query, u32 id)
{
	return grouping_name(replay_function(query->replay, id)->name);
}

static void describe(const struct query *query, u32 id, struct table *table)
{
	const char *module = replay_function(query->replay, id)->module;

	table_add(table, cell_text(module));
	table_add(table, cell_text(module ? basename(module) : NULL));
}

static int build(const struct report_request *request, struct document *document)
{
	static const struct grouping grouping = {
		.wants = REPLAY_FUNCTION, .chains = true, .id = id_of,
		.title = "Function", .name = name_of, .columns = columns, .describe = describe,
	};

	return grouping_build(&grouping, request, document);
}

REPORT(function) = {
	.key = "function",
	.summary = "the code that made the accesses, and its callers",
	.build = build,
};
