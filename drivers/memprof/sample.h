/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an engine does with a sample: count it, filter it, write it, and pay for
 * it. All of this runs in an NMI, with no lock and no allocation.
 */
#ifndef MEMPROF_SAMPLE_H
#define MEMPROF_SAMPLE_H

#include <linux/cgroup.h>
#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <asm/msr.h>

#include "cpu.h"

/*
 * Counts a sample that the context has the right to see, and writes it to the
 * ring if it is to be kept. The ids, time, stack and call chain are added here.
 */
void memprof_submit(struct memprof_context *ctx, struct memprof_record_sample *sample);

unsigned int memprof_walk_callers(u64 *callers, unsigned int room, bool from_kernel);
void memprof_throttle(struct memprof_context *ctx);

/*
 * Whether the interrupted task is one that the context is about. The addresses
 * of a virtual CPU's guest mean nothing in the host's address spaces.
 */
static __always_inline bool memprof_wants_current(const struct memprof_context *ctx)
{
	if (unlikely(current->flags & PF_VCPU))
		return false;
#ifdef CONFIG_CGROUPS
	if (unlikely(ctx->cgroup))
		return task_under_cgroup_hierarchy(current, ctx->cgroup);
#endif
	return true;
}

/* Makes all that follows the ip unknown. An initialiser would compile to a slow rep stos. */
static __always_inline void memprof_begin_sample(struct memprof_record_sample *sample, u16 flags)
{
	__builtin_memset(&sample->addr, 0, offsetof(typeof(*sample), data[1]) -
					   offsetof(typeof(*sample), addr));
	__builtin_memset(&sample->data[1], 0, sizeof(*sample) - offsetof(typeof(*sample), data[1]));
	sample->flags = flags;
	sample->node = NUMA_NO_NODE;
}

static __always_inline int memprof_pfn_node(unsigned long pfn)
{
	struct page *page = pfn_to_online_page(pfn);

	return page ? page_to_nid(page) : NUMA_NO_NODE;
}

/* Ends an interrupt that began at TSC value @start. Returns whether to go on sampling. */
static __always_inline bool memprof_sample_done(struct memprof_context *ctx, u64 start)
{
	u64 cycles = rdtsc() - start;

	ctx->handler_cycles += cycles;
	if (unlikely(this_cpu_add_return(memprof_cpu.spent, cycles) > READ_ONCE(memprof_budget)))
		memprof_throttle(ctx);
	if (unlikely(ctx->page))
		memprof_write_page(ctx, this_cpu_read(memprof_cpu.since));
	return !this_cpu_read(memprof_cpu.throttled_since) && !ctx->overflowed;
}

#endif
