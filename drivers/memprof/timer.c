// SPDX-License-Identifier: GPL-2.0
/*
 * The timer engine. At each tick in user mode it predicts the thread's next
 * accesses and reports one of them, so its samples are weighted by time.
 */

#include <linux/prandom.h>
#include <linux/uaccess.h>
#include <asm/fsgsbase.h>
#include <asm/irq_regs.h>

#include "engine.h"
#include "predict/predict.h"
#include "sample.h"
#include "settings.h"
#include "user_pages.h"

#define NO_PAGE		ULONG_MAX
#define CHECKED_PAGES	8

/**
 * struct ticker - one CPU's timer; touched only there, with IRQs off
 * @timer: left to lapse when it is not wanted, since cancelling costs a VM exit
 * @owner: the context that is being sampled
 * @deadline: of its next tick
 * @random: for the jitter, and for the choice of an access
 * @checked: pages that this tick has found readable
 * @prediction: too large for an interrupt's stack
 */
struct ticker {
	struct hrtimer timer;
	struct memprof_context *owner;
	ktime_t deadline;
	struct rnd_state random;
	unsigned long checked[CHECKED_PAGES];
	struct predict prediction;
};

static DEFINE_PER_CPU(struct ticker, tickers);

static u32 random_below(struct ticker *ticker, u32 limit)
{
	return reciprocal_scale(prandom_u32_state(&ticker->random), limit);
}

static bool is_readable(struct ticker *ticker, unsigned long address)
{
	unsigned long number = address >> PAGE_SHIFT;
	unsigned long *checked = &ticker->checked[number % CHECKED_PAGES];
	struct memprof_page page;

	if (*checked == number)
		return true;
	if (!memprof_find_page(address, &page) || !page.readable)
		return false;
	*checked = number;
	return true;
}

/* With IRQs off, no page that was checked can be unmapped and given to another use. */
static unsigned int read_user(struct predict *p, u64 address, void *to, unsigned int size)
{
	struct ticker *ticker = container_of(p, struct ticker, prediction);
	unsigned int in_page = PAGE_SIZE - offset_in_page(address);

	if (!is_readable(ticker, address))
		return 0;
	if (size > in_page && !is_readable(ticker, address + in_page))
		size = in_page;
	/* User space steers these dependent loads, and the copy does not mask. */
	return size - copy_from_user_nmi(to, mask_user_address(u64_to_user_ptr(address)), size);
}

static void predict(struct ticker *ticker, const struct pt_regs *regs)
{
	const u64 registers[PREDICT_REGISTERS] = {
		regs->ax, regs->cx, regs->dx, regs->bx, regs->sp, regs->bp, regs->si, regs->di,
		regs->r8, regs->r9, regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15,
	};
	struct predict *p = &ticker->prediction;

	memcpy(p->registers, registers, sizeof(registers));
	p->ip = regs->ip;
	p->flags = regs->flags;
	p->fs_base = x86_fsbase_read_cpu();
	p->gs_base = x86_gsbase_read_cpu_inactive();
	p->read = read_user;
	memset_l(ticker->checked, NO_PAGE, CHECKED_PAGES);
	memprof_predict(p, PREDICT_MAX_INSTRUCTIONS);
}

/*
 * The choice is uniform: the first access would keep the bias of the interrupt's
 * skid, and another try after an unknown one would favour the predictable.
 */
static bool resolve(struct ticker *ticker, const struct pt_regs *regs,
		    struct memprof_record_sample *sample)
{
	const struct predict *p = &ticker->prediction;
	const struct predict_access *access;
	struct memprof_page page;
	unsigned long address;

	if (regs->cs != __USER_CS)
		return false;
	predict(ticker, regs);
	sample->data[1] = p->nr_instructions;
	sample->data[2] = p->nr_accesses;
	if (!p->nr_accesses)
		return false;
	access = &p->accesses[random_below(ticker, p->nr_accesses)];
	address = untagged_addr((unsigned long)access->address);
	if (!access->known || address >= TASK_SIZE_MAX)
		return false;

	sample->ip = access->ip;
	sample->addr = address;
	sample->op = access->store ? MEMPROF_OP_STORE : MEMPROF_OP_LOAD;
	sample->width = access->width;
	sample->flags |= MEMPROF_SAMPLE_ADDR | (access->locked ? MEMPROF_SAMPLE_LOCKED : 0);
	if (!memprof_find_page(address, &page))
		return true;

	sample->node = memprof_pfn_node(PHYS_PFN(page.phys));
	sample->page_shift = page.shift;
	if (ticker->owner->control.flags & MEMPROF_F_PHYS) {
		sample->phys = page.phys;
		sample->flags |= MEMPROF_SAMPLE_PHYS;
	}
	return true;
}

static void take_sample(struct ticker *ticker, struct pt_regs *regs)
{
	struct memprof_context *ctx = ticker->owner;
	bool foreign = !memprof_wants_current(ctx);
	struct memprof_record_sample sample;

	if (foreign || !regs || !user_mode(regs)) {
		ctx->sum.foreign += foreign;
		ctx->sum.filtered++;
		return;
	}
	memprof_begin_sample(&sample, MEMPROF_SAMPLE_TIMER | MEMPROF_SAMPLE_IP);
	sample.ip = regs->ip;
	sample.data[0] = regs->ip;
	if (!resolve(ticker, regs, &sample))
		ctx->sum.unresolved++;
	memprof_submit(ctx, &sample);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct ticker *ticker = this_cpu_ptr(&tickers);
	struct memprof_context *ctx = ticker->owner;
	u64 start = rdtsc();

	if (!ctx)
		return HRTIMER_NORESTART;

	if (!ktime_before(ktime_get(), ticker->deadline)) {
		u32 period = ctx->control.period;

		take_sample(ticker, get_irq_regs());
		/* A quarter either way keeps a periodic program from aliasing with the timer. */
		ctx->count = period - period / 4 + random_below(ticker, period / 2);
		if (!memprof_sample_done(ctx, start)) {
			ticker->owner = NULL;
			return HRTIMER_NORESTART;
		}
		/* From the handler's end, or a slow machine would do nothing else. */
		ticker->deadline = ktime_add_ns(ktime_get(), ctx->count);
	}
	hrtimer_set_expires(timer, ticker->deadline);
	return HRTIMER_RESTART;
}

static void timer_start(struct memprof_context *ctx)
{
	struct ticker *ticker = this_cpu_ptr(&tickers);

	ticker->owner = ctx;
	ticker->deadline = ktime_add_ns(ktime_get(), ctx->count);
	if (!hrtimer_is_queued(&ticker->timer) ||
	    ktime_after(hrtimer_get_expires(&ticker->timer), ticker->deadline))
		hrtimer_start(&ticker->timer, ticker->deadline, HRTIMER_MODE_ABS_PINNED_HARD);
}

static void timer_stop(struct memprof_context *ctx)
{
	struct ticker *ticker = this_cpu_ptr(&tickers);
	s64 left;

	if (!ticker->owner)
		return;
	ticker->owner = NULL;
	left = ktime_sub(ticker->deadline, ktime_get());
	ctx->count = max(left, 0LL);
}

/* A pinned timer would move to another CPU when this one goes. */
static void timer_reset_cpu(void)
{
	hrtimer_try_to_cancel(&this_cpu_ptr(&tickers)->timer);
}

static void timer_prepare(struct memprof_context *ctx)
{
	ctx->count = get_random_u32_below(ctx->control.period);
}

static int timer_check(struct memprof_control *control)
{
	if (control->period < READ_ONCE(memprof_min_timer_period) ||
	    control->period > MEMPROF_MAX_TIMER_PERIOD)
		return -ERANGE;
	if ((control->flags & (MEMPROF_F_CYCLES | MEMPROF_F_L3_MISS_ONLY)) ||
	    control->min_latency || control->keep == MEMPROF_KEEP_MISSES)
		return -EOPNOTSUPP;
	return 0;
}

static bool timer_describe(struct memprof_info *info)
{
	info->min_timer_period = READ_ONCE(memprof_min_timer_period);
	info->max_timer_period = MEMPROF_MAX_TIMER_PERIOD;
	return true;
}

const struct memprof_engine memprof_timer_engine = {
	.describe = timer_describe,
	.check = timer_check,
	.prepare = timer_prepare,
	.start = timer_start,
	.stop = timer_stop,
	.reset_cpu = timer_reset_cpu,
};

void __init memprof_timer_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct ticker *ticker = per_cpu_ptr(&tickers, cpu);

		hrtimer_init(&ticker->timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
		ticker->timer.function = tick;
		prandom_seed_state(&ticker->random, get_random_u64());
	}
}
