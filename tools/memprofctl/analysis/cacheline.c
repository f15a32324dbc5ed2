// SPDX-License-Identifier: GPL-2.0
#include "analysis/places.h"

static unsigned int line_shift(const struct trace_sample *raw)
{
	return 6;
}

static int build(const struct report_request *request, struct document *document)
{
	return places_build("Cache line", line_shift, request, document);
}

REPORT(cacheline) = {
	.key = "cacheline",
	.summary = "cache lines of 64 bytes",
	.build = build,
};
