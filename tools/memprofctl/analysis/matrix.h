/* SPDX-License-Identifier: GPL-2.0 */
/* The node matrix as tables. */
#ifndef ANALYSIS_MATRIX_H
#define ANALYSIS_MATRIX_H

#include "filter/node_matrix.h"
#include "table/document.h"

enum matrix_measure {
	MATRIX_PAGES,	/* every sample */
	MATRIX_DRAM,	/* those that DRAM served */
};

static inline u64 matrix_count(const struct tally *tally, enum matrix_measure measure)
{
	return measure == MATRIX_PAGES ? tally->samples : tally->local_dram + tally->remote_dram;
}

/* Adds a titled grid for people to read. */
void matrix_add_grid(const struct node_matrix *matrix, const struct trace_machine *machine,
		     enum matrix_measure measure, struct document *document);
/* Fills an empty table for programs: a row for each pair of nodes that has samples. */
void matrix_add_pairs(const struct node_matrix *matrix, const struct trace_machine *machine,
		      const struct tally *whole, struct table *table);

#endif
