/* SPDX-License-Identifier: GPL-2.0 */
/* Moves contexts on and off the CPUs: at a switch, on request, and around hotplug. */
#ifndef MEMPROF_CPU_H
#define MEMPROF_CPU_H

#include <linux/hrtimer.h>
#include <linux/percpu.h>

#include "context.h"

/**
 * struct memprof_cpu - changed only by its own CPU, with IRQs off or in the NMI
 * @loaded: the context whose time runs here
 * @global: global mode's context; set under memprof_mutex
 * @since: when @loaded was loaded
 * @spent: TSC cycles spent on samples in this window
 * @throttled_since: when they went over the budget, or 0
 * @forbidden: @loaded found this CPU forbidden
 * @online: between the hotplug callbacks
 * @watching: @watchdog is timing windows
 * @watchdog: ends each window while something is sampled
 */
struct memprof_cpu {
	struct memprof_context *loaded;
	struct memprof_context __rcu *global;
	u64 since;
	u64 spent;
	u64 throttled_since;
	bool forbidden;
	bool online;
	bool watching;
	struct hrtimer watchdog;
};

DECLARE_PER_CPU(struct memprof_cpu, memprof_cpu);

/* The TSC cycles of one window that a CPU may spend on samples. */
extern u64 memprof_budget;

/* All under memprof_mutex. memprof_start() leaves a context that is not enabled stopped. */
void memprof_stop(struct memprof_context *ctx);
void memprof_start(struct memprof_context *ctx);
void memprof_read(struct memprof_context *ctx, struct memprof_sum *sum);
void memprof_reload_cpus(void);
void memprof_set_throttle(void);

/* Begins a new window on this CPU, for whoever has run an engine by hand. IRQs are off. */
void memprof_watch_cpu(void);

int memprof_cpus_init(void);

#endif
