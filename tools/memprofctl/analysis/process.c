// SPDX-License-Identifier: GPL-2.0
#include "analysis/grouping.h"

static const struct column columns[] = {
	{ "pid", "PID" },
	{ "program", "Program", COLUMN_OPTIONAL },
	{}
};

static u32 id_of(const struct replay_sample *sample)
{
	return sample->process;
}

static char *name_of(const struct query *query, u32 id)
{
	return grouping_name(replay_process(query->replay, id)->comm);
}

static void describe(const struct query *query, u32 id, struct table *table)
{
	const struct replay_process *process = replay_process(query->replay, id);

	table_add(table, cell_if(id, cell_trace_id(process->pid)));
	table_add(table, cell_text(process->path));
}

static int build(const struct report_request *request, struct document *document)
{
	static const struct grouping grouping = {
		.id = id_of, .title = "Process", .name = name_of,
		.columns = columns, .describe = describe,
	};

	return grouping_build(&grouping, request, document);
}

REPORT(process) = {
	.key = "process",
	.summary = "processes; a reused id is another process",
	.build = build,
};
