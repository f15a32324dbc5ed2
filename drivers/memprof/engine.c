// SPDX-License-Identifier: GPL-2.0
/* The table of engines, and the exclusion of per-thread and global mode. */

#include <linux/nospec.h>

#include "engine.h"

static const struct memprof_engine *const engines[] = {
	[MEMPROF_ENGINE_IBS] = &memprof_ibs_engine,
#ifdef CONFIG_MEMPROF_TIMER
	[MEMPROF_ENGINE_TIMER] = &memprof_timer_engine,
#endif
};

/* Under memprof_mutex. */
static unsigned int engine_claims[ARRAY_SIZE(engines)];
static unsigned int all_claims;
static u32 claimed_mode;

const struct memprof_engine *memprof_engine(u32 id)
{
	if (id >= ARRAY_SIZE(engines))
		return NULL;
	return engines[array_index_nospec(id, ARRAY_SIZE(engines))];
}

void memprof_describe_engines(struct memprof_info *info)
{
	unsigned int id;

	guard(mutex)(&memprof_mutex);
	for (id = 0; id < ARRAY_SIZE(engines); id++) {
		if (engines[id] && engines[id]->describe(info))
			info->engines |= BIT(id);
	}
	if (all_claims)
		info->busy |= claimed_mode;
}

void memprof_idle_engines(void)
{
	unsigned int id;

	for (id = 0; id < ARRAY_SIZE(engines); id++) {
		if (engines[id] && engines[id]->idle)
			engines[id]->idle();
	}
}

void memprof_reset_engines(void)
{
	unsigned int id;

	for (id = 0; id < ARRAY_SIZE(engines); id++) {
		if (engines[id] && engines[id]->reset_cpu)
			engines[id]->reset_cpu();
	}
}

int memprof_claim(u32 id, u32 mode)
{
	lockdep_assert_held(&memprof_mutex);
	if (all_claims && mode != claimed_mode)
		return -EBUSY;
	if (!engine_claims[id] && engines[id]->claim) {
		int err = engines[id]->claim();

		if (err)
			return err;
	}
	engine_claims[id]++;
	all_claims++;
	claimed_mode = mode;
	return 0;
}

void memprof_release(u32 id)
{
	lockdep_assert_held(&memprof_mutex);
	all_claims--;
	if (!--engine_claims[id] && engines[id]->release)
		engines[id]->release();
}
