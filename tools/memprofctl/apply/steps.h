/* SPDX-License-Identifier: GPL-2.0 */
/* Turns findings into the page moves and thread pins that can be made from outside a process. */
#ifndef APPLY_STEPS_H
#define APPLY_STEPS_H

#include "verdict/finding.h"

enum action {
	ACTION_MOVE,
	ACTION_INTERLEAVE,	/* over the nodes that use the finding */
	ACTION_PIN,
};

struct step {
	enum action action;
	const struct finding *finding;
	u32 process;
	u32 thread;		/* to pin */
	u32 node;
	u64 start, end;		/* whole pages */
};

typedef VEC(struct step) step_list;

/* Makes a pass of its own, and notes in @document what it leaves alone. Returns the exit status. */
int steps_plan(step_list *steps, const struct study *study, const finding_list *findings,
	       struct document *document);

#endif
