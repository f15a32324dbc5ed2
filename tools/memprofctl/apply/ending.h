/* SPDX-License-Identifier: GPL-2.0 */
/* The processes as they were when the recording ended, whatever the window of --time. */
#ifndef APPLY_ENDING_H
#define APPLY_ENDING_H

#include "filter/query.h"
#include "replay/tasks.h"

/* A zeroed one is empty. */
struct ending {
	const struct query *query;
	struct tasks tasks;
	DECLARE_VEC(u64, exec_times);	/* the latest, by task_process id */
};

/*
 * After the last pass, which it carries on to the end: the query's objects and tasks then have
 * their later frees and exits too. Returns the exit status.
 */
int ending_load(struct ending *ending, struct query *query);
void ending_free(struct ending *ending);

/* Both take replay's ids. NULL if the process has ended. */
const struct task_process *ending_process(const struct ending *ending, u32 process);
/* Whether neither a free, an exec nor an exit has taken the object from the process. */
bool ending_has_object(const struct ending *ending, u32 object, u32 process);

#endif
