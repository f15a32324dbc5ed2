/* SPDX-License-Identifier: GPL-2.0 */
/* Findings as rows of a table. */
#ifndef ANALYSIS_VERDICT_ROWS_H
#define ANALYSIS_VERDICT_ROWS_H

#include "analysis/report.h"
#include "verdict/finding.h"

void finding_add_columns(struct table *table);
/* The counts are those of @all, and the verdict is that of @main, which may be the same. */
void finding_add_row(struct table *table, const char *name, const struct finding *all,
		     const struct finding *main);

/* The tables of --by object and --by site; the latter needs STUDY_SITES. */
void study_add_objects(const struct study *study, const struct report_request *request,
		       struct table *table);
void study_add_sites(const struct study *study, const struct report_request *request,
		     struct table *table);
/* Adds the notes and the summary that go with either table. */
void study_describe_rows(const struct study *study, const struct table *table,
			 struct document *document);

#endif
