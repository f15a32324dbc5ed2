/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the filters cut out of objects. A pattern cannot be told from picked accesses: under
 * --remote, what two nodes use looks used by one.
 */
#ifndef VERDICT_CUTS_H
#define VERDICT_CUTS_H

#include "filter/filter.h"
#include "util/vec.h"

/* So little hardly moves a pattern, and --user often takes it from a stack or a buffer. */
#define MAX_CUT 0.02

struct study;

/* Samples left out. Without filters it stays zeroed, which is empty. */
struct cuts {
	struct drops objects;
	DECLARE_VEC(u64, sites);
	u64 total;
};

/* After the pass that filled in cuts.objects: forgets whole processes, and makes the sums. */
void cuts_settle(struct study *study);
void cuts_free(struct cuts *cuts);

/* Whether too much was left out to judge the @kept samples of an object, a site or the run. */
bool cuts_spoil_object(const struct cuts *cuts, u32 object, u64 kept);
bool cuts_spoil_site(const struct cuts *cuts, u32 site, u64 kept);
bool cuts_spoil_run(const struct cuts *cuts, u64 kept);

#endif
