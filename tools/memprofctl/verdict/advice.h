/* SPDX-License-Identifier: GPL-2.0 */
/* What to do about a finding, and what that should bring. */
#ifndef VERDICT_ADVICE_H
#define VERDICT_ADVICE_H

#include "verdict/finding.h"

enum remedy {
	REMEDY_NONE,
	REMEDY_PLACE,		/* put it on @node */
	REMEDY_PLACE_PARTS,	/* put each block or part on the node that uses it */
	REMEDY_PIN,		/* run its threads on @node */
	REMEDY_REPLICATE,
	REMEDY_INTERLEAVE,
	REMEDY_PAD,
};

struct advice {
	enum remedy remedy;
	u32 node;
	char *text;		/* NULL if advice is withheld */
	char *call;		/* the call or command in it, or NULL */
	char *effect;		/* NULL without a remedy */
	double remote_after;	/* the finding's remote samples that the remedy would leave */
};

void advise(struct advice *advice, const struct finding *finding);
void advice_free(struct advice *advice);

/* "place", "pin" and so on; NULL for none. */
const char *remedy_name(enum remedy remedy);
/* The remote share that the remedy would leave in @whole, which includes the finding's samples. */
struct cell advice_percent(const struct advice *advice, const struct finding *finding,
			   const struct tally *whole);
/* The same for the run's DRAM traffic. */
struct cell advice_dram_percent(const struct advice *advice, const struct finding *finding);

#endif
