/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a stack without ever faulting, however wrong the unwinding tables are. */
#ifndef TRACKER_STACK_H
#define TRACKER_STACK_H

#include <stdbool.h>
#include <stdint.h>

/* A range that is known to be readable for the length of one walk. */
struct stack_view {
	uint64_t low, size;
};

/* All of the thread's own stack above @sp, or one page of another, such as a coroutine's. */
struct stack_view stack_view(uint64_t sp);

/* The page around @addr, if it is readable; else an empty view. Costs a system call. */
struct stack_view stack_probe(uint64_t addr);

static inline bool stack_read(struct stack_view *view, uint64_t addr, uint64_t *value)
{
	if (addr % 8)
		return false;
	if (addr - view->low >= view->size) {
		*view = stack_probe(addr);
		if (!view->size)
			return false;
	}
	*value = *(const uint64_t *)addr;
	return true;
}

#endif
