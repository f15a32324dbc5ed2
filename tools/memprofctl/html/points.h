/* SPDX-License-Identifier: GPL-2.0 */
/* An even choice of the samples of a few findings, small enough to draw. */
#ifndef HTML_POINTS_H
#define HTML_POINTS_H

#include "verdict/finding.h"

#define MAX_POINTS 3000

struct point {
	u64 time;
	u64 offset;		/* in the finding's blocks, laid end to end */
	u32 thread;
	u16 node;
	bool local, remote, store;
};

struct points {
	struct point items[MAX_POINTS];
	u32 count;
	u64 seen;
};

/* In a pass of its own, fills one zeroed @points for each finding. Returns the exit status. */
int points_gather(struct points *points, const struct study *study,
		  const struct finding_list *findings);

#endif
