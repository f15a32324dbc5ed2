/* SPDX-License-Identifier: GPL-2.0 */
/* A ring set: every CPU's rings behind one descriptor, and the contexts that write to them. */
#ifndef MEMPROF_RINGSET_H
#define MEMPROF_RINGSET_H

#include <linux/irq_work.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/wait.h>

#include "memlock.h"
#include "rights.h"
#include "ring.h"

#define MEMPROF_NR_RING_KINDS	(MEMPROF_RING_TOUCHES + 1)

struct file;
struct memprof_context;

/* One CPU's part of a set, on that CPU's node. A ring that was not asked for has no data. */
struct memprof_cpu_rings {
	struct memprof_ring ring[MEMPROF_NR_RING_KINDS];
	struct irq_work wakeup;
	struct memprof_ringset *set;
	struct memprof_context *global;
};

/**
 * struct memprof_watch - says that a set gets a process's events
 * @next: another set's watch of the same process
 * @set: the set
 * @threads: how many of the process's threads are its members
 * @rcu: frees it
 */
struct memprof_watch {
	struct memprof_watch __rcu *next;
	struct memprof_ringset *set;
	unsigned int threads;
	struct rcu_head rcu;
};

/**
 * struct memprof_ringset - lives as long as its file
 * @layout: what RINGS_CREATE answered
 * @rights: the creator's
 * @pid_ns: the creator's, in which ids are reported
 * @memlock: what the rings were charged to
 * @controls: the area at offset 0
 * @readers: waiting in poll()
 * @global_watch: its watch of every process, for global mode
 * @members: the contexts that have joined
 * @past: the totals of former members, less what the present ones brought along
 * @global: global mode is running on it
 * @hung_up: it had members, and has none now
 * @cpus: NULL for an impossible CPU
 *
 * memprof_mutex protects @members to @hung_up.
 */
struct memprof_ringset {
	struct memprof_rings layout;
	struct memprof_rights rights;
	struct pid_namespace *pid_ns;
	struct memprof_memlock memlock;
	struct memprof_ring_control *controls;
	wait_queue_head_t readers;
	struct memprof_watch global_watch;

	struct list_head members;
	struct memprof_sum past;
	bool global;
	bool hung_up;

	struct memprof_cpu_rings *cpus[];
};

struct file *memprof_ringset_create(struct memprof_rings *layout);
struct memprof_ringset *memprof_ringset_of(struct file *file);

/* Stamps a record with the time and with @task's ids. Safe in an NMI. */
static __always_inline void memprof_stamp(struct memprof_record *record,
					  const struct memprof_ringset *set,
					  struct task_struct *task)
{
	record->time = ktime_get_raw_fast_ns();
	/* These two stay right after the task has been reaped, while it still runs. */
	if (likely(set->pid_ns == &init_pid_ns)) {
		record->pid = task->tgid;
		record->tid = task->pid;
	} else {
		record->pid = task_tgid_nr_ns(task, set->pid_ns);
		record->tid = task_pid_nr_ns(task, set->pid_ns);
	}
}

#endif
