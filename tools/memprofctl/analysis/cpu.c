// SPDX-License-Identifier: GPL-2.0
#include "analysis/grouping.h"

static const struct column columns[] = {
	{ "cpu", NULL, COLUMN_DATA_ONLY },
	{ "cpu_node", "Node" },
	{}
};

static u32 id_of(const struct replay_sample *sample)
{
	return sample->raw.cpu < TRACE_MAX_CPUS ? sample->raw.cpu + 1 : 0;
}

static char *name_of(const struct query *query, u32 id)
{
	return id ? xasprintf("%u", id - 1) : NULL;
}

static void describe(const struct query *query, u32 id, struct table *table)
{
	const struct trace_machine *machine = &query->info->machine;
	bool listed = id && id <= machine->nr_cpus && machine->cpu_nodes;

	table_add(table, cell_if(id, cell_count(id - 1)));
	table_add(table, cell_node(listed ? machine->cpu_nodes[id - 1] : TRACE_NO_NODE));
}

static int build(const struct report_request *request, struct document *document)
{
	static const struct grouping grouping = {
		.id = id_of, .title = "CPU", .name = name_of,
		.columns = columns, .describe = describe,
	};

	return grouping_build(&grouping, request, document);
}

REPORT(cpu) = {
	.key = "cpu",
	.summary = "the CPUs that made the accesses",
	.build = build,
};
