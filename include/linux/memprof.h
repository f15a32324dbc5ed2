/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hooks by which the core kernel calls memprof. Each is a NOP while nobody
 * profiles, and nothing at all without CONFIG_MEMPROF.
 */
#ifndef _LINUX_MEMPROF_H
#define _LINUX_MEMPROF_H

#include <linux/jump_label.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>

struct folio;
struct linux_binprm;
struct vm_area_struct;

DECLARE_STATIC_KEY_FALSE(memprof_key);

static __always_inline bool memprof_in_use(void)
{
	return IS_ENABLED(CONFIG_MEMPROF) && static_branch_unlikely(&memprof_key);
}

void __memprof_switch_out(void);
void __memprof_switch_in(void);
void __memprof_fork(struct task_struct *child);
void __memprof_exec(const struct linux_binprm *bprm);
void __memprof_exit(bool last);
void __memprof_comm(struct task_struct *task);
void __memprof_map(struct vm_area_struct *vma);
void __memprof_unmap(struct mm_struct *mm, unsigned long start, unsigned long end);
void __memprof_remap(unsigned long old_start, unsigned long old_size,
		     unsigned long start, unsigned long size);
void __memprof_touch(struct folio *folio, struct vm_area_struct *vma, unsigned long start);

/* Exclusive use of the IBS op unit, against perf. */
int amd_ibs_op_claim(void);
void amd_ibs_op_release(void);
bool amd_ibs_op_used_by_perf(void);

/* The IBS interrupt. Not behind the key, since nothing bounds how late an NMI can be. */
#ifdef CONFIG_MEMPROF
int memprof_ibs_nmi(void);
#else
static inline int memprof_ibs_nmi(void)
{
	return 0;
}
#endif

/* Not behind the key: a child must never keep its parent's pointer. */
static inline void memprof_task_init(struct task_struct *task)
{
#ifdef CONFIG_MEMPROF_VIRTUAL
	RCU_INIT_POINTER(task->memprof, NULL);
#endif
}

/* Both run on the thread concerned, with IRQs off and the runqueue locked. */
static __always_inline void memprof_switch_out(void)
{
	if (memprof_in_use())
		__memprof_switch_out();
}

static __always_inline void memprof_switch_in(void)
{
	if (memprof_in_use())
		__memprof_switch_in();
}

/* The child is visible and has not run yet. May sleep. */
static inline void memprof_fork(struct task_struct *child)
{
	if (memprof_in_use())
		__memprof_fork(child);
}

/* The new credentials are in place and exec_update_lock is held. May sleep. */
static inline void memprof_exec(const struct linux_binprm *bprm)
{
	if (memprof_in_use())
		__memprof_exec(bprm);
}

/* PF_EXITING is set and the address space still exists. May sleep. */
static inline void memprof_exit(bool last)
{
	if (memprof_in_use())
		__memprof_exit(last);
}

/* At exec the name is reported by memprof_exec(), after its security check. */
static inline void memprof_comm(struct task_struct *task, bool exec)
{
	if (memprof_in_use() && !exec)
		__memprof_comm(task);
}

/* These three run under the mmap lock, which orders their time stamps. */
static inline void memprof_map(struct vm_area_struct *vma)
{
	if (memprof_in_use())
		__memprof_map(vma);
}

static inline void memprof_unmap(struct mm_struct *mm, unsigned long start, unsigned long end)
{
	if (memprof_in_use())
		__memprof_unmap(mm, start, end);
}

static inline void memprof_remap(unsigned long old_start, unsigned long old_size,
				 unsigned long start, unsigned long size)
{
	if (memprof_in_use())
		__memprof_remap(old_start, old_size, start, size);
}

/* A new folio is being mapped at @start. A page table lock may be held. */
static inline void memprof_touch(struct folio *folio, struct vm_area_struct *vma,
				 unsigned long start)
{
	if (memprof_in_use())
		__memprof_touch(folio, vma, start);
}

#endif /* _LINUX_MEMPROF_H */
