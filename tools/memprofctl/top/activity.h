/* SPDX-License-Identifier: GPL-2.0 */
/* What the samples of some stretch of time add up to, by process, thread, mapping and node. */
#ifndef TOP_ACTIVITY_H
#define TOP_ACTIVITY_H

#include "analysis/matrix.h"
#include "replay/tasks.h"

enum view {
	VIEW_PROCESSES,
	VIEW_THREADS,
	VIEW_MAPPINGS,
	NR_VIEWS
};

/* A view that is full drops the half with the fewest samples. The totals keep those. */
#define ACTIVITY_MAX_ROWS 32768

struct activity_row {
	struct tally tally;
	u64 key;
	u32 id;			/* a tid in the view of threads, else a pid */
	u32 pid;
	/* Copies, since a task or a mapping may be gone by the time that it is shown. */
	const char *name;
	u64 start, size;	/* of a mapping */
};

struct activity_view {
	DECLARE_VEC(struct activity_row, rows);
	struct hashmap by_key;		/* key and id */
};

/* All zeros is empty. */
struct activity {
	struct tally total;
	struct node_matrix matrix;
	struct activity_view views[NR_VIEWS];
};

/* Applies @event, and now and then forgets the tasks that have ended. Their rows stay. */
void activity_follow(struct tasks *tasks, const struct trace_event *event);
/* The rows' names are among the strings of @tasks. */
void activity_add(struct activity *activity, struct tasks *tasks,
		  const struct replay_sample *sample);
/* Gives the rows of the tasks that are still known their present names. */
void activity_update_names(struct activity *activity, const struct tasks *tasks);
/* Leaves it empty. */
void activity_free(struct activity *activity);

#endif
