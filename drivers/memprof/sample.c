// SPDX-License-Identifier: GPL-2.0
/* The part of taking a sample that every engine shares. */

#include <linux/sched/task_stack.h>

#include "ringset.h"
#include "sample.h"

static __always_inline void count_access(struct memprof_sum *sum,
					 const struct memprof_record_sample *sample)
{
	if (sample->op == MEMPROF_OP_LOAD)
		sum->loads++;
	else
		sum->stores++;
	if (sample->node == sample->cpu_node)
		sum->local++;
	else if (sample->node != NUMA_NO_NODE)
		sum->remote++;
	sum->levels[sample->level]++;
	if (sample->flags & MEMPROF_SAMPLE_LATENCY) {
		sum->latency += sample->latency;
		sum->latency_samples++;
	}
}

static __always_inline bool passes(u32 keep, const struct memprof_record_sample *sample)
{
	if (keep == MEMPROF_KEEP_MISSES)
		return sample->flags & MEMPROF_SAMPLE_MISS;
	return keep == MEMPROF_KEEP_ALL || sample->op != MEMPROF_OP_OTHER;
}

/* The interrupt may have landed in the kernel, so only the saved user state is used. */
static __always_inline void add_user_state(struct memprof_record_sample *record, u32 room)
{
	unsigned long sp = task_pt_regs(current)->sp;

	if (unlikely((current->flags & (PF_KTHREAD | PF_USER_WORKER)) || !current->mm ||
		     (long)sp <= 0))
		return;
	record->sp = sp;
	record->flags |= MEMPROF_SAMPLE_SP;
	if (unlikely(room))
		record->nr_callers = memprof_walk_callers((u64 *)(record + 1), room,
							  record->flags & MEMPROF_SAMPLE_KERNEL);
}

void memprof_submit(struct memprof_context *ctx, struct memprof_record_sample *sample)
{
	u32 room = ctx->control.max_callers;
	struct memprof_record_sample *record;
	struct memprof_cpu_rings *rings;
	struct memprof_ring *ring;

	sample->cpu_node = numa_node_id();
	if (sample->op != MEMPROF_OP_OTHER)
		count_access(&ctx->sum, sample);
	if (!passes(ctx->control.keep, sample))
		goto filtered;

	if (unlikely(ctx->until_signal) && !--ctx->until_signal) {
		ctx->overflowed = true;
		WRITE_ONCE(ctx->signal_due, true);
		irq_work_queue(&ctx->signal_irq_work);
	}

	if (!ctx->set)
		goto filtered;
	rings = ctx->set->cpus[smp_processor_id()];
	ring = &rings->ring[MEMPROF_RING_SAMPLES];
	if (!ring->data)
		goto filtered;

	record = memprof_ring_reserve(ring, sizeof(*record) + room * sizeof(u64));
	if (unlikely(!record)) {
		ctx->sum.lost++;
		return;
	}
	memcpy((char *)record + sizeof(struct memprof_record),
	       (char *)sample + sizeof(struct memprof_record),
	       sizeof(*record) - sizeof(struct memprof_record));
	memprof_stamp(&record->record, ctx->set, current);
	add_user_state(record, room);
	ctx->sum.kept++;
	memprof_ring_commit(ring, record, MEMPROF_RECORD_SAMPLE,
			    sizeof(*record) + record->nr_callers * sizeof(u64));
	if (memprof_ring_wake_due(ring))
		irq_work_queue(&rings->wakeup);
	return;

filtered:
	ctx->sum.filtered++;
}

/* No more samples on this CPU until its window ends. */
void memprof_throttle(struct memprof_context *ctx)
{
	this_cpu_write(memprof_cpu.throttled_since, ktime_get_raw_fast_ns());
	ctx->sum.throttles++;
}
