// SPDX-License-Identifier: GPL-2.0
/* Locked-memory accounting, shared with perf's buffers, and the rules for mappings. */

#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>

#include "memlock.h"

/* perf's own counter, which later 6.12 trees keep apart; the Makefile finds out. */
static atomic_long_t *allowance_used(struct user_struct *user)
{
#ifdef USER_HAS_PERF_MLOCK
	return &user->perf_mlock;
#else
	return &user->locked_vm;
#endif
}

/* Takes from the user's allowance first, and the rest from RLIMIT_MEMLOCK. */
int memprof_memlock_charge(struct memprof_memlock *charge, long pages)
{
	long allowance = (long)(READ_ONCE(sysctl_perf_event_mlock) >> (PAGE_SHIFT - 10)) *
			 num_online_cpus();
	long used;
	u64 pinned;

	charge->user = get_current_user();
	charge->mm = current->mm;
	mmgrab(charge->mm);

	used = atomic_long_read(allowance_used(charge->user));
	do {
		charge->user_pages = clamp(allowance - used, 0L, pages);
	} while (!atomic_long_try_cmpxchg(allowance_used(charge->user), &used,
					  used + charge->user_pages));

	charge->mm_pages = pages - charge->user_pages;
	pinned = atomic64_add_return(charge->mm_pages, &charge->mm->pinned_vm);
	if (charge->mm_pages && pinned > rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT &&
	    !capable(CAP_IPC_LOCK)) {
		memprof_memlock_refund(charge);
		return -EPERM;
	}
	return 0;
}

void memprof_memlock_refund(struct memprof_memlock *charge)
{
	atomic_long_sub(charge->user_pages, allowance_used(charge->user));
	atomic64_sub(charge->mm_pages, &charge->mm->pinned_vm);
	free_uid(charge->user);
	mmdrop(charge->mm);
}

static int refuse_split(struct vm_area_struct *vma, unsigned long address)
{
	return -EINVAL;
}

static const struct vm_operations_struct mapping_operations = {
	.may_split = refuse_split,
};

/* Checks a mapping of an area that ends at @end_pgoff, and sets its flags. */
int memprof_prepare_mapping(struct vm_area_struct *vma, unsigned long end_pgoff, bool writable)
{
	if (!(vma->vm_flags & VM_SHARED) || vma->vm_pgoff >= end_pgoff ||
	    vma_pages(vma) > end_pgoff - vma->vm_pgoff)
		return -EINVAL;
	if (!writable && (vma->vm_flags & VM_WRITE))
		return -EPERM;

	vm_flags_mod(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP, writable ? 0 : VM_MAYWRITE);
	vma->vm_ops = &mapping_operations;
	return 0;
}
