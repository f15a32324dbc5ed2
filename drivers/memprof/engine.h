/* SPDX-License-Identifier: GPL-2.0 */
/* A source of samples, as a table of operations, and the rules for sharing one. */
#ifndef MEMPROF_ENGINE_H
#define MEMPROF_ENGINE_H

#include "context.h"

/**
 * struct memprof_engine - the operations that both modes use
 * @describe: adds what it can do to INFO; returns false if it does not work here
 * @check: validates its part of a control, and rounds the period
 * @claim: optional; before the first context is enabled
 * @release: optional; after the last one has been stopped
 * @prepare: sets a stopped context's @hardware and @count from its control
 * @start: begins to sample on this CPU, from @count
 * @stop: ends that, if the interrupt has not; takes a pending sample and saves @count
 * @stalled: optional; whether a sample is waiting for an interrupt that may never come
 * @idle: optional; this CPU has sampled nothing for so long that no late interrupt can come
 * @reset_cpu: optional; this CPU goes or comes, by hotplug, suspend or reboot
 *
 * The last five run with IRQs off, @start and @stop also under the runqueue lock.
 */
struct memprof_engine {
	bool (*describe)(struct memprof_info *info);
	int (*check)(struct memprof_control *control);
	int (*claim)(void);
	void (*release)(void);
	void (*prepare)(struct memprof_context *ctx);
	void (*start)(struct memprof_context *ctx);
	void (*stop)(struct memprof_context *ctx);
	bool (*stalled)(void);
	void (*idle)(void);
	void (*reset_cpu)(void);
};

extern const struct memprof_engine memprof_ibs_engine;
extern const struct memprof_engine memprof_timer_engine;

void memprof_ibs_init(void);
void memprof_timer_init(void);
void memprof_init_tests(void);

const struct memprof_engine *memprof_engine(u32 id);
void memprof_describe_engines(struct memprof_info *info);
void memprof_idle_engines(void);
void memprof_reset_engines(void);

/* One claim for each enabled context. @mode is MEMPROF_BUSY_THREADS or _GLOBAL. */
int memprof_claim(u32 id, u32 mode);
void memprof_release(u32 id);

#endif
