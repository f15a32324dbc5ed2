/* SPDX-License-Identifier: GPL-2.0 */
/* The whole of a report whose rows are samples grouped by a small id. */
#ifndef ANALYSIS_GROUPING_H
#define ANALYSIS_GROUPING_H

#include "analysis/columns.h"
#include "filter/label.h"

struct grouping {
	u32 wants;			/* beyond REPORT_WANTS */
	bool chains;			/* show the call chains of each row */
	u32 (*id)(const struct replay_sample *sample);
	const char *title;		/* of the column "name" */
	char *(*name)(const struct query *query, u32 id);	/* to be freed; NULL if unknown */
	/* Optional: the columns that follow the tally's, and their cells. */
	const struct column *columns;
	void (*describe)(const struct query *query, u32 id, struct table *table);
};

int grouping_build(const struct grouping *grouping, const struct report_request *request,
		   struct document *document);

/* A copy for ->name(), of what may be NULL. */
char *grouping_name(const char *name);

#endif
