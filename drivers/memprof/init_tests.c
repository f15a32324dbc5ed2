// SPDX-License-Identifier: GPL-2.0
/* Logs at boot what the operations behind a sample and a switch cost here. */

#include <linux/memprof.h>
#include <linux/timekeeping.h>
#include <asm/msr.h>
#include <asm/perf_event.h>

#include "engine.h"

#define REPEATS	64

static void __init nothing(void)
{
}

static void __init read_clock(void)
{
	ktime_get_raw_fast_ns();
}

static void __init read_control(void)
{
	__rdmsr(MSR_AMD64_IBSOPCTL);
}

static void __init write_control(void)
{
	__wrmsr(MSR_AMD64_IBSOPCTL, 0, 0);
}

static void __init read_data(void)
{
	__rdmsr(MSR_AMD64_IBSOPDATA3);
}

/* The fastest run is the one that nothing disturbed. */
static noinline s64 __init fastest(void (*operation)(void))
{
	u64 best = U64_MAX;
	int i;

	guard(irqsave)();
	for (i = 0; i < REPEATS; i++) {
		u64 start = rdtsc_ordered();

		operation();
		best = min(best, rdtsc_ordered() - start);
	}
	return best;
}

static s64 __init cost(void (*operation)(void))
{
	s64 empty = fastest(nothing), full = fastest(operation);

	return max(full - empty, 0LL);
}

void __init memprof_init_tests(void)
{
	pr_info("init tests: reading the clock takes %lld TSC cycles\n", cost(read_clock));
	if (!(get_ibs_caps() & IBS_CAPS_OPSAM) || amd_ibs_op_claim())
		return;
	pr_info("init tests: IBS control read %lld, control write %lld, data read %lld TSC cycles\n",
		cost(read_control), cost(write_control), cost(read_data));
	amd_ibs_op_release();
}
