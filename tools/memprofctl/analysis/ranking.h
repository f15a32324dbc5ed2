/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the rows of a report in order, and applies its limit. */
#ifndef ANALYSIS_RANKING_H
#define ANALYSIS_RANKING_H

#include "analysis/columns.h"
#include "util/vec.h"

struct rank {
	u64 weight;
	u64 samples;
	u32 id;
};

/* A zeroed ranking is empty. Free it with vec_free(&ranking.ranks). */
struct ranking {
	DECLARE_VEC(struct rank, ranks);
};

/* Leaves out what has no samples. */
void ranking_add(struct ranking *ranking, u32 id, const struct tally *tally,
		 enum report_order order);
/* Sorts by weight, then samples, then id. Keeps the first @limit; returns how many it dropped. */
size_t ranking_finish(struct ranking *ranking, u64 limit);

#endif
