// SPDX-License-Identifier: GPL-2.0
/* A context's lifetime and totals. */

#include <linux/math64.h>
#include <linux/memprof.h>
#include <linux/slab.h>
#include <asm/tsc.h>

#include "context.h"

/* Serialises every change to contexts, ring sets and claims. */
DEFINE_MUTEX(memprof_mutex);

/* Every context holds the hooks on, so that none can be left loaded or linked. */
DEFINE_STATIC_KEY_FALSE(memprof_key);

/* Takes the CPU hotplug lock. */
struct memprof_context *memprof_context_alloc(int cpu)
{
	struct memprof_context *ctx;

	ctx = kzalloc_node(sizeof(*ctx), GFP_KERNEL_ACCOUNT,
			   cpu < 0 ? NUMA_NO_NODE : cpu_to_node(cpu));
	if (!ctx)
		return NULL;
	atomic_set(&ctx->place, MEMPROF_STOPPED);
	refcount_set(&ctx->references, 1);
	ctx->cpu = cpu;
	static_branch_inc(&memprof_key);
	return ctx;
}

static void drop_key(struct work_struct *work)
{
	static_branch_dec(&memprof_key);
}

/* Patching the hooks interrupts every CPU, so nobody gets to do it more than once a second. */
static DECLARE_DELAYED_WORK(drop_key_later, drop_key);

static void free_context(struct work_struct *work)
{
	struct memprof_context *ctx;

	ctx = container_of(to_rcu_work(work), struct memprof_context, free_work);
	free_page((unsigned long)ctx->page);
	kfree(ctx);
	if (!schedule_delayed_work(&drop_key_later, HZ))
		drop_key(NULL);
}

void memprof_context_put(struct memprof_context *ctx)
{
	if (!refcount_dec_and_test(&ctx->references))
		return;
	INIT_RCU_WORK(&ctx->free_work, free_context);
	queue_rcu_work(system_wq, &ctx->free_work);
}

/* For whoever may touch the context. Others use memprof_read(). */
void memprof_totals(const struct memprof_context *ctx, struct memprof_sum *sum)
{
	*sum = ctx->sum;
	sum->taken = sum->kept + sum->filtered + sum->lost;
	if (tsc_khz)
		sum->handler_ns = mul_u64_u32_div(ctx->handler_cycles, USEC_PER_SEC, tsc_khz);
	sum->state = (ctx->engine ? MEMPROF_STATE_ENABLED : 0) |
		     (ctx->awaits_exec ? MEMPROF_STATE_AWAITS_EXEC : 0) |
		     (ctx->overflowed ? MEMPROF_STATE_OVERFLOWED : 0) |
		     (ctx->cpu < 0 && !ctx->task ? MEMPROF_STATE_UNLINKED : 0);
}

static void zero_between(struct memprof_sum *sum, size_t start, size_t end)
{
	memset((char *)sum + start, 0, end - start);
}

void memprof_zero_totals(struct memprof_context *ctx, u32 preserve)
{
	size_t samples = offsetof(struct memprof_sum, taken);
	size_t accesses = offsetof(struct memprof_sum, loads);

	if (!(preserve & MEMPROF_PRESERVE_TIME)) {
		zero_between(&ctx->sum, 0, samples);
		ctx->handler_cycles = 0;
	}
	if (!(preserve & MEMPROF_PRESERVE_SAMPLES)) {
		zero_between(&ctx->sum, samples, accesses);
		ctx->sum.foreign = 0;
	}
	if (!(preserve & MEMPROF_PRESERVE_ACCESSES))
		zero_between(&ctx->sum, accesses, offsetof(struct memprof_sum, state));
}

/* The NMI writes only while the engine runs, and everybody else only while it does not. */
void memprof_write_page(struct memprof_context *ctx, u64 running_since)
{
	struct memprof_state_page *page = ctx->page;

	WRITE_ONCE(page->sequence, page->sequence + 1);
	smp_wmb();	/* odd before any change; pairs with the reader's second read */
	page->running_since = running_since;
	memprof_totals(ctx, &page->sum);
	smp_wmb();	/* every change before even; pairs with the reader's first read */
	WRITE_ONCE(page->sequence, page->sequence + 1);
}
