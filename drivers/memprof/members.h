/* SPDX-License-Identifier: GPL-2.0 */
/* Which contexts belong to a ring set, which processes it watches, and their totals. */
#ifndef MEMPROF_MEMBERS_H
#define MEMPROF_MEMBERS_H

#include <linux/xarray.h>

#include "context.h"
#include "ringset.h"

/*
 * The watches of each thread group, and global mode's of them all. The modes
 * exclude each other, so a task's events go to one chain or the other. What a
 * hook costs thus does not depend on how many sets other users have made.
 * Changed under memprof_mutex, and read under RCU.
 */
extern struct xarray memprof_watches;
extern struct memprof_watch __rcu *memprof_global_watch;

/*
 * These are for a stopped context, under memprof_mutex. A thread's process is
 * watched first, since only that can fail; leaving undoes both steps.
 */
int memprof_watch(struct memprof_ringset *set, struct task_struct *task);
void memprof_unwatch(struct memprof_ringset *set, struct task_struct *task);
void memprof_join(struct memprof_context *ctx, struct memprof_ringset *set);
void memprof_leave(struct memprof_context *ctx);

/* Also under the mutex, for a set that has lost a member, when the command is done. */
void memprof_settle(struct memprof_ringset *set);

/* RINGS_STOP and READ_SUM, under the mutex. */
void memprof_stop_members(struct memprof_ringset *set);
void memprof_read_members(struct memprof_ringset *set, struct memprof_sum *sum);

static inline struct memprof_watch *memprof_first_watch(struct task_struct *task)
{
	return rcu_dereference(memprof_global_watch) ?: xa_load(&memprof_watches, task->tgid);
}

#endif
