/* SPDX-License-Identifier: GPL-2.0 */
/* The whole of a report whose rows are aligned pieces of memory: pages or cache lines. */
#ifndef ANALYSIS_PLACES_H
#define ANALYSIS_PLACES_H

#include "analysis/report.h"

/* @shift gives the size of the piece that a sample is in. */
int places_build(const char *title, unsigned int (*shift)(const struct trace_sample *raw),
		 const struct report_request *request, struct document *document);

#endif
