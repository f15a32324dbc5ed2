/* SPDX-License-Identifier: GPL-2.0 */
/* Tells parties that take turns from parties that work at once, by the order of their samples. */
#ifndef VERDICT_TURNS_H
#define VERDICT_TURNS_H

#include "util/types.h"

/* A longer silence is no work: the thread, or the whole emulated CPU, was not running. */
#define MAX_GAP_NS 2000000ULL

struct turns {
	u64 switches;		/* neighbouring samples that came from different parties */
	u64 busy;		/* the length of all the turns, in ns */
	u64 last_time;
	u32 last;		/* a node or a thread, plus one */
};

static inline void turns_add(struct turns *turns, u32 party, u64 time)
{
	bool same = turns->last == party + 1;

	turns->switches += !same && turns->last;
	turns->busy += same * min(time - turns->last_time, MAX_GAP_NS);
	turns->last_time = time;
	turns->last = party + 1;
}

/* The switches that samples in random order would show, when the parties have these @counts. */
double switches_by_chance(const u64 *counts, size_t parties);
bool switches_are_rare(u64 switches, double by_chance);
bool turns_are_taken(const struct turns *turns, double by_chance, bool emulated);

#endif
