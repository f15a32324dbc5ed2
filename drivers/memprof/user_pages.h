/* SPDX-License-Identifier: GPL-2.0 */
/* Looks at the current thread's memory from an interrupt, and never faults a page in. */
#ifndef MEMPROF_USER_PAGES_H
#define MEMPROF_USER_PAGES_H

#include <linux/types.h>

/**
 * struct memprof_page - what is mapped at a user address
 * @phys: the address's physical address
 * @shift: of the page's size
 * @readable: present, cacheable, ordinary RAM, so that a load has no side effect
 */
struct memprof_page {
	u64 phys;
	u8 shift;
	bool readable;
};

/* Needs IRQs off, which keeps the page tables alive. Returns false if there is no page. */
bool memprof_find_page(unsigned long address, struct memprof_page *page);

#endif
