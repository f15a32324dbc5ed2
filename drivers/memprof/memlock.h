/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel memory that user space maps: what it is charged to, and how it may be mapped. */
#ifndef MEMPROF_MEMLOCK_H
#define MEMPROF_MEMLOCK_H

#include <linux/types.h>

struct vm_area_struct;

/* The refund goes to those who were charged, whoever closes the descriptor. */
struct memprof_memlock {
	struct user_struct *user;
	struct mm_struct *mm;
	long user_pages;
	long mm_pages;
};

int memprof_memlock_charge(struct memprof_memlock *charge, long pages);
void memprof_memlock_refund(struct memprof_memlock *charge);
int memprof_prepare_mapping(struct vm_area_struct *vma, unsigned long end_pgoff, bool writable);

#endif
