// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading contexts. Hardware is only ever changed by its own CPU. */

#include <linux/cpuhotplug.h>
#include <linux/memprof.h>
#include <linux/reboot.h>
#include <linux/smp.h>
#include <linux/suspend.h>
#include <asm/tsc.h>

#include "cpu.h"
#include "engine.h"
#include "settings.h"

/* The throttle's window, and the longest that a lost interrupt can stall a CPU's sampling. */
#define WINDOW_MS	4
/* Far longer than any interrupt is late. */
#define IDLE_MS		100

DEFINE_PER_CPU(struct memprof_cpu, memprof_cpu);
u64 memprof_budget __read_mostly;
static bool suspending __read_mostly;

static __always_inline struct memprof_context *context_to_load(struct memprof_cpu *cpu)
{
	struct memprof_context *ctx = rcu_dereference_sched(cpu->global);

#ifdef CONFIG_MEMPROF_VIRTUAL
	if (!ctx)
		ctx = rcu_dereference_sched(current->memprof);
#endif
	return ctx;
}

/* The timer is left to lapse: to start and cancel it at each switch would cost too much. */
static noinline void start_watchdog(struct memprof_cpu *cpu)
{
	cpu->watching = true;
	cpu->spent = 0;
	cpu->throttled_since = 0;
	hrtimer_start(&cpu->watchdog, ms_to_ktime(WINDOW_MS), HRTIMER_MODE_REL_PINNED_HARD);
}

void memprof_watch_cpu(void)
{
	struct memprof_cpu *cpu = this_cpu_ptr(&memprof_cpu);

	if (cpu->online)
		start_watchdog(cpu);
}

static __always_inline void load(struct memprof_cpu *cpu)
{
	struct memprof_context *ctx = context_to_load(cpu);
	int id = smp_processor_id(), ready = MEMPROF_READY;

	if (!ctx || unlikely(cpu->loaded || !cpu->online || READ_ONCE(suspending)))
		return;
	if (!atomic_try_cmpxchg(&ctx->place, &ready, id))
		return;

	WRITE_ONCE(ctx->generation, ctx->generation + 1);
	cpu->forbidden = cpumask_test_cpu(id, &memprof_forbidden);
	if (unlikely(!cpu->watching) && !cpu->forbidden)
		start_watchdog(cpu);
	cpu->loaded = ctx;
	cpu->since = ktime_get_raw_fast_ns();
	if (unlikely(ctx->page))
		memprof_write_page(ctx, cpu->since);
	if (likely(!cpu->forbidden && !cpu->throttled_since && !ctx->overflowed))
		ctx->engine->start(ctx);
}

static __always_inline void unload(struct memprof_cpu *cpu, int place)
{
	struct memprof_context *ctx = cpu->loaded;
	u64 now;

	if (!ctx)
		return;
	ctx->engine->stop(ctx);

	now = ktime_get_raw_fast_ns();
	ctx->sum.run_ns += now - cpu->since;
	if (unlikely(cpu->forbidden))
		ctx->sum.forbidden_ns += now - cpu->since;
	else if (unlikely(cpu->throttled_since))
		ctx->sum.throttled_ns += now - max(cpu->since, cpu->throttled_since);
	if (unlikely(ctx->page))
		memprof_write_page(ctx, 0);
	cpu->loaded = NULL;
	atomic_set_release(&ctx->place, place);
}

/*
 * Global mode goes through these too: a sample that is pending at the switch
 * then goes to the task that it came from.
 */
void __memprof_switch_out(void)
{
	unload(this_cpu_ptr(&memprof_cpu), MEMPROF_READY);
}

void __memprof_switch_in(void)
{
	load(this_cpu_ptr(&memprof_cpu));
}

static void reload_here(void *unused)
{
	__memprof_switch_out();
	__memprof_switch_in();
}

void memprof_reload_cpus(void)
{
	on_each_cpu(reload_here, NULL, true);
}

/* One more expiry, well after the last window, tells the engines that the CPU is left alone. */
static enum hrtimer_restart wind_down(struct memprof_cpu *cpu)
{
	if (!cpu->watching) {
		memprof_idle_engines();
		return HRTIMER_NORESTART;
	}
	cpu->watching = false;
	hrtimer_set_expires(&cpu->watchdog, ktime_add_ms(ktime_get(), IDLE_MS));
	return HRTIMER_RESTART;
}

static enum hrtimer_restart end_window(struct hrtimer *timer)
{
	struct memprof_cpu *cpu = this_cpu_ptr(&memprof_cpu);
	struct memprof_context *ctx = cpu->loaded;
	bool stalled;

	if (!ctx || cpu->forbidden)
		return wind_down(cpu);

	WRITE_ONCE(cpu->spent, 0);
	stalled = ctx->engine->stalled && ctx->engine->stalled();
	if (stalled || READ_ONCE(cpu->throttled_since)) {
		ctx->sum.stalls += stalled;
		__memprof_switch_out();
		cpu->throttled_since = 0;
		__memprof_switch_in();
	}
	/* From the present time, or a slow machine would do nothing else. */
	hrtimer_set_expires(timer, ktime_add_ms(ktime_get(), WINDOW_MS));
	return HRTIMER_RESTART;
}

void memprof_set_throttle(void)
{
	unsigned int percent = READ_ONCE(memprof_max_cpu_percent);

	WRITE_ONCE(memprof_budget,
		   percent && tsc_khz ? (u64)tsc_khz * WINDOW_MS * percent / 100 : U64_MAX);
}

static void stop_here(void *ctx)
{
	struct memprof_cpu *cpu = this_cpu_ptr(&memprof_cpu);

	if (cpu->loaded == ctx)
		unload(cpu, MEMPROF_STOPPED);
}

void memprof_stop(struct memprof_context *ctx)
{
	int place;

	lockdep_assert_held(&memprof_mutex);
	/* The thread may have moved on by the time that the IPI arrives. */
	while ((place = atomic_cmpxchg(&ctx->place, MEMPROF_READY, MEMPROF_STOPPED)) >= 0)
		smp_call_function_single(place, stop_here, ctx, true);
}

static void load_here(void *unused)
{
	__memprof_switch_in();
}

void memprof_start(struct memprof_context *ctx)
{
	lockdep_assert_held(&memprof_mutex);
	if (ctx->page)
		memprof_write_page(ctx, 0);
	if (!ctx->engine || ctx->awaits_exec)
		return;

	/*
	 * A full barrier, which pairs with the scheduler's after it sets rq->curr:
	 * either the thread's switch sees that the context is ready, or we see
	 * that the thread is running. An offline CPU loads it when it is back.
	 */
	atomic_xchg(&ctx->place, MEMPROF_READY);
	if (ctx->cpu >= 0)
		smp_call_function_single(ctx->cpu, load_here, NULL, true);
	else if (task_curr(ctx->task))
		smp_call_function_single(task_cpu(ctx->task), load_here, NULL, true);
}

struct reading {
	struct memprof_context *ctx;
	struct memprof_sum *sum;
	bool done;
};

static void read_here(void *argument)
{
	struct reading *reading = argument;

	if (this_cpu_read(memprof_cpu.loaded) != reading->ctx)
		return;
	__memprof_switch_out();
	memprof_totals(reading->ctx, reading->sum);
	__memprof_switch_in();
	reading->done = true;
}

/* Fresh and consistent totals, with no gap in the sampling. */
void memprof_read(struct memprof_context *ctx, struct memprof_sum *sum)
{
	struct reading reading = { ctx, sum };

	lockdep_assert_held(&memprof_mutex);
	while (!reading.done) {
		unsigned int generation = READ_ONCE(ctx->generation);
		int place;

		smp_rmb();	/* the generation before the place, which load() sets first */
		place = atomic_read_acquire(&ctx->place);
		if (place >= 0) {
			smp_call_function_single(place, read_here, &reading, true);
			continue;
		}
		memprof_totals(ctx, sum);
		smp_rmb();	/* the copy before the test that no CPU had it meanwhile */
		reading.done = atomic_read_acquire(&ctx->place) < 0 &&
			       READ_ONCE(ctx->generation) == generation;
	}
}

static void reset_here(void *unused)
{
	__memprof_switch_out();
	memprof_reset_engines();
	__memprof_switch_in();
}

static int cpu_came_online(unsigned int id)
{
	guard(irqsave)();
	this_cpu_write(memprof_cpu.online, true);
	memprof_idle_engines();
	reset_here(NULL);
	return 0;
}

static int cpu_goes_offline(unsigned int id)
{
	struct memprof_cpu *cpu = per_cpu_ptr(&memprof_cpu, id);

	guard(irqsave)();
	cpu->online = false;
	reset_here(NULL);
	/* Or it would move to another CPU. Its callback runs here, so not now. */
	hrtimer_try_to_cancel(&cpu->watchdog);
	cpu->watching = false;
	return 0;
}

static int power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	bool going_down = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
			  event == PM_RESTORE_PREPARE;

	WRITE_ONCE(suspending, going_down);
	on_each_cpu(reset_here, NULL, true);
	return NOTIFY_OK;
}

/* A kernel that kexec starts must not find the unit armed. */
static int reboot_event(struct notifier_block *block, unsigned long event, void *unused)
{
	return power_event(block, PM_SUSPEND_PREPARE, NULL);
}

static struct notifier_block power_notifier = { .notifier_call = power_event };
static struct notifier_block reboot_notifier = { .notifier_call = reboot_event };

int __init memprof_cpus_init(void)
{
	int id, state;

	memprof_set_throttle();
	for_each_possible_cpu(id) {
		struct hrtimer *watchdog = &per_cpu(memprof_cpu, id).watchdog;

		hrtimer_init(watchdog, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
		watchdog->function = end_window;
	}
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "memprof:online",
				  cpu_came_online, cpu_goes_offline);
	if (state < 0)
		return state;
	return register_pm_notifier(&power_notifier) ?: register_reboot_notifier(&reboot_notifier);
}
