// SPDX-License-Identifier: GPL-2.0
#include "analysis/verdict_rows.h"

static int build(const struct report_request *request, struct document *document)
{
	struct table *rows = document_add_table(document, MAIN_TABLE, "");
	struct study study;

	if (study_run(&study, request->query, STUDY_SITES))
		return EXIT_FAILURE;
	study_add_sites(&study, request, rows);
	study_describe_rows(&study, rows, document);
	study_free(&study);
	return 0;
}

REPORT(site) = {
	.key = "site",
	.summary = "the call that allocated the data, with its pattern and advice",
	.build = build,
};
