// SPDX-License-Identifier: GPL-2.0
#include "analysis/places.h"

static int build(const struct report_request *request, struct document *document)
{
	return places_build("Page", sample_page_shift, request, document);
}

REPORT(page) = {
	.key = "page",
	.summary = "pages, each of its real size",
	.build = build,
};
