// SPDX-License-Identifier: GPL-2.0
/*
 * The overflow signal and IRESUME. A signal cannot be sent from an NMI or under
 * the runqueue lock, so it goes by an irq_work and then a task_work.
 */

#include <linux/sched/signal.h>
#include <linux/task_work.h>

#include "cpu.h"
#include "virtual.h"

/* On the thread itself, on its way back to user mode. */
static void send_signal(struct callback_head *work)
{
	struct memprof_context *ctx = container_of(work, struct memprof_context, signal_work);

	scoped_guard(mutex, &memprof_mutex) {
		/* A full barrier: an overflow after the test below queues the work anew. */
		smp_store_mb(ctx->signal_queued, false);
		if (xchg(&ctx->signal_due, false))
			send_sig_info(ctx->control.signal, SEND_SIG_PRIV, current);
	}
	memprof_context_put(ctx);
}

/* The context is linked: whoever unlinks it waits for this first. */
static void queue_signal(struct irq_work *work)
{
	struct memprof_context *ctx = container_of(work, struct memprof_context, signal_irq_work);

	if (xchg(&ctx->signal_queued, true))
		return;
	refcount_inc(&ctx->references);
	if (task_work_add(ctx->task, &ctx->signal_work, TWA_SIGNAL))
		memprof_context_put(ctx);
}

void memprof_overflow_init(struct memprof_context *ctx)
{
	init_irq_work(&ctx->signal_irq_work, queue_signal);
	init_task_work(&ctx->signal_work, send_signal);
}

/* For a stopped context. Work that is queued already then finds nothing to send. */
void memprof_overflow_cancel(struct memprof_context *ctx)
{
	if (ctx->control.signal)
		irq_work_sync(&ctx->signal_irq_work);
	WRITE_ONCE(ctx->signal_due, false);
	ctx->overflowed = false;
}

int memprof_overflow_resume(struct memprof_context *ctx)
{
	if (!ctx->task)
		return -ESRCH;
	/* Only the mutex's holder clears this, so it stays true. */
	if (!READ_ONCE(ctx->overflowed))
		return -EPERM;

	memprof_stop(ctx);
	ctx->overflowed = false;
	ctx->until_signal = ctx->control.signal_after;
	memprof_start(ctx);
	return 0;
}
