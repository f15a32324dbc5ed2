/* SPDX-License-Identifier: GPL-2.0 */
/* Turns findings into the page moves and thread pins that can be made from outside a process. */
#ifndef APPLY_STEPS_H
#define APPLY_STEPS_H

#include "apply/ending.h"
#include "verdict/finding.h"

#define PAGE_BYTES BIT_ULL(BASE_PAGE_SHIFT)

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

/* It has the shape of a VEC. */
struct step_list {
	struct step *items;
	size_t count, room;
};

/*
 * Makes a pass of its own, loads @ending, and notes in @document what it leaves alone. Returns the
 * exit status.
 */
int steps_plan(struct step_list *steps, struct ending *ending, const struct study *study,
	       const struct finding_list *findings, struct document *document);

#endif
