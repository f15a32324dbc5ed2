/* SPDX-License-Identifier: GPL-2.0 */
/* Boyer and Moore's vote, which finds the majority of a stream in constant space. */
#ifndef VERDICT_VOTE_H
#define VERDICT_VOTE_H

#include "util/types.h"

struct vote {
	u32 leader;
	u32 lead;		/* its votes less the others' */
};

/* Returns whether @candidate leads. */
static inline bool vote_for(struct vote *vote, u32 candidate)
{
	if (!vote->lead)
		vote->leader = candidate;
	if (vote->leader != candidate) {
		vote->lead--;
		return false;
	}
	vote->lead += vote->lead < U32_MAX;
	return true;
}

#endif
