/* SPDX-License-Identifier: GPL-2.0 */
/* Pairs the allocation sites of two runs, and tells change from noise. */
#ifndef DIFF_COMPARE_H
#define DIFF_COMPARE_H

#include "verdict/finding.h"
#include "verdict/stats.h"

enum change {
	CHANGE_UNKNOWN,		/* too few samples on a side */
	CHANGE_NOISE,
	CHANGE_CACHED,		/* it changed, but caches serve it in both runs */
	CHANGE_BETTER,
	CHANGE_WORSE,
	CHANGE_NEW,
	CHANGE_GONE,
};

/* A site in one run, or the whole run. Its names last as long as the query. */
struct side {
	const struct replay_site *site;
	struct tally tally;
	u64 crossings;
	u64 inferred;		/* traffic that no sample measured */
	u64 remote, counted;	/* the share that is compared: of pages, or a run's traffic */
	enum pattern pattern;
	double busiest;		/* the share of its use that one node serves */
	bool even;		/* as interleaving would make it */
	struct cell predicted;	/* the remote share that its advice promised */
	bool paired;
};

struct run {
	struct query query;
	struct side whole;
	DECLARE_VEC(struct side, sites);	/* in line order; calls without samples too */
	char *warning;		/* why it cannot be judged, or NULL */
	bool picked;		/* the filters have cut into its objects */
};

struct pair {
	struct side before, after;
	struct share remote;	/* the change in its remote share */
	enum change change;
	double weight;		/* the change in its part of the run's traffic */
};

struct comparison {
	struct pair whole;
	DECLARE_VEC(struct pair, sites);	/* largest change first */
};

/* Returns the exit status. */
int run_load(struct run *run, const char *path);
void run_free(struct run *run);

void compare_runs(struct comparison *comparison, struct run *before, struct run *after);
/* Whether it is worse by more than @points, beyond doubt, and big enough in @whole to count. */
bool pair_regressed(const struct pair *pair, const struct pair *whole, double points);

/* Whether a block that all nodes write was interleaved in just one of the runs. */
bool pair_was_rebalanced(const struct pair *pair);

const char *change_name(enum change change);

static inline const struct replay_site *pair_site(const struct pair *pair)
{
	return pair->after.site ?: pair->before.site;
}

#endif
