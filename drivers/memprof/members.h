/* SPDX-License-Identifier: GPL-2.0 */
/* Which contexts belong to a ring set, which processes it watches, and their totals. */
#ifndef MEMPROF_MEMBERS_H
#define MEMPROF_MEMBERS_H

#include "context.h"
#include "ringset.h"

/* The sets that have had members. Changed under memprof_mutex, and read under RCU. */
extern struct hlist_head memprof_ringsets;

/*
 * These are for a stopped context, under memprof_mutex. A thread's process is
 * watched first, since only that can fail; leaving undoes both steps.
 */
int memprof_watch(struct memprof_ringset *set, struct task_struct *task);
void memprof_unwatch(struct memprof_ringset *set, struct task_struct *task);
void memprof_join(struct memprof_context *ctx, struct memprof_ringset *set);
void memprof_leave(struct memprof_context *ctx);

/* Also under the mutex, once a command has made all its changes to the members. */
void memprof_settle(struct memprof_ringset *set);

/* RINGS_STOP and READ_SUM, under the mutex. */
void memprof_stop_members(struct memprof_ringset *set);
void memprof_read_members(struct memprof_ringset *set, struct memprof_sum *sum);

static inline bool memprof_watches(struct memprof_ringset *set, struct task_struct *task)
{
	return READ_ONCE(set->global) || xa_load(&set->processes, task->tgid);
}

#endif
