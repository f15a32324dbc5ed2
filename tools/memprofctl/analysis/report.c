// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "analysis/report.h"

/* The linker defines these around the entries that REPORT() makes. */
extern const struct report *const __start_memprof_reports[] __attribute__((weak));
extern const struct report *const __stop_memprof_reports[] __attribute__((weak));

const struct report *report_at(size_t index)
{
	const struct report *const *entry = __start_memprof_reports + index;

	return entry != __stop_memprof_reports ? *entry : NULL;
}

const struct report *report_find(const char *key)
{
	size_t i = 0;

	while (report_at(i) && strcasecmp(report_at(i)->key, key))
		i++;
	return report_at(i);
}

int report_build(const struct report *report, const struct report_request *request,
		 struct document *document)
{
	int status = report->build(request, document);
	const struct table *rows = document_find_table(document, MAIN_TABLE);
	struct document head = {};

	if (status)
		return status;
	if (!report->own_headline) {
		query_add_headline(request->query, &head);
		document_prepend(document, &head);
	}
	query_describe(request->query, document);
	document_set(document, "by", cell_text(report->key));
	document_set(document, "rows_left_out", cell_count(rows ? rows->rows_left_out : 0));
	return 0;
}
