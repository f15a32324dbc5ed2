// SPDX-License-Identifier: GPL-2.0
#include "verdict/pattern.h"

/* With this many samples there is always a verdict, however many were initialisation. */
#define ENOUGH_SAMPLES		300
#define MIN_USE			20

/* The falsely shared stores, as a share of an object's stores and of all its samples. */
#define MIN_FALSE_OF_STORES	0.25
#define MIN_FALSE_OF_SAMPLES	0.02
#define MIN_HANDOVERS		8

#define MIN_PAIRS		30
#define MAX_STRANGERS		0.05

const char *pattern_name(enum pattern pattern)
{
	static const char *const names[NR_PATTERNS] = {
		[PATTERN_TOO_FEW_SAMPLES] = "too-few-samples",
		[PATTERN_LOCAL] = "local",
		[PATTERN_REMOTE_AFTER_ALLOCATION] = "remote-after-allocation",
		[PATTERN_ALTERNATING] = "alternating",
		[PATTERN_READ_MOSTLY] = "concurrent-read-mostly",
		[PATTERN_WRITTEN] = "concurrent-written",
		[PATTERN_FALSE_SHARING] = "false-sharing",
	};

	return names[pattern];
}

void block_evidence_add(struct block_evidence *blocks, const struct usage *block)
{
	u64 total = node_counts_total(&block->users);

	if (!total)
		return;
	blocks->pairs += total - 1;
	blocks->strangers += total - block->users.counts[node_counts_busiest(&block->users)];
	blocks->switches += block->turns.switches;
	blocks->switches_by_chance += switches_by_chance(block->users.counts, block->users.size);
}

bool usage_is_only_written(const struct usage *usage)
{
	return usage->tally.samples >= ENOUGH_SAMPLES &&
	       usage->tally.samples - usage->init < MIN_USE;
}

bool usage_is_interlaced(const struct usage *usage, bool emulated)
{
	return usage->line_handovers >= max(usage->line_revisits / 4, (u64)MIN_HANDOVERS) &&
	       line_is_falsely_shared(usage->folded, emulated);
}

static enum pattern judge_several_nodes(const struct evidence *evidence, const struct tally *use)
{
	const struct block_evidence *blocks = &evidence->blocks;
	const struct node_counts *users = &evidence->usage->users;

	if (blocks->pairs >= MIN_PAIRS) {
		if (blocks->strangers <= MAX_STRANGERS * blocks->pairs)
			return PATTERN_REMOTE_AFTER_ALLOCATION;
		if (switches_are_rare(blocks->switches, blocks->switches_by_chance))
			return PATTERN_ALTERNATING;
	}
	if (turns_are_taken(evidence->turns, switches_by_chance(users->counts, users->size),
			    evidence->emulated))
		return PATTERN_ALTERNATING;
	return use->stores <= FEW_STORES * use->samples ? PATTERN_READ_MOSTLY : PATTERN_WRITTEN;
}

enum pattern pattern_judge(const struct evidence *evidence)
{
	const struct usage *usage = evidence->usage;
	bool only_written = usage_is_only_written(usage);
	struct tally use = only_written ? usage->tally : usage_after_init(usage);
	u64 placed = use.local + use.remote;

	if (use.samples < MIN_SAMPLES && usage->tally.samples < ENOUGH_SAMPLES)
		return PATTERN_TOO_FEW_SAMPLES;
	if (evidence->cut)
		return PATTERN_UNKNOWN;
	if (evidence->falsely_shared >= MIN_FALSE_OF_STORES * use.stores &&
	    evidence->falsely_shared >= MIN_FALSE_OF_SAMPLES * use.samples)
		return PATTERN_FALSE_SHARING;
	if (placed < MIN_USE)
		return PATTERN_UNKNOWN;
	if (use.local >= ALMOST_ALL * placed)
		return PATTERN_LOCAL;
	if (only_written || node_counts_top_share(&usage->users) >= ALMOST_ALL)
		return PATTERN_REMOTE_AFTER_ALLOCATION;
	return judge_several_nodes(evidence, &use);
}
