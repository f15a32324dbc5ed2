/* SPDX-License-Identifier: GPL-2.0 */
/* The call chains that allocated the blocks of a row, in words, the most sampled first. */
#ifndef ANALYSIS_ORIGINS_H
#define ANALYSIS_ORIGINS_H

#include "analysis/report.h"
#include "util/hashmap.h"
#include "util/vec.h"

struct origin_share {
	u32 origin;
	u64 samples;
};

/* Of one row. All zeros is empty. */
struct origins {
	DECLARE_VEC(struct origin_share, shares);
	struct hashmap places;		/* by origin: the index plus 1 */
	u64 samples;
};

void origins_add(struct origins *origins, const struct replay_object *object, u64 samples);

void origins_add_column(struct table *table);
/* Leaves @origins empty. */
void origins_add_cell(struct origins *origins, const struct report_request *request,
		      struct table *table);

#endif
