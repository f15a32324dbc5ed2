/* SPDX-License-Identifier: GPL-2.0 */
/* A verdict on one object, or on blocks of one site that were used alike. */
#ifndef VERDICT_FINDING_H
#define VERDICT_FINDING_H

#include "verdict/pattern.h"

/* Fewer samples of traffic than this make no finding. */
#define MIN_COSTLY_SAMPLES 30

struct finding {
	const struct study *study;
	enum pattern pattern;
	u32 site;
	u32 object;		/* the block with the most at stake */
	u64 blocks;
	u64 size;		/* of them all */
	struct usage usage;	/* their sum, with that block's survey */
	struct thread_counts threads;
	bool only_written, has_only_written;	/* the blocks as one pool; some by itself */
	u32 patterns;		/* a bit for each pattern that the blocks have by themselves */

	u64 falsely_shared;
	u32 contended;		/* the block with the most such stores */
	struct block_evidence evidence;
	u64 lead_weight, lead_contention;
};

/* Both have the shape of a VEC. */
struct finding_list {
	struct finding *items;
	size_t count, room;
};

struct block_list {
	u32 *items;
	size_t count, room;
};

/* @room is as for study_usage(). */
enum pattern object_pattern(const struct study *study, u32 object, struct usage *room);

void finding_of_object(struct finding *finding, const struct study *study, u32 object);
/*
 * These need STUDY_SITES. @all covers every block of the site, and @main those that decide its
 * pattern: one remote matrix is not hidden by 192 local ones.
 */
void finding_of_site(struct finding *all, struct finding *main, const struct study *study,
		     u32 site);
/* The faults that cost enough to be worth a fix, worst first. */
void findings_that_matter(struct finding_list *list, const struct study *study);

/* Appends the objects of a finding from findings_that_matter() or finding_of_object(). */
void finding_list_blocks(const struct finding *finding, struct block_list *blocks);
/* The node that uses one of them most, or TRACE_NO_NODE. */
u32 finding_block_user(const struct finding *finding, const struct usage *block);

void finding_free(struct finding *finding);
void finding_list_free(struct finding_list *list);

/*
 * A store does not say where its line came from. This is the stores of an object that is hardly
 * read, to lines that several nodes write at once; or 0 if they are too few to be sure.
 */
u64 finding_inferred_traffic(const struct finding *finding);

/* Whether the blocks are the allocation tracker's own, which are not the user's to fix. */
bool finding_is_ours(const struct finding *finding);

#endif
