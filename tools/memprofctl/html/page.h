/* SPDX-License-Identifier: GPL-2.0 */
/* The report as one HTML page that needs nothing else. */
#ifndef HTML_PAGE_H
#define HTML_PAGE_H

#include <stdio.h>

#include "analysis/report.h"

/* @extra, unless NULL, is a report to add to the usual ones. Returns the exit status. */
int html_write_page(FILE *out, const struct report_request *request, const struct report *extra);

#endif
