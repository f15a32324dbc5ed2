/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A context: the sampling state of one thread or, in global mode, of one CPU.
 *
 * Its @place says who may touch the rest. While it is loaded, that is the CPU
 * named, with IRQs off or in the NMI. While it is stopped, it is the holder of
 * memprof_mutex. While it is ready, nobody writes.
 *
 * The mutex nests inside exec_update_lock and the mmap lock, so user memory is
 * never touched under it, and neither is the CPU hotplug lock taken. A profiled
 * thread needs it to exit, so nothing under it may wait for the OOM killer or be
 * charged to a memory cgroup, which can make the holder sleep for seconds.
 */
#ifndef MEMPROF_CONTEXT_H
#define MEMPROF_CONTEXT_H

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/refcount.h>
#include <linux/workqueue.h>
#include <uapi/linux/memprof.h>

#define MEMPROF_READY		(-1)
#define MEMPROF_STOPPED		(-2)

#define MEMPROF_PRIVILEGED_FLAGS	(MEMPROF_F_KERNEL | MEMPROF_F_PHYS)

/**
 * struct memprof_context - freed an RCU grace period after its last reference
 * @place: the CPU that it is loaded on, MEMPROF_READY or MEMPROF_STOPPED
 * @generation: counts the times that it was loaded
 * @engine: set while it is enabled, and holds a claim
 * @set: the ring set that it has joined
 * @cgroup: global mode's filter
 * @page: the state page, once somebody has mapped it
 * @control: as installed
 * @hardware: the engine's image of @control
 * @count: the engine's progress through the present period
 * @until_signal: samples left before the overflow
 * @overflowed: paused until IRESUME
 * @awaits_exec: enabled, and not to be loaded before the next exec
 * @handler_cycles: stands for sum.handler_ns
 * @sum: the totals, less those that memprof_totals() derives
 * @task: the thread, while linked; the thread holds a reference, and not the reverse
 * @cpu: global mode's CPU, else -1
 * @descriptors: how many are open
 * @exposed: one without privileges has been opened, and its holder may keep @page for ever
 * @privileged: it has sampled with privileges, which its totals may still show
 * @member: in the ring set's list
 * @signal_due: an overflow has not been signalled yet
 * @signal_queued: @signal_work is on the thread's list
 * @signal_irq_work: leaves the NMI
 * @signal_work: sends the signal; holds a reference
 * @references: the thread's or ring set's, and each descriptor's
 * @free_work: frees it
 */
struct memprof_context {
	atomic_t place;
	unsigned int generation;
	const struct memprof_engine *engine;
	struct memprof_ringset *set;
	struct cgroup *cgroup;
	struct memprof_state_page *page;
	struct memprof_control control;
	u64 hardware;
	u64 count;
	u32 until_signal;
	bool overflowed;
	bool awaits_exec;
	u64 handler_cycles;
	struct memprof_sum sum;

	struct task_struct *task;
	int cpu;
	unsigned int descriptors;
	bool exposed;
	bool privileged;
	struct list_head member;

	bool signal_due;
	bool signal_queued;
	struct irq_work signal_irq_work;
	struct callback_head signal_work;

	refcount_t references;
	struct rcu_work free_work;
};

extern struct mutex memprof_mutex;

struct memprof_context *memprof_context_alloc(int cpu);
void memprof_context_put(struct memprof_context *ctx);
void memprof_totals(const struct memprof_context *ctx, struct memprof_sum *sum);
void memprof_zero_totals(struct memprof_context *ctx, u32 preserve);
void memprof_write_page(struct memprof_context *ctx, u64 running_since);

#endif
