// SPDX-License-Identifier: GPL-2.0
#include "analysis/ranking.h"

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

/* Drops ranks that cannot be among the first @limit, so that a million need no whole sort. */
static void shortlist(struct ranking *ranking, size_t limit)
{
	struct rank *ranks = ranking->ranks.items;
	bool sorted = false;
	size_t kept = 0;

	for (size_t i = 0; i < ranking->ranks.count; i++) {
		if (sorted && compare_ranks(&ranks[i], &ranks[limit - 1]) > 0)
			continue;
		ranks[kept++] = ranks[i];
		if (kept == 2 * limit) {
			qsort(ranks, kept, sizeof(*ranks), compare_ranks);
			kept = limit;
			sorted = true;
		}
	}
	ranking->ranks.count = kept;
}

size_t ranking_finish(struct ranking *ranking, u64 limit)
{
	size_t all = ranking->ranks.count;

	if (limit && limit < all / 2)
		shortlist(ranking, limit);
	vec_sort(&ranking->ranks, compare_ranks);
	ranking->ranks.count = min(all, limit);
	return all - ranking->ranks.count;
}
