// SPDX-License-Identifier: GPL-2.0
/* Joining and leaving a ring set. */

#include <linux/slab.h>

#include "cpu.h"
#include "events.h"
#include "global.h"
#include "members.h"
#include "virtual.h"

/* Under the mutex. There is at most one watch for each context, and that is charged. */
#define WATCH_GFP	(GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

DEFINE_XARRAY(memprof_watches);
struct memprof_watch __rcu *memprof_global_watch;

static struct memprof_watch *next_watch(struct memprof_watch *watch)
{
	return rcu_dereference_protected(watch->next, lockdep_is_held(&memprof_mutex));
}

int memprof_watch(struct memprof_ringset *set, struct task_struct *task)
{
	struct memprof_watch *first = xa_load(&memprof_watches, task->tgid), *watch;
	int err;

	for (watch = first; watch; watch = next_watch(watch)) {
		if (watch->set == set) {
			watch->threads++;
			return 0;
		}
	}

	watch = kmalloc(sizeof(*watch), WATCH_GFP);
	if (!watch)
		return -ENOMEM;
	*watch = (struct memprof_watch){ .next = RCU_INITIALIZER(first), .set = set, .threads = 1 };
	err = xa_err(xa_store(&memprof_watches, task->tgid, watch, WATCH_GFP));
	if (err)
		kfree(watch);
	return err;
}

void memprof_unwatch(struct memprof_ringset *set, struct task_struct *task)
{
	struct memprof_watch *watch = xa_load(&memprof_watches, task->tgid), *previous = NULL;

	for (; watch->set != set; watch = next_watch(watch))
		previous = watch;
	if (--watch->threads)
		return;

	/* Replacing or erasing an entry allocates nothing. */
	if (previous)
		rcu_assign_pointer(previous->next, next_watch(watch));
	else
		xa_store(&memprof_watches, task->tgid, next_watch(watch), GFP_NOWAIT);
	kfree_rcu(watch, rcu);
}

/* Everything before the state is a counter. They may wrap below zero for a while. */
static void add_totals(struct memprof_sum *to, const struct memprof_sum *from, int sign)
{
	size_t i;

	for (i = 0; i < offsetof(struct memprof_sum, state) / sizeof(u64); i++)
		((u64 *)to)[i] += sign * ((const u64 *)from)[i];
	to->foreign += sign * from->foreign;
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
	if (!ctx->task)
		return;
	if (ctx->control.flags & MEMPROF_F_TOTALS)
		memprof_report_totals(set, ctx->task, &sum);
	memprof_unwatch(set, ctx->task);
}

void memprof_settle(struct memprof_ringset *set)
{
	if (!set || !list_empty(&set->members))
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
