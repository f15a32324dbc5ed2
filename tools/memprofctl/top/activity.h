/* SPDX-License-Identifier: GPL-2.0 */
/* What the samples of some stretch of time add up to, by process, thread, mapping and node. */
#ifndef TOP_ACTIVITY_H
#define TOP_ACTIVITY_H

#include "replay/tasks.h"
#include "report/matrix.h"

enum view {
	VIEW_PROCESSES,
	VIEW_THREADS,
	VIEW_MAPPINGS,
	NR_VIEWS
};

struct activity_row {
	struct tally tally;
	const struct task_thread *thread;	/* the first that was sampled */
	/* Of a mapping, which may be gone by the time that it is shown. */
	const char *name;
	u64 start, size;
};

/* All zeros is empty. */
struct activity {
	struct tally total;
	struct node_matrix matrix;
	struct {
		DECLARE_VEC(struct activity_row, rows);
		struct hashmap by_key;
	} views[NR_VIEWS];
};

/* The rows point into @tasks. */
void activity_add(struct activity *activity, struct tasks *tasks,
		  const struct replay_sample *sample);
/* Leaves it empty. */
void activity_free(struct activity *activity);

#endif
