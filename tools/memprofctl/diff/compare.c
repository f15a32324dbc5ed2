// SPDX-License-Identifier: GPL-2.0
#include "diff/compare.h"

#include <math.h>

#include "util/strtab.h"
#include "verdict/advice.h"

/* Runs differ in more than their sampling, so a change must surely exceed this to be one. */
#define MIN_CHANGE	0.01
#define MIN_PLACED	30
#define MIN_REBALANCE	0.2
/* Traffic is taken as at least this share of the samples, so that a few misses are no 100%. */
#define MIN_TRAFFIC	0.01
/* A site with less of the run's samples cannot fail a job. */
#define MIN_SITE_SHARE	0.01

const char *change_name(enum change change)
{
	static const char *const names[] = {
		[CHANGE_UNKNOWN] = "too-few-samples",
		[CHANGE_NOISE] = "noise",
		[CHANGE_CACHED] = "cached",
		[CHANGE_BETTER] = "better",
		[CHANGE_WORSE] = "worse",
		[CHANGE_NEW] = "new",
		[CHANGE_GONE] = "gone",
	};

	return names[change];
}

static u64 placed(const struct side *side)
{
	return side->tally.local + side->tally.remote;
}

static void load_site(struct run *run, const struct study *study, u32 site)
{
	struct finding all, main;
	struct advice advice;

	finding_of_site(&all, &main, study, site);
	advise(&advice, &main);
	if (!finding_is_ours(&all))
		vec_push(&run->sites, (struct side){
			.site = replay_site(run->query.replay, site),
			.tally = all.usage.tally,
			.crossings = all.usage.crossings,
			.inferred = finding_inferred_traffic(&main),
			.remote = all.usage.tally.remote,
			.counted = all.usage.tally.local + all.usage.tally.remote,
			.pattern = all.pattern,
			.busiest = node_counts_top_share(&main.usage.homes),
			.even = node_counts_even(&main.usage.homes,
						 node_counts_spread(&main.usage.users)),
			.predicted = advice_percent(&advice, &main, &all.usage.tally),
		});
	advice_free(&advice);
	finding_free(&all);
	finding_free(&main);
}

/*
 * A run is judged by its traffic: its share of remote pages swings with cache hits on the kernel's
 * and the libraries' data, by the node that it happens to start on.
 */
static void load_whole(struct side *whole, const struct study *study)
{
	whole->tally = study->query->totals.tally;
	whole->crossings = study->crossings;
	whole->remote = study->crossings;
	whole->counted = max(study->misses, (u64)(MIN_TRAFFIC * placed(whole)) + 1);
}

/* They keep the place of a call among those of its function. */
static void load_idle_calls(struct run *run, const struct study *study)
{
	const struct replay *replay = run->query.replay;

	for (u32 site = 0; site < replay_count(replay, REPLAY_SITES); site++)
		if (replay_site(replay, site)->function &&
		    (site >= study->sites.count || !study->sites.items[site].first_block))
			vec_push(&run->sites, (struct side){ .site = replay_site(replay, site) });
}

static int by_line(const void *a, const void *b)
{
	const struct replay_site *first = ((const struct side *)a)->site;
	const struct replay_site *second = ((const struct side *)b)->site;

	return compare_u64(first->line, second->line) ?:
	       compare_u64(first->call, second->call);
}

int run_load(struct run *run, const char *path)
{
	struct study study;

	*run = (struct run){};
	if (query_open(&run->query, path))
		return EXIT_FAILURE;
	if (study_run(&study, &run->query, STUDY_SITES)) {
		query_close(&run->query);
		return EXIT_FAILURE;
	}
	for (u32 site = 0; site < study.sites.count; site++)
		if (study.sites.items[site].first_block)
			load_site(run, &study, site);
	load_idle_calls(run, &study);
	vec_sort(&run->sites, by_line);
	load_whole(&run->whole, &study);
	/* Picked accesses have no pattern, but their shares can be compared. */
	run->warning = study.doubt == DOUBT_FILTERED ? NULL : study_warning(&study);
	run->picked = study.cuts.total;
	study_free(&study);
	return 0;
}

void run_free(struct run *run)
{
	query_close(&run->query);
	vec_free(&run->sites);
	free(run->warning);
}

/* A key of NULL leaves the site to a later way of pairing. */
static char *call_key(const struct side *side)
{
	const struct replay_site *site = side->site;

	if (!site->function)
		return NULL;
	return xasprintf("%u %s %s %s", site->kind, site->pool ?: "", site->function,
			 basename(site->file ?: ""));
}

static char *sampled_call_key(const struct side *side)
{
	return side->tally.samples ? call_key(side) : NULL;
}

static char *exact_key(const struct side *side)
{
	return side->tally.samples ? xstrdup(side->site->key ?: "") : NULL;
}

/* A function may move to another file, and a rebuilt program may have another path. */
static char *loose_key(const struct side *side)
{
	const struct replay_site *site = side->site;

	return side->tally.samples ? xasprintf("%u %s", site->kind, site->name ?: "") : NULL;
}

/* The sites that have one key, in each run and in line order. */
struct match {
	DECLARE_VEC(struct side *, runs)[2];
};

static void pair_in_order(struct comparison *comparison, const struct match *match)
{
	for (size_t i = 0; i < match->runs[0].count; i++) {
		struct side *before = match->runs[0].items[i], *after = match->runs[1].items[i];

		if (before->tally.samples || after->tally.samples)
			vec_push(&comparison->sites, (struct pair){ *before, *after });
		before->paired = true;
		after->paired = true;
	}
}

/* Pairs the sites not yet paired, where both runs have as many with a key, and at @most so many. */
static void pair_by(struct comparison *comparison, struct run *runs[2],
		    char *(*key_of)(const struct side *side), size_t most)
{
	DECLARE_VEC(struct match, matches) = {};
	struct strtab keys = {};

	for (int i = 0; i < 2; i++) {
		vec_for_each(side, &runs[i]->sites) {
			char *key = side->paired ? NULL : key_of(side);
			struct match *match;

			if (!key)
				continue;
			match = vec_at(&matches, strtab_add(&keys, key));
			vec_push(&match->runs[i], side);
			free(key);
		}
	}
	vec_for_each(match, &matches) {
		if (match->runs[0].count == match->runs[1].count && match->runs[0].count <= most)
			pair_in_order(comparison, match);
		vec_free(&match->runs[0]);
		vec_free(&match->runs[1]);
	}
	strtab_free(&keys);
	vec_free(&matches);
}

static bool gained_false_sharing(const struct side *from, const struct side *to)
{
	return to->pattern == PATTERN_FALSE_SHARING && from->pattern != PATTERN_FALSE_SHARING &&
	       from->pattern >= PATTERN_LOCAL;
}

bool pair_was_rebalanced(const struct pair *pair)
{
	return pair->before.pattern == PATTERN_WRITTEN && pair->after.pattern == PATTERN_WRITTEN &&
	       pair->before.even != pair->after.even &&
	       fabs(pair->before.busiest - pair->after.busiest) >= MIN_REBALANCE;
}

static enum change judge(const struct pair *pair)
{
	if (min(placed(&pair->before), placed(&pair->after)) < MIN_PLACED) {
		if (!pair->before.tally.samples && placed(&pair->after) >= MIN_PLACED)
			return CHANGE_NEW;
		if (!pair->after.tally.samples && placed(&pair->before) >= MIN_PLACED)
			return CHANGE_GONE;
		return CHANGE_UNKNOWN;
	}
	/* Padding and interleaving leave the remote share as it was, yet are changes. */
	if (gained_false_sharing(&pair->before, &pair->after))
		return CHANGE_WORSE;
	if (gained_false_sharing(&pair->after, &pair->before))
		return pair->remote.low > MIN_CHANGE && pair->after.crossings >= MIN_PLACED ?
		       CHANGE_WORSE : CHANGE_BETTER;
	if (pair_was_rebalanced(pair))
		return pair->after.even ? CHANGE_BETTER : CHANGE_WORSE;
	if (pair->remote.low <= MIN_CHANGE && pair->remote.high >= -MIN_CHANGE)
		return CHANGE_NOISE;
	if (max(pair->before.crossings, pair->after.crossings) < MIN_PLACED &&
	    !pair->before.inferred && !pair->after.inferred)
		return CHANGE_CACHED;
	return pair->remote.value > 0 ? CHANGE_WORSE : CHANGE_BETTER;
}

static void measure(struct pair *pair, const struct pair *whole, u64 tests)
{
	const struct side *before = &pair->before, *after = &pair->after;

	pair->remote = share_change(before->remote, before->counted,
				    after->remote, after->counted, tests);
	pair->change = judge(pair);
	pair->weight = fabs((double)after->crossings / whole->after.counted -
			    (double)before->crossings / whole->before.counted);
}

static bool has_changed(const struct pair *pair)
{
	return pair->change > CHANGE_CACHED;
}

static int largest_change_first(const void *a, const void *b)
{
	const struct pair *first = a, *second = b;

	if (!first->change != !second->change)
		return first->change ? -1 : 1;
	if (has_changed(first) != has_changed(second))
		return has_changed(first) ? -1 : 1;
	if (has_changed(first) && first->weight != second->weight)
		return first->weight > second->weight ? -1 : 1;
	return compare_u64(second->before.tally.samples + second->after.tally.samples,
			   first->before.tally.samples + first->after.tally.samples) ?:
	       strcmp(pair_site(first)->key ?: "", pair_site(second)->key ?: "");
}

void compare_runs(struct comparison *comparison, struct run *before, struct run *after)
{
	struct run *runs[] = { before, after };
	u64 tests = 0;

	*comparison = (struct comparison){ .whole = { before->whole, after->whole } };
	/* An edit may move one call to the line that another had, so order says more than lines. */
	pair_by(comparison, runs, call_key, SIZE_MAX);
	pair_by(comparison, runs, sampled_call_key, SIZE_MAX);
	pair_by(comparison, runs, exact_key, 1);
	pair_by(comparison, runs, loose_key, 1);
	vec_for_each(pair, &comparison->sites)
		tests += min(placed(&pair->before), placed(&pair->after)) >= MIN_PLACED;
	vec_for_each(side, &before->sites)
		if (!side->paired && side->tally.samples)
			vec_push(&comparison->sites, (struct pair){ .before = *side });
	vec_for_each(side, &after->sites)
		if (!side->paired && side->tally.samples)
			vec_push(&comparison->sites, (struct pair){ .after = *side });

	measure(&comparison->whole, &comparison->whole, 1);
	vec_for_each(pair, &comparison->sites)
		measure(pair, &comparison->whole, tests);
	if (before->warning || after->warning) {
		comparison->whole.change = CHANGE_UNKNOWN;
		vec_for_each(pair, &comparison->sites)
			pair->change = CHANGE_UNKNOWN;
	}
	vec_sort(&comparison->sites, largest_change_first);
}

bool pair_regressed(const struct pair *pair, const struct pair *whole, double points)
{
	return pair->change == CHANGE_WORSE &&
	       placed(&pair->after) >= MIN_SITE_SHARE * placed(&whole->after) &&
	       (100 * pair->remote.low > points ||
		gained_false_sharing(&pair->before, &pair->after));
}
