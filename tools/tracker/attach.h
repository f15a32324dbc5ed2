/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the recorder's arena, and this thread's ids as the recorder sees them. */
#ifndef TRACKER_ATTACH_H
#define TRACKER_ATTACH_H

#include <stdbool.h>

#include "tracker/arena.h"

/* It lives in a page that fork() empties, by whatever call the child was made. */
struct process {
	uint32_t generation;	/* 0 until a thread is identified; differs from the parent's */
	uint32_t own_pid;
	uint32_t pid;		/* as the recorder sees it */
	bool ask_recorder;	/* the recorder's pid namespace may be another */
};

/* Both are NULL while nothing is recorded. */
extern struct arena *arena;
extern struct process *process;

/* What this process's time namespace adds to the kernel's clock. */
extern int64_t clock_offset;

/* These two keep errno, allocate nothing, and leave no descriptor open. */
void attach(void);
bool identify_thread(struct arena_reply *ids);

#endif
