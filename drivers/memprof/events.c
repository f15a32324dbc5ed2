// SPDX-License-Identifier: GPL-2.0
/* The task and address-space hooks. Each writes to every ring set that watches the process. */

#include <linux/dcache.h>
#include <linux/hugetlb.h>
#include <linux/memprof.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "events.h"
#include "members.h"
#include "virtual.h"

/**
 * struct event - a record to be written
 * @type: MEMPROF_RECORD_*
 * @task: whose ids it carries
 * @body: the whole fixed part, with no padding; its struct memprof_record is ignored
 * @size: of @body
 * @name: a string to go after it, or NULL
 */
struct event {
	u16 type;
	struct task_struct *task;
	const void *body;
	size_t size;
	const char *name;
};

static void write_event(struct memprof_ringset *set, const struct event *event)
{
	int kind = event->type == MEMPROF_RECORD_TOUCH ? MEMPROF_RING_TOUCHES : MEMPROF_RING_EVENTS;
	size_t length = event->name ? strlen(event->name) + 1 : 0;
	size_t size = event->size + ALIGN(length, 8);
	struct memprof_cpu_rings *rings;
	void *record;

	guard(preempt)();
	rings = set->cpus[smp_processor_id()];
	if (!rings->ring[kind].data)
		return;
	record = memprof_ring_reserve(&rings->ring[kind], size);
	if (!record)
		return;

	memcpy(record, event->body, event->size);
	if (length)
		memcpy_and_pad(record + event->size, size - event->size, event->name, length, 0);
	memprof_stamp(record, set, event->task);
	memprof_ring_commit(&rings->ring[kind], record, event->type, size);
	if (memprof_ring_wake_due(&rings->ring[kind]))
		irq_work_queue(&rings->wakeup);
}

static void broadcast(u16 type, struct task_struct *task, const void *body, size_t size,
		      const char *name)
{
	struct event event = { type, task, body, size, name };
	struct memprof_watch *watch;

	guard(rcu)();
	for (watch = memprof_first_watch(task); watch; watch = rcu_dereference(watch->next))
		write_event(watch->set, &event);
}

/* Whether anybody wants to hear of this address space from the current thread. */
static bool is_watched(struct mm_struct *mm)
{
	/* Another one is being built by fork or exec, or is reached through ptrace. */
	if (mm != current->mm || (current->flags & PF_KTHREAD))
		return false;

	guard(rcu)();
	return memprof_first_watch(current);
}

void memprof_report_totals(struct memprof_ringset *set, struct task_struct *task,
			   const struct memprof_sum *sum)
{
	struct memprof_record_totals body = { .sum = *sum };

	write_event(set, &(struct event){ MEMPROF_RECORD_TOTALS, task, &body, sizeof(body) });
}

void memprof_report_detach(struct memprof_ringset *set)
{
	struct memprof_record body = {};

	write_event(set, &(struct event){ MEMPROF_RECORD_DETACH, current, &body, sizeof(body) });
}

static void report_name(u16 type, struct task_struct *task)
{
	struct memprof_record_comm body = {};

	strscpy_pad(body.comm, task->comm);
	broadcast(type, task, &body, sizeof(body), NULL);
}

void __memprof_comm(struct task_struct *task)
{
	report_name(MEMPROF_RECORD_COMM, task);
}

void __memprof_exec(const struct linux_binprm *bprm)
{
	/* First, so that a set which loses the thread here hears nothing of the new image. */
	if (IS_ENABLED(CONFIG_MEMPROF_VIRTUAL))
		memprof_virtual_exec(bprm);
	report_name(MEMPROF_RECORD_EXEC, current);
}

void __memprof_fork(struct task_struct *child)
{
	struct memprof_record_fork body = {
		.start_time = child->start_boottime,
		.flags = child->mm && child->mm == current->mm ? MEMPROF_FORK_SHARES_MEMORY : 0,
	};
	struct event event = { MEMPROF_RECORD_FORK, child, &body, sizeof(body) };
	bool user = !(child->flags & (PF_KTHREAD | PF_USER_WORKER));
	struct memprof_watch *watch;

	if (user)
		body.sp = task_pt_regs(child)->sp;
	strscpy_pad(body.comm, child->comm);

	scoped_guard(rcu) {
		for (watch = memprof_first_watch(current); watch;
		     watch = rcu_dereference(watch->next)) {
			body.parent_pid = task_tgid_nr_ns(current, watch->set->pid_ns);
			body.parent_tid = task_pid_nr_ns(current, watch->set->pid_ns);
			write_event(watch->set, &event);
		}
	}
	if (IS_ENABLED(CONFIG_MEMPROF_VIRTUAL) && user)
		memprof_virtual_fork(child);
}

void __memprof_exit(bool last)
{
	struct memprof_record_exit body = { .flags = last ? MEMPROF_EXIT_LAST : 0 };

	broadcast(MEMPROF_RECORD_EXIT, current, &body, sizeof(body), NULL);
	if (IS_ENABLED(CONFIG_MEMPROF_VIRTUAL))
		memprof_virtual_exit();
}

static const char *anonymous_name(struct vm_area_struct *vma)
{
	struct mm_struct *mm = vma->vm_mm;

	if (vma->vm_ops && vma->vm_ops->name)
		return vma->vm_ops->name(vma) ?: "";
	if (vma_is_initial_stack(vma))
		return "[stack]";
	/* Not vma_is_initial_heap(): the break has not been moved yet. */
	if (mm->start_brk && vma->vm_start <= mm->brk && vma->vm_end > mm->start_brk)
		return "[heap]";
	return "";
}

static u32 map_flags(struct vm_area_struct *vma)
{
	return (vma->vm_flags & VM_READ ? MEMPROF_MAP_READ : 0) |
	       (vma->vm_flags & VM_WRITE ? MEMPROF_MAP_WRITE : 0) |
	       (vma->vm_flags & VM_EXEC ? MEMPROF_MAP_EXEC : 0) |
	       (vma->vm_flags & VM_MAYSHARE ? MEMPROF_MAP_SHARED : 0) |
	       (vma->vm_flags & VM_HUGETLB ? MEMPROF_MAP_HUGETLB : 0) |
	       (vma->vm_flags & VM_GROWSDOWN ? MEMPROF_MAP_STACK : 0);
}

/* Stack growth holds the anon_vma lock, so only a file's mapping may allocate. */
void __memprof_map(struct vm_area_struct *vma)
{
	struct memprof_record_map body = {
		.start = vma->vm_start,
		.size = vma->vm_end - vma->vm_start,
		.flags = map_flags(vma),
	};
	char *buffer __free(kfree) = NULL;
	const char *name;

	if (!is_watched(vma->vm_mm))
		return;

	if (vma->vm_file) {
		const struct inode *inode = file_user_inode(vma->vm_file);

		body.offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		body.inode = inode->i_ino;
		body.major = MAJOR(inode->i_sb->s_dev);
		body.minor = MINOR(inode->i_sb->s_dev);
		body.generation = inode->i_generation;

		buffer = kmalloc(PATH_MAX, GFP_KERNEL);
		name = buffer ? d_path(file_user_path(vma->vm_file), buffer, PATH_MAX) : NULL;
		if (IS_ERR_OR_NULL(name)) {
			body.flags |= MEMPROF_MAP_NAME_LOST;
			name = "";
		}
	} else {
		name = anonymous_name(vma);
	}
	broadcast(MEMPROF_RECORD_MAP, current, &body, sizeof(body), name);
}

void __memprof_unmap(struct mm_struct *mm, unsigned long start, unsigned long end)
{
	struct memprof_record_unmap body = { .start = start, .size = end - start };

	if (is_watched(mm))
		broadcast(MEMPROF_RECORD_UNMAP, current, &body, sizeof(body), NULL);
}

void __memprof_remap(unsigned long old_start, unsigned long old_size,
		     unsigned long start, unsigned long size)
{
	struct memprof_record_remap body = {
		.old_start = old_start, .old_size = old_size, .start = start, .size = size,
	};

	broadcast(MEMPROF_RECORD_REMAP, current, &body, sizeof(body), NULL);
}

void __memprof_touch(struct folio *folio, struct vm_area_struct *vma, unsigned long start)
{
	struct memprof_record_touch body = {
		.start = start & PAGE_MASK,
		.node = folio_nid(folio),
		.cpu_node = cpu_to_node(raw_smp_processor_id()),
		.page_shift = folio_shift(folio),
		.flags = vma->vm_flags & VM_MAYSHARE ? MEMPROF_TOUCH_SHARED : 0,
	};

	if (!is_watched(vma->vm_mm))
		return;
	/* In the middle of an exec, the saved registers are still the old image's. */
	if (!(current->flags & PF_USER_WORKER) && !current->in_execve)
		body.ip = task_pt_regs(current)->ip;
	broadcast(MEMPROF_RECORD_TOUCH, current, &body, sizeof(body), NULL);
}
