/* SPDX-License-Identifier: GPL-2.0 */
/* The columns that the rows of all reports have in common. */
#ifndef ANALYSIS_COLUMNS_H
#define ANALYSIS_COLUMNS_H

#include "analysis/report.h"

/*
 * The counts of a tally, from "samples" to "remote_cache". A row's "name" and the rest are the
 * report's to add, before or after.
 */
void tally_add_columns(struct table *table);
/* @whole is the tally of all rows: query->totals.tally. */
void tally_add_cells(struct table *table, const struct tally *tally, const struct tally *whole);

/* What rows are sorted by, largest first. The natural order is by samples. */
u64 tally_weight(const struct tally *tally, enum report_order order);

#endif
