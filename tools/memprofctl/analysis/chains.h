/* SPDX-License-Identifier: GPL-2.0 */
/* The call chains that lead to each row of a report, the most frequent first. */
#ifndef ANALYSIS_CHAINS_H
#define ANALYSIS_CHAINS_H

#include "analysis/report.h"
#include "util/strtab.h"

struct chain {
	u32 row;
	u32 stack;	/* of one of its samples */
	u64 samples;
};

/* All zeros is empty. */
struct chains {
	DECLARE_VEC(struct chain, list);
	struct hashmap by_stack;	/* with the row, to an index in the list plus one */
	struct hashmap by_callers;	/* the same, for the callers' names and the row */
	struct strtab callers;
};

struct chained_row {
	u32 id;
	const char *name;
	u64 samples;
};

void chains_add(struct chains *chains, struct replay *replay, u32 row,
		const struct replay_sample *sample);
void chains_free(struct chains *chains);

/* After the pass: adds a column to @rows, and returns a new table of the chains for programs. */
struct table *chains_add_columns(struct chains *chains, struct table *rows,
				 struct document *document);
void chains_add_cells(const struct chains *chains, const struct report_request *request,
		      const struct chained_row *row, struct table *rows, struct table *details);

#endif
