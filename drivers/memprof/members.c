// SPDX-License-Identifier: GPL-2.0
/* Joining and leaving a ring set. */

#include <linux/rculist.h>

#include "cpu.h"
#include "events.h"
#include "global.h"
#include "members.h"
#include "virtual.h"

HLIST_HEAD(memprof_ringsets);

static unsigned long threads_of(struct memprof_ringset *set, struct task_struct *task)
{
	return xa_to_value(xa_load(&set->processes, task->tgid));
}

int memprof_watch(struct memprof_ringset *set, struct task_struct *task)
{
	return xa_err(xa_store(&set->processes, task->tgid,
			       xa_mk_value(threads_of(set, task) + 1), GFP_KERNEL));
}

/* Replacing or erasing an entry allocates nothing. */
void memprof_unwatch(struct memprof_ringset *set, struct task_struct *task)
{
	unsigned long left = threads_of(set, task) - 1;

	xa_store(&set->processes, task->tgid, left ? xa_mk_value(left) : NULL, GFP_KERNEL);
}

/* Everything before the state is a counter. They may wrap below zero for a while. */
static void add_totals(struct memprof_sum *to, const struct memprof_sum *from, int sign)
{
	size_t i;

	for (i = 0; i < offsetof(struct memprof_sum, state) / sizeof(u64); i++)
		((u64 *)to)[i] += sign * ((const u64 *)from)[i];
}

void memprof_join(struct memprof_context *ctx, struct memprof_ringset *set)
{
	struct memprof_sum sum;

	lockdep_assert_held(&memprof_mutex);
	memprof_totals(ctx, &sum);
	add_totals(&set->past, &sum, -1);
	set->past.members++;
	list_add_tail(&ctx->member, &set->members);
	ctx->set = set;
	WRITE_ONCE(set->hung_up, false);
	if (hlist_unhashed(&set->link))
		hlist_add_head_rcu(&set->link, &memprof_ringsets);
}

void memprof_leave(struct memprof_context *ctx)
{
	struct memprof_ringset *set = ctx->set;
	struct memprof_sum sum;

	lockdep_assert_held(&memprof_mutex);
	if (!set)
		return;
	memprof_totals(ctx, &sum);
	add_totals(&set->past, &sum, 1);
	set->past.members--;
	list_del(&ctx->member);
	ctx->set = NULL;
	if (ctx->task) {
		memprof_report_totals(set, ctx->task, &sum);
		memprof_unwatch(set, ctx->task);
	}
}

/*
 * The set stays on the list until it is closed: a hook that is walking the list
 * would see other sets twice if it were taken off and put back.
 */
void memprof_settle(struct memprof_ringset *set)
{
	if (!set || !list_empty(&set->members) || hlist_unhashed(&set->link))
		return;
	WRITE_ONCE(set->hung_up, true);
	wake_up_all(&set->readers);
}

void memprof_stop_members(struct memprof_ringset *set)
{
	struct memprof_context *ctx, *next;

	lockdep_assert_held(&memprof_mutex);
	if (IS_ENABLED(CONFIG_MEMPROF_GLOBAL))
		memprof_global_stop(set);
	if (!IS_ENABLED(CONFIG_MEMPROF_VIRTUAL))
		return;
	list_for_each_entry_safe(ctx, next, &set->members, member) {
		memprof_dismiss(ctx);
		cond_resched();
	}
}

void memprof_read_members(struct memprof_ringset *set, struct memprof_sum *sum)
{
	struct memprof_context *ctx;
	struct memprof_sum one;

	*sum = set->past;
	list_for_each_entry(ctx, &set->members, member) {
		memprof_read(ctx, &one);
		add_totals(sum, &one, 1);
		cond_resched();
	}
}
