// SPDX-License-Identifier: GPL-2.0
/* Per-thread mode, from CREAT or fork to UNLINK or exit. */

#include <linux/anon_inodes.h>
#include <linux/binfmts.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/sched/coredump.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "control.h"
#include "cpu.h"
#include "engine.h"
#include "events.h"
#include "members.h"
#include "virtual.h"

static struct memprof_context *context_of(struct task_struct *task)
{
	return rcu_dereference_protected(task->memprof, lockdep_is_held(&memprof_mutex));
}

/* The thread takes a reference of its own. */
static int link_context(struct memprof_context *ctx, struct task_struct *task)
{
	if (context_of(task))
		return -EEXIST;

	rcu_assign_pointer(task->memprof, ctx);
	/* Pairs with memprof_virtual_exit(): it sees the context, or we see the flag. */
	smp_mb();
	if (READ_ONCE(task->flags) & PF_EXITING) {
		RCU_INIT_POINTER(task->memprof, NULL);
		return -ESRCH;
	}
	refcount_inc(&ctx->references);
	ctx->task = task;
	memprof_overflow_init(ctx);
	return 0;
}

/* Leaves the context stopped, with an empty control and in no ring set. */
static void shut_down(struct memprof_context *ctx)
{
	memprof_stop(ctx);
	memprof_overflow_cancel(ctx);
	memprof_leave(ctx);
	memprof_disable(ctx);
}

/* Takes the context out of its ring set, and with @unlink from its thread too. */
static void retire(struct memprof_context *ctx, bool unlink)
{
	struct memprof_ringset *set = ctx->set;

	shut_down(ctx);
	if (unlink) {
		RCU_INIT_POINTER(ctx->task->memprof, NULL);
		ctx->task = NULL;
	}
	if (ctx->page)
		memprof_write_page(ctx, 0);
	memprof_settle(set);
	if (unlink)
		memprof_context_put(ctx);
}

void memprof_unlink(struct memprof_context *ctx)
{
	if (ctx->task)
		retire(ctx, true);
}

/* Its ring set has ended. Without a descriptor, it would only stand in the next user's way. */
void memprof_dismiss(struct memprof_context *ctx)
{
	retire(ctx, !ctx->descriptors);
}

/* Replaces the control, or fails and changes nothing. */
static int install(struct memprof_context *ctx, const struct memprof_control *control,
		   struct memprof_ringset *set)
{
	struct memprof_ringset *old_set = ctx->set;
	int err = set ? memprof_watch(set, ctx->task) : 0;

	if (err)
		return err;
	err = control->engine ? memprof_claim(control->engine, MEMPROF_BUSY_THREADS) : 0;
	if (err) {
		if (set)
			memprof_unwatch(set, ctx->task);
		return err;
	}

	shut_down(ctx);
	memprof_zero_totals(ctx, control->preserve);
	ctx->privileged |= control->flags & MEMPROF_PRIVILEGED_FLAGS;
	if (control->engine)
		memprof_enable(ctx, control);
	if (set)
		memprof_join(ctx, set);
	memprof_settle(old_set);
	memprof_start(ctx);
	return 0;
}

int memprof_virtual_control(struct memprof_handle *handle, struct memprof_control *control,
			    struct memprof_ringset *set)
{
	struct memprof_context *ctx = handle->ctx;
	bool privileged = control->flags & MEMPROF_PRIVILEGED_FLAGS;

	if (!ctx->task)
		return -ESRCH;
	if (privileged && ctx->exposed)
		return -EACCES;
	if (set && (!memprof_caller_has(&set->rights) || (privileged && !set->rights.privileged)))
		return -EACCES;
	/* An exec that overtakes this check drops the signal. */
	if (control->signal && !memprof_may_signal(ctx->task))
		return -EPERM;
	return install(ctx, control, set);
}

static int handle_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct memprof_context *ctx = ((struct memprof_handle *)file->private_data)->ctx;
	int err = memprof_prepare_mapping(vma, 1, false);
	struct memprof_state_page *page;

	if (err)
		return err;

	page = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!page)
		return -ENOMEM;
	scoped_guard(mutex, &memprof_mutex) {
		if (!ctx->page) {
			memprof_stop(ctx);
			swap(ctx->page, page);
			memprof_start(ctx);
		}
	}
	free_page((unsigned long)page);
	return vm_insert_page(vma, vma->vm_start, virt_to_page(ctx->page));
}

static int handle_release(struct inode *inode, struct file *file)
{
	struct memprof_handle *handle = file->private_data;

	if (handle->ctx) {
		scoped_guard(mutex, &memprof_mutex)
			handle->ctx->descriptors--;
		memprof_context_put(handle->ctx);
	}
	kfree(handle);
	return 0;
}

static const struct file_operations handle_operations = {
	.mmap = handle_mmap,
	.release = handle_release,
};

struct memprof_handle *memprof_handle_of(struct file *file)
{
	return file && file->f_op == &handle_operations ? file->private_data : NULL;
}

/* A user must not get at the context that root has put on their thread. */
static int may_open(struct memprof_context *ctx, const struct memprof_rights *rights)
{
	if (!ctx)
		return -ENOENT;
	if (ctx->privileged && !rights->privileged)
		return -EACCES;
	return ctx->set && !memprof_caller_has(&ctx->set->rights) ? -EACCES : 0;
}

/* Points @handle at @fresh, which becomes the thread's context, or at the one that it has. */
static int attach(struct memprof_handle *handle, struct task_struct *task,
		  struct memprof_context *fresh)
{
	int err;

	if (task->flags & (PF_KTHREAD | PF_USER_WORKER))
		return -EINVAL;

	/* Held across both the check and the link, or a set-uid exec could come between. */
	err = down_read_interruptible(&task->signal->exec_update_lock);
	if (err)
		return -ERESTARTSYS;
	mutex_lock(&memprof_mutex);

	if (!memprof_may_profile(task))
		err = -EACCES;
	else if (fresh)
		err = link_context(fresh, task);
	else
		err = may_open(context_of(task), &handle->rights);
	if (!err) {
		handle->ctx = context_of(task);
		handle->ctx->descriptors++;
		handle->ctx->exposed |= !handle->rights.privileged;
		refcount_inc(&handle->ctx->references);
	}

	mutex_unlock(&memprof_mutex);
	up_read(&task->signal->exec_update_lock);
	return err;
}

static int find_and_attach(struct memprof_handle *handle, pid_t tid, bool create)
{
	struct task_struct *task = tid ? find_get_task_by_vpid(tid) : get_task_struct(current);
	struct memprof_context *fresh;
	int err;

	if (!task)
		return -ESRCH;
	fresh = create ? memprof_context_alloc(-1) : NULL;
	err = create && !fresh ? -ENOMEM : attach(handle, task, fresh);
	if (fresh)
		memprof_context_put(fresh);
	put_task_struct(task);
	return err;
}

struct file *memprof_virtual_open(pid_t tid, bool create)
{
	struct memprof_handle *handle = kzalloc(sizeof(*handle), GFP_KERNEL_ACCOUNT);
	struct file *file;
	int err;

	if (!handle)
		return ERR_PTR(-ENOMEM);
	/* The file comes first, so that nothing can fail once the thread has a context. */
	file = anon_inode_getfile("[memprof]", &handle_operations, handle, O_RDWR);
	if (IS_ERR(file)) {
		kfree(handle);
		return file;
	}
	err = memprof_get_rights(&handle->rights) ?: find_and_attach(handle, tid, create);
	if (err) {
		fput(file);
		return ERR_PTR(err);
	}
	return file;
}

static int inherit(struct memprof_context *parent, struct task_struct *child,
		   struct memprof_context *ctx)
{
	struct memprof_control control = parent->control;
	int err = ctx ? link_context(ctx, child) : -ENOMEM;

	/* Somebody may have attached to the child already. */
	if (err)
		return err;

	control.signal = 0;
	control.signal_after = 0;
	if (!parent->awaits_exec)
		control.flags &= ~MEMPROF_F_START_ON_EXEC;
	err = install(ctx, &control, parent->set);
	if (err)
		memprof_unlink(ctx);
	return err;
}

/*
 * The child is visible in /proc before this runs. So a tool that enables a
 * thread and then lists the threads again finds every child that did not inherit.
 */
void memprof_virtual_fork(struct task_struct *child)
{
	struct memprof_context *parent, *ctx;

	scoped_guard(rcu) {
		parent = rcu_dereference(current->memprof);
		/* Only a hint, which saves an allocation: the test is made again below. */
		if (!parent || !(data_race(parent->control.flags) & MEMPROF_F_INHERIT))
			return;
	}

	ctx = memprof_context_alloc(-1);
	scoped_guard(mutex, &memprof_mutex) {
		parent = context_of(current);
		if (parent && (parent->control.flags & MEMPROF_F_INHERIT) &&
		    inherit(parent, child, ctx) == -ENOMEM && parent->set)
			parent->set->past.missed_threads++;
	}
	if (ctx)
		memprof_context_put(ctx);
}

void memprof_virtual_exec(const struct linux_binprm *bprm)
{
	struct memprof_context *ctx;

	/* exec_update_lock keeps a context from appearing now. */
	if (!rcu_access_pointer(current->memprof))
		return;

	guard(mutex)(&memprof_mutex);
	ctx = context_of(current);
	if (!ctx)
		return;
	if (ctx->control.flags & MEMPROF_F_END_ON_EXEC) {
		memprof_unlink(ctx);
		return;
	}

	/* The first test alone would pass with fs.suid_dumpable set to 1. */
	if (get_dumpable(current->mm) != SUID_DUMP_USER || bprm->secureexec ||
	    (bprm->interp_flags & BINPRM_FLAGS_ENFORCE_NONDUMP)) {
		if (ctx->set)
			memprof_report_detach(ctx->set);
		memprof_unlink(ctx);
		return;
	}

	/* The new image has no handler, and the signal would kill it. */
	memprof_stop(ctx);
	memprof_overflow_cancel(ctx);
	ctx->control.signal = 0;
	ctx->control.signal_after = 0;
	ctx->until_signal = 0;
	ctx->awaits_exec = false;
	memprof_start(ctx);
}

void memprof_virtual_exit(void)
{
	smp_mb();	/* PF_EXITING before the pointer; pairs with link_context() */
	if (!rcu_access_pointer(current->memprof))
		return;

	guard(mutex)(&memprof_mutex);
	if (context_of(current))
		memprof_unlink(context_of(current));
}
