// SPDX-License-Identifier: GPL-2.0
#include "analysis/grouping.h"

static const struct column columns[] = {
	{ "tid", "TID" },
	{ "pid", "PID", COLUMN_OPTIONAL },
	{}
};

static u32 id_of(const struct replay_sample *sample)
{
	return sample->thread;
}

static char *name_of(const struct query *query, u32 id)
{
	return grouping_name(replay_thread(query->replay, id)->comm);
}

static void describe(const struct query *query, u32 id, struct table *table)
{
	const struct replay_thread *thread = replay_thread(query->replay, id);

	table_add(table, cell_if(id, cell_trace_id(thread->tid)));
	table_add(table, cell_if(id, cell_trace_id(thread->pid)));
}

static int build(const struct report_request *request, struct document *document)
{
	static const struct grouping grouping = {
		.id = id_of, .title = "Thread", .name = name_of,
		.columns = columns, .describe = describe,
	};

	return grouping_build(&grouping, request, document);
}

REPORT(thread) = {
	.key = "thread",
	.summary = "threads; a reused id is another thread",
	.build = build,
};
