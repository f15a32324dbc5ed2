/* SPDX-License-Identifier: GPL-2.0 */
/* The one pass over a trace that gathers the evidence for every verdict. */
#ifndef VERDICT_STUDY_H
#define VERDICT_STUDY_H

#include "filter/node_matrix.h"
#include "filter/query.h"
#include "verdict/cuts.h"
#include "verdict/usage.h"

/* A later pass that wants the same gives objects the same ids. */
#define STUDY_WANTS (TRACE_FIELD_LATENCY | TRACE_FIELD_ADDR | REPLAY_OBJECT | REPLAY_TOUCH)

/* Fewer samples than this, in a trace or an object, get no verdict. */
#define MIN_SAMPLES 100

enum study_flags {
	STUDY_SITES	= BIT(0),
	STUDY_MATRIX	= BIT(1),
};

/* Why no advice is given. */
enum doubt {
	DOUBT_NONE,
	DOUBT_FEW_SAMPLES,
	DOUBT_MANY_LOST,
	DOUBT_NO_ADDRESSES,
	DOUBT_NO_NODES,
	DOUBT_FILTERED,
};

struct site_use {
	struct turns turns;	/* of the nodes, over all its blocks */
	u32 first_block;
};

/* An object's part in falsely shared lines. */
struct contention {
	u64 stores;
	u32 line;		/* the index of the one with the most of them */
	u64 line_stores;
};

struct study {
	struct query *query;
	u32 flags;
	enum doubt doubt;
	bool emulated;
	bool likely;		/* the samples do not tell a cache hit from traffic */
	bool blind_to_stores;	/* data that has none may yet be written */
	u64 misses;		/* samples that crossed nodes or that local memory served */
	u64 crossings;
	u64 kernel_unattributed;
	u64 random;
	struct node_matrix matrix;
	struct cuts cuts;

	DECLARE_VEC(struct sketch, sketches);		/* by object */
	DECLARE_VEC(struct usage, usages);
	DECLARE_VEC(struct site_use, sites);
	u32 *next_block;			/* by object: the next of the same site */
	struct line_watch watch;
	struct hashmap contention_index;	/* by object */
	DECLARE_VEC(struct contention, contentions);
};

/* Declares @block, each sampled object of the site in turn. Needs STUDY_SITES. */
#define for_each_block(block, study, site)					\
	for (u32 block = (study)->sites.items[site].first_block; block;		\
	     block = (study)->next_block[block])

/* Returns the exit status. */
int study_run(struct study *study, struct query *query, u32 flags);
void study_free(struct study *study);

/* The object's usage, made in @room if it has only a sketch. Free @room with usage_free(). */
const struct usage *study_usage(const struct study *study, u32 object, struct usage *room);
/* NULL if it has no falsely shared line. */
const struct contention *study_contention(const struct study *study, u32 object);

struct cell study_lost_share(const struct study *study);
/* Why advice is withheld and what to do about it, for the caller to free; or NULL. */
char *study_warning(const struct study *study);
/* Adds that warning and the like to the notes, and the intervals to the summary. */
void study_describe(const struct study *study, struct document *document);

#endif
