/* SPDX-License-Identifier: GPL-2.0 */
/* A small seeded generator (SplitMix64), for choices that must come out the same on every run. */
#ifndef UTIL_RANDOM_H
#define UTIL_RANDOM_H

#include "util/types.h"

/* Any value of @state is a good seed. */
static inline u64 random_next(u64 *state)
{
	u64 value = *state += 0x9e3779b97f4a7c15ULL;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
	value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
	return value ^ value >> 31;
}

static inline u64 random_below(u64 *state, u64 limit)
{
	return limit ? random_next(state) % limit : 0;
}

#endif
