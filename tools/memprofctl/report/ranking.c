// SPDX-License-Identifier: GPL-2.0
#include "report/ranking.h"

void ranking_add(struct ranking *ranking, u32 id, const struct tally *tally,
		 enum report_order order)
{
	if (tally->samples)
		vec_push(&ranking->ranks,
			 (struct rank){ tally_weight(tally, order), tally->samples, id });
}

static int compare_ranks(const void *left, const void *right)
{
	const struct rank *a = left, *b = right;

	return compare_u64(b->weight, a->weight) ?: compare_u64(b->samples, a->samples) ?:
	       compare_u64(a->id, b->id);
}

size_t ranking_finish(struct ranking *ranking, u64 limit)
{
	size_t all = ranking->ranks.count;

	vec_sort(&ranking->ranks, compare_ranks);
	ranking->ranks.count = min(all, limit);
	return all - ranking->ranks.count;
}
