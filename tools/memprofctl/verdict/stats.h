/* SPDX-License-Identifier: GPL-2.0 */
/* How far a share that was measured by sampling can be trusted. */
#ifndef VERDICT_STATS_H
#define VERDICT_STATS_H

#include "table/table.h"
#include "util/types.h"

/* A fraction of 1 with its 95% confidence interval; all NAN when nothing was counted. */
struct share {
	double value, low, high;
};

struct share share_of(u64 part, u64 whole);

/* The second share less the first, with an interval that is 95% sure for all @tests together. */
struct share share_change(u64 part_a, u64 whole_a, u64 part_b, u64 whole_b,
			  u64 tests);

/* One of a share's three numbers, as a percentage. */
static inline struct cell cell_share(double fraction)
{
	return cell_if(!__builtin_isnan(fraction), cell_percent(fraction, 1));
}

#endif
