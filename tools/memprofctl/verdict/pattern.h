/* SPDX-License-Identifier: GPL-2.0 */
/* The patterns of use, and the rules that tell them apart. */
#ifndef VERDICT_PATTERN_H
#define VERDICT_PATTERN_H

#include "verdict/study.h"

/* "Almost only" and "almost no". */
#define ALMOST_ALL	0.9
#define FEW_STORES	0.05

enum pattern {
	PATTERN_UNKNOWN,	/* the samples are enough, but lack nodes or were picked */
	PATTERN_TOO_FEW_SAMPLES,
	PATTERN_LOCAL,
	PATTERN_REMOTE_AFTER_ALLOCATION,
	PATTERN_ALTERNATING,
	PATTERN_READ_MOSTLY,
	PATTERN_WRITTEN,
	PATTERN_FALSE_SHARING,
	NR_PATTERNS
};

/* NULL for PATTERN_UNKNOWN. */
const char *pattern_name(enum pattern pattern);

static inline bool pattern_is_fault(enum pattern pattern)
{
	return pattern > PATTERN_LOCAL;
}

/* What the blocks of a pool show one by one, which their sum hides. */
struct block_evidence {
	u64 pairs;		/* samples that followed another of the same block */
	u64 strangers;		/* samples from another node than their block's main user */
	u64 switches;
	double switches_by_chance;
};

struct evidence {
	const struct usage *usage;
	const struct turns *turns;
	u64 falsely_shared;	/* stores */
	struct block_evidence blocks;	/* zero for one object */
	bool emulated;
	bool cut;		/* the filters have picked among its accesses */
};

void block_evidence_add(struct block_evidence *blocks, const struct usage *block);
/* Whether the opening run of stores is all that there is to judge. */
bool usage_is_only_written(const struct usage *usage);
/* Whether threads share many of its lines, each too rarely sampled to be judged alone. */
bool usage_is_interlaced(const struct usage *usage, bool emulated);

enum pattern pattern_judge(const struct evidence *evidence);

#endif
