/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is remembered of how an object was used. Most objects get few samples, so each begins with
 * a small sketch, and grows a whole struct usage only once that is full.
 */
#ifndef VERDICT_USAGE_H
#define VERDICT_USAGE_H

#include "filter/tally.h"
#include "verdict/sharing.h"

#define SKETCH_SAMPLES	128
#define SKETCH_NODES	4
#define USAGE_THREADS	4
#define USAGE_SLICES	32
#define USAGE_PAGES	8

/* The samples by node: exact for up to SKETCH_NODES of them, and else for the busy ones. */
struct node_sketch {
	u16 nodes[SKETCH_NODES];
	u8 counts[SKETCH_NODES];
};

struct sketch {
	u32 latency, stake;
	struct node_sketch users, homes;
	u32 thread;		/* that initialises it; then, with STUDY_SITES, a user */
	u32 usage;		/* an index into the whole ones, plus one */
	u16 last_user;		/* plus one */
	u16 opener_node, opener_home;
	bool opening;		/* initialisation has not ended */
	u8 switches;
	u8 samples, local, remote, loads, stores, levelled, timed;
	u8 local_dram, remote_dram, remote_cache, crossings;
	u8 init, init_local, init_remote;
};

_Static_assert(sizeof(struct sketch) == LINE_SIZE, "every sampled object has one");

struct node_counts {
	u64 *counts;		/* by node id */
	u32 size;
};

/* The samples by thread: exact for up to USAGE_THREADS of them, and else for the busy ones. */
struct thread_counts {
	struct { u32 id, count; } slots[USAGE_THREADS];
};

/* Evidence for the wording of the advice, for which a part of the samples is enough. */
struct survey {
	struct vote toucher;	/* a thread */
	u32 touch;		/* one of that thread's */
	u32 samples, moved;
	u32 slice_shift;
	struct vote slices[USAGE_SLICES];	/* the node that uses each part */
	struct { u32 number; u16 node; } pages[USAGE_PAGES];
	struct thread_counts threads;
	u64 recent_remote;	/* a bit for each of the last samples */
};

struct usage {
	struct tally tally;
	u64 crossings;
	u64 stake;		/* their latency, in cycles */
	u64 init, init_local, init_remote;	/* the first toucher's opening run of stores */
	struct node_counts users, homes;	/* these and the rest leave out initialisation */
	struct turns turns;
	struct vote opener_node, opener_home;	/* of one object, not of a sum */
	struct survey survey;

	u64 line_revisits, line_handovers;	/* stores to a recent line; by another thread */
	u64 node_handovers;			/* those from another node */
	u64 bounced;				/* stores without a source to such lines */
	struct line_writers *folded;		/* from the first handover on */
};

/* Whether the data came, or for all that is known came, from another node. */
static inline bool sample_crosses_nodes(const struct replay_sample *sample)
{
	const u32 near = BIT(TRACE_LEVEL_L1) | BIT(TRACE_LEVEL_L2) | BIT(TRACE_LEVEL_L3) |
			 BIT(TRACE_LEVEL_PEER_CACHE);
	const u32 far = BIT(TRACE_LEVEL_REMOTE_CACHE) | BIT(TRACE_LEVEL_REMOTE_DRAM) |
			BIT(TRACE_LEVEL_REMOTE_PMEM) | BIT(TRACE_LEVEL_REMOTE_CXL);

	return (replay_is_remote(sample) ? ~near : far) >> sample->raw.level & 1;
}

void node_counts_grow(struct node_counts *nodes, u32 node);

static inline void node_counts_add(struct node_counts *nodes, u32 node, u64 count)
{
	if (unlikely(node >= nodes->size))
		node_counts_grow(nodes, node);
	nodes->counts[node] += count;
}

u64 node_counts_total(const struct node_counts *nodes);
/* The node with the most samples, or TRACE_NO_NODE. */
u32 node_counts_busiest(const struct node_counts *nodes);
/* Its share of them, or 0. */
double node_counts_top_share(const struct node_counts *nodes);
/* Whether the node has enough of the @total to be named. */
bool node_counts_matter(const struct node_counts *nodes, u32 node, u64 total);
/* How many nodes do. */
u32 node_counts_spread(const struct node_counts *nodes);
/* Whether they are about as even as they would be over @ways nodes. */
bool node_counts_even(const struct node_counts *nodes, u32 ways);

void thread_counts_add(struct thread_counts *threads, u32 thread, u32 count);

static inline bool sketch_has_room(const struct sketch *sketch, const struct replay_sample *sample)
{
	return sketch->samples < SKETCH_SAMPLES && sample->raw.latency <= U32_MAX - sketch->latency;
}

void sketch_add(struct sketch *sketch, const struct replay_sample *sample, bool init);
void usage_add(struct usage *usage, const struct replay_sample *sample, bool init,
	       const struct replay *replay);
void usage_add_store(struct usage *usage, const struct replay_sample *store,
		     unsigned int history);

/* Overwrites @usage, which is zeroed or was used before, and keeps its memory. */
void usage_from_sketch(struct usage *usage, const struct sketch *sketch);
/* Adds the counts and the nodes of @part to @sum. */
void usage_merge(struct usage *sum, const struct usage *part);
void usage_free(struct usage *usage);

/* Samples, stores, local and remote after initialisation; the other counts are left at 0. */
struct tally usage_after_init(const struct usage *usage);
/*
 * For a @block that is only ever written, and was merged into @sum: the opening run of stores is
 * all the use it has.
 */
void usage_count_init_as_use(struct usage *sum, const struct usage *block);

#endif
