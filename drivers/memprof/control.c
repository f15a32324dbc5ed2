// SPDX-License-Identifier: GPL-2.0
/* The meaning of struct memprof_control. */

#include <linux/signal.h>

#include "control.h"
#include "engine.h"

#define KNOWN_FLAGS	(MEMPROF_F_INHERIT | MEMPROF_F_START_ON_EXEC | MEMPROF_F_CYCLES | \
			 MEMPROF_F_KERNEL | MEMPROF_F_PHYS | MEMPROF_F_CALLERS | \
			 MEMPROF_F_RINGS | MEMPROF_F_CGROUP | MEMPROF_F_L3_MISS_ONLY | \
			 MEMPROF_F_TOTALS | MEMPROF_F_END_ON_EXEC)
/* Only a ring set knows the inherited contexts, and ends them when its owner dies. */
#define NEED_RINGS	(MEMPROF_F_INHERIT | MEMPROF_F_TOTALS)

static bool is_empty(const struct memprof_control *control)
{
	struct memprof_control empty = { .preserve = control->preserve };

	return !memcmp(control, &empty, offsetofend(struct memprof_control, max_callers));
}

int memprof_check_control(struct memprof_control *control)
{
	const struct memprof_engine *engine = memprof_engine(control->engine);
	u32 flags = control->flags;

	if (control->preserve & ~MEMPROF_PRESERVE_ALL)
		return -EINVAL;
	if (control->engine == MEMPROF_ENGINE_NONE)
		return is_empty(control) ? 0 : -EINVAL;

	if (control->engine > MEMPROF_ENGINE_TIMER || (flags & ~KNOWN_FLAGS) ||
	    control->keep > MEMPROF_KEEP_MISSES || control->max_callers > MEMPROF_MAX_CALLERS ||
	    !valid_signal(control->signal) || !control->signal != !control->signal_after)
		return -EINVAL;
	if (((control->rings_fd || (flags & NEED_RINGS)) && !(flags & MEMPROF_F_RINGS)) ||
	    (control->cgroup_fd && !(flags & MEMPROF_F_CGROUP)) ||
	    (control->max_callers && !(flags & MEMPROF_F_CALLERS)) ||
	    ((flags & MEMPROF_F_START_ON_EXEC) && (flags & MEMPROF_F_END_ON_EXEC)))
		return -EINVAL;

	if ((flags & MEMPROF_F_CALLERS) && !control->max_callers)
		control->max_callers = MEMPROF_MAX_CALLERS;
	return engine ? engine->check(control) : -ENODEV;
}

void memprof_store_control(struct memprof_context *ctx, const struct memprof_control *control)
{
	ctx->control = *control;
	ctx->control.rings_fd = 0;
	ctx->control.cgroup_fd = 0;
	ctx->control.preserve = 0;
}

void memprof_enable(struct memprof_context *ctx, const struct memprof_control *control)
{
	memprof_store_control(ctx, control);
	ctx->engine = memprof_engine(control->engine);
	ctx->awaits_exec = control->flags & MEMPROF_F_START_ON_EXEC;
	ctx->until_signal = control->signal_after;
	ctx->engine->prepare(ctx);
}

void memprof_disable(struct memprof_context *ctx)
{
	if (ctx->engine)
		memprof_release(ctx->control.engine);
	memset(&ctx->control, 0, sizeof(ctx->control));
	ctx->engine = NULL;
	ctx->awaits_exec = false;
	ctx->overflowed = false;
	ctx->until_signal = 0;
}
