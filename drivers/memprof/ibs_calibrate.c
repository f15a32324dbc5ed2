// SPDX-License-Identifier: GPL-2.0
/* Measures an IBS interrupt from outside, by taking samples of a loop that watches for them. */

#include <linux/memprof.h>
#include <linux/sort.h>
#include <asm/tsc.h>

#include "cpu.h"
#include "engine.h"
#include "ibs.h"

#define ROUNDS		512
/* The sample is due once the loop has been reached, also with lockdep on the way. */
#define LEAD_OPS	4096
#define MAX_SPINS	20000

/* The result lasts until the next boot, so a disturbed run must not do much harm. */
#define MAX_RETURN_OPS	4096
#define MAX_NMI_US	10
#define ASSUMED_NMI_US	1

/* Under memprof_mutex. The probe may not see the kernel, so each of its samples is filtered. */
static struct memprof_context probe;
static u32 ops[ROUNDS], cycles[ROUNDS];

/* Returns false if no sample came. A sanitiser's checks would count as part of the return. */
static noinline __no_sanitize_address bool watch_sample(u32 *return_ops, u32 *unseen_cycles)
{
	u64 before, latest = rdtsc(), ctl;
	int spins = MAX_SPINS;

	/* The NMI may come on either side of a reading, but always after the one before. */
	do {
		before = latest;
		latest = rdtsc();
	} while (!READ_ONCE(probe.sum.filtered) && --spins);
	ctl = read_msr(MSR_AMD64_IBSOPCTL);
	latest = rdtsc();

	*return_ops = ((ctl & CTL_COUNT) >> CTL_COUNT_SHIFT) - READ_ONCE(probe.count);
	*unseen_cycles = latest - before - READ_ONCE(probe.handler_cycles);
	return spins && (ctl & (CTL_ENABLE | CTL_VALID)) == CTL_ENABLE;
}

/* IRQs are on for the sample, as they are in a thread: that changes the way back. */
static bool run_round(u32 *return_ops, u32 *unseen_cycles)
{
	bool good;

	guard(preempt)();
	probe.sum.filtered = 0;
	probe.handler_cycles = 0;
	probe.count = NARROW_MAX_PERIOD - LEAD_OPS;
	scoped_guard(irqsave) {
		__memprof_switch_out();
		memprof_ibs_engine.start(&probe);
	}
	good = watch_sample(return_ops, unseen_cycles);
	scoped_guard(irqsave) {
		memprof_ibs_engine.stop(&probe);
		/* This was nobody's time, so nobody is throttled for it. */
		memprof_watch_cpu();
		__memprof_switch_in();
	}
	return good;
}

static int compare(const void *a, const void *b)
{
	return *(const u32 *)a < *(const u32 *)b ? -1 : *(const u32 *)a > *(const u32 *)b;
}

/*
 * Some rounds are interrupted, and a unit that keeps its own random count instead
 * of the written one puts noise into all. The mean of the middle half bears both.
 */
static u32 typical(u32 *values, int count)
{
	int first = count / 4, end = count - first, i;
	u64 total = 0;

	sort(values, count, sizeof(*values), compare, NULL);
	for (i = first; i < end; i++)
		total += values[i];
	return total / (end - first);
}

struct ibs_nmi_cost memprof_ibs_calibrate(void)
{
	u32 microsecond = tsc_khz / USEC_PER_MSEC;
	struct ibs_nmi_cost cost = { .cycles = ASSUMED_NMI_US * microsecond };
	int round, good = 0;

	probe.hardware = CTL_ENABLE | CTL_COUNT_OPS | ctl_period(NARROW_MAX_PERIOD);
	for (round = 0; round < ROUNDS; round++) {
		/* A difference below zero has wrapped. */
		if (run_round(&ops[good], &cycles[good]) && ops[good] <= S32_MAX &&
		    cycles[good] <= S32_MAX)
			good++;
		cond_resched();
	}
	if (good >= ROUNDS / 4) {
		/* Down, since the count includes the last few ops of the loop. */
		cost.return_ops = round_down(min(typical(ops, good), MAX_RETURN_OPS), 16);
		cost.cycles = min(typical(cycles, good), MAX_NMI_US * microsecond);
	}
	pr_info("an NMI adds %u cycles, and returns in %u ops (%d of %d rounds)\n",
		cost.cycles, cost.return_ops, good, ROUNDS);
	return cost;
}
