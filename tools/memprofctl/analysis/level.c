// SPDX-License-Identifier: GPL-2.0
#include "analysis/grouping.h"

static u32 id_of(const struct replay_sample *sample)
{
	return sample->raw.level < TRACE_NR_LEVELS ? sample->raw.level : TRACE_LEVEL_UNKNOWN;
}

static char *name_of(const struct query *query, u32 id)
{
	return grouping_name(trace_level_name(id));
}

static int build(const struct report_request *request, struct document *document)
{
	static const struct grouping grouping = {
		.id = id_of, .title = "Level", .name = name_of,
	};

	return grouping_build(&grouping, request, document);
}

REPORT(level) = {
	.key = "level",
	.summary = "where the data came from: a cache, DRAM or remote DRAM",
	.build = build,
};
