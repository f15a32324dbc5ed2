/* SPDX-License-Identifier: GPL-2.0 */
/* Per-thread mode: contexts that belong to a thread, and their descriptors. */
#ifndef MEMPROF_VIRTUAL_H
#define MEMPROF_VIRTUAL_H

#include "context.h"
#include "rights.h"

struct file;
struct linux_binprm;

/* What a context's descriptor refers to. */
struct memprof_handle {
	struct memprof_context *ctx;
	struct memprof_rights rights;
};

struct memprof_handle *memprof_handle_of(struct file *file);

/* CREAT or OPEN. Returns a file that is not installed yet. */
struct file *memprof_virtual_open(pid_t tid, bool create);

/* Under memprof_mutex. @set is the one that @control names, if any. */
int memprof_virtual_control(struct memprof_handle *handle, struct memprof_control *control,
			    struct memprof_ringset *set);
void memprof_unlink(struct memprof_context *ctx);
void memprof_dismiss(struct memprof_context *ctx);

void memprof_virtual_fork(struct task_struct *child);
void memprof_virtual_exec(const struct linux_binprm *bprm);
void memprof_virtual_exit(void);

/* The overflow signal. All but the first are under memprof_mutex. */
void memprof_overflow_init(struct memprof_context *ctx);
void memprof_overflow_cancel(struct memprof_context *ctx);
int memprof_overflow_resume(struct memprof_context *ctx);

#endif
