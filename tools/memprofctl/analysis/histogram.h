/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of a report that are the steps of a scale: in its order, and with the empty ones. */
#ifndef ANALYSIS_HISTOGRAM_H
#define ANALYSIS_HISTOGRAM_H

#include "analysis/columns.h"
#include "util/vec.h"

struct histogram {
	const char *title;		/* of the column "name" */
	const struct column *columns;	/* those that follow the tally's */
	/* Adds the name of a step, and the cells of those columns. */
	void (*name)(const struct histogram *histogram, u32 step, struct table *rows);
	void (*describe)(const struct histogram *histogram, u32 step, struct table *rows);
	DECLARE_VEC(struct tally, steps);
	u32 first;			/* the first step that is shown */
};

/* Frees the steps. Only an explicit --order or --limit sorts or cuts them. */
void histogram_finish(struct histogram *histogram, const struct report_request *request,
		      struct document *document);

#endif
