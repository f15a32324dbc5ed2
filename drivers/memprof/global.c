// SPDX-License-Identifier: GPL-2.0
/* Global CONTROL, START, STOP and READ. A CPU is set up while its context has a control. */

#include <linux/cgroup.h>
#include <linux/nospec.h>

#include "control.h"
#include "cpu.h"
#include "engine.h"
#include "global.h"
#include "members.h"
#include "settings.h"

#define THREAD_FLAGS	(MEMPROF_F_INHERIT | MEMPROF_F_START_ON_EXEC | MEMPROF_F_END_ON_EXEC | \
			 MEMPROF_F_RINGS)

#ifdef CONFIG_CGROUPS
static struct cgroup *get_cgroup(const struct memprof_control *control)
{
	struct cgroup *cgroup;

	if (!(control->flags & MEMPROF_F_CGROUP))
		return NULL;
	cgroup = cgroup_get_from_fd(control->cgroup_fd);
	return IS_ERR(cgroup) ? ERR_PTR(-EBADF) : cgroup;
}

static void put_cgroup(struct cgroup *cgroup)
{
	if (cgroup)
		cgroup_put(cgroup);
}
#else
static struct cgroup *get_cgroup(const struct memprof_control *control)
{
	return control->flags & MEMPROF_F_CGROUP ? ERR_PTR(-EOPNOTSUPP) : NULL;
}

static void put_cgroup(struct cgroup *cgroup)
{
}
#endif

static struct memprof_cpu_rings *rings_of(struct memprof_ringset *set, u32 cpu)
{
	return cpu < nr_cpu_ids ? set->cpus[array_index_nospec(cpu, nr_cpu_ids)] : NULL;
}

/* The context of a CPU that is set up, or NULL. */
static struct memprof_context *set_up(struct memprof_ringset *set, int cpu)
{
	struct memprof_context *ctx = set->cpus[cpu]->global;

	return ctx && ctx->control.engine ? ctx : NULL;
}

static int count_set_up(struct memprof_ringset *set)
{
	int cpu, count = 0;

	for_each_possible_cpu(cpu)
		count += !!set_up(set, cpu);
	return count;
}

static int check(struct memprof_ringset *set, struct memprof_cpu_state *state)
{
	struct memprof_control *control = &state->control;
	int err;

	if (!set->rights.global ||
	    ((control->flags & MEMPROF_PRIVILEGED_FLAGS) && !set->rights.privileged))
		return -EACCES;
	if (!rings_of(set, state->cpu) || (control->flags & THREAD_FLAGS) ||
	    memchr_inv(&state->sum, 0, sizeof(state->sum)))
		return -EINVAL;
	err = memprof_check_control(control);
	if (err)
		return err;
	if (control->engine &&
	    (!cpu_online(state->cpu) || cpumask_test_cpu(state->cpu, &memprof_forbidden)))
		return -EINVAL;
	return control->signal ? -EPERM : 0;
}

int memprof_global_control(struct memprof_ringset *set, struct memprof_cpu_state *state)
{
	struct memprof_context *spare, **ctx;
	struct cgroup *cgroup;
	int result = check(set, state);

	if (result)
		return result;
	cgroup = get_cgroup(&state->control);
	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	spare = memprof_context_alloc(state->cpu);
	ctx = &rings_of(set, state->cpu)->global;

	mutex_lock(&memprof_mutex);
	if (!*ctx)
		swap(*ctx, spare);
	if (!*ctx) {
		result = -ENOMEM;
	} else if (set->global) {
		result = -EBUSY;
	} else {
		swap((*ctx)->cgroup, cgroup);
		memprof_store_control(*ctx, &state->control);
		memprof_zero_totals(*ctx, state->control.preserve);
		result = count_set_up(set);
	}
	mutex_unlock(&memprof_mutex);

	put_cgroup(cgroup);
	if (spare)
		memprof_context_put(spare);
	return result;
}

/* Takes a claim for each CPU that is set up, or none. */
static int claim_all(struct memprof_ringset *set)
{
	struct memprof_context *ctx;
	int cpu, failed, err = 0;

	for_each_possible_cpu(failed) {
		ctx = set_up(set, failed);
		err = ctx ? memprof_claim(ctx->control.engine, MEMPROF_BUSY_GLOBAL) : 0;
		if (err)
			break;
	}
	if (!err)
		return 0;

	for_each_possible_cpu(cpu) {
		ctx = set_up(set, cpu);
		if (ctx && cpu < failed)
			memprof_release(ctx->control.engine);
	}
	return err;
}

int memprof_global_start(struct memprof_ringset *set)
{
	int count = count_set_up(set), cpu, err;

	if (!set->rights.global)
		return -EACCES;
	if (!count)
		return -EINVAL;
	err = rcu_access_pointer(memprof_global_watch) ? -EBUSY : claim_all(set);
	if (err)
		return err;

	set->global = true;
	rcu_assign_pointer(memprof_global_watch, &set->global_watch);
	for_each_possible_cpu(cpu) {
		struct memprof_context *ctx = set_up(set, cpu);

		if (!ctx)
			continue;
		memprof_enable(ctx, &ctx->control);
		memprof_join(ctx, set);
		rcu_assign_pointer(per_cpu(memprof_cpu, cpu).global, ctx);
		memprof_start(ctx);
	}
	return count;
}

void memprof_global_stop(struct memprof_ringset *set)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct memprof_context *ctx = set_up(set, cpu);

		if (!ctx)
			continue;
		if (ctx->engine) {
			memprof_stop(ctx);
			RCU_INIT_POINTER(per_cpu(memprof_cpu, cpu).global, NULL);
			memprof_leave(ctx);
		}
		memprof_disable(ctx);
		put_cgroup(ctx->cgroup);
		ctx->cgroup = NULL;
	}
	if (set->global) {
		set->global = false;
		RCU_INIT_POINTER(memprof_global_watch, NULL);
		memprof_settle(set);
	}
}

int memprof_global_read(struct memprof_ringset *set, struct memprof_cpu_state *state)
{
	struct memprof_cpu_rings *rings = rings_of(set, state->cpu);

	if (!rings)
		return -EINVAL;
	memset_after(state, 0, cpu);
	if (rings->global) {
		state->control = rings->global->control;
		memprof_read(rings->global, &state->sum);
	}
	return 0;
}
