// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

#include "tracker/stack.h"

/* A stack pointer further than this below the known stack is taken for another stack's. */
#define MAX_GROWTH (16 << 20)

/* pthread_getattr_np() would tell, but it allocates, and may be the very caller of malloc(). */
static __thread struct {
	uint64_t floor;		/* the thread's stack does not reach below this */
	uint64_t low, top;	/* found readable */
} own;

struct stack_view stack_probe(uint64_t addr)
{
	struct stack_view page = { addr & PAGE_MASK };
	int saved_errno = errno;

	/* The kernel reads the mask before it refuses the operation, and changes nothing. */
	if (page.low && syscall(SYS_rt_sigprocmask, -1, page.low, NULL, 8) && errno == EINVAL)
		page.size = PAGE_SIZE;
	errno = saved_errno;
	return page;
}

/* A thread's descriptor is at the top of its stack; the first thread's is far below its own. */
static uint64_t find_top(uint64_t sp)
{
	uint64_t descriptor = (uintptr_t)pthread_self();

	return (sp < descriptor ? descriptor : getauxval(AT_RANDOM)) & PAGE_MASK;
}

static bool grow_to(uint64_t sp)
{
	if (!own.top) {
		own.low = find_top(sp);
		own.top = own.low + PAGE_SIZE;
	}
	if (sp >= own.low)
		return sp < own.top;
	if (sp < own.floor || own.low - sp > MAX_GROWTH)
		return false;
	/* Upwards, because a probe below the first thread's stack would make it grow. */
	for (uint64_t page = sp & PAGE_MASK; page < own.low; page += PAGE_SIZE) {
		if (!stack_probe(page).size) {
			own.floor = page;
			return false;
		}
	}
	own.low = sp & PAGE_MASK;
	return true;
}

struct stack_view stack_view(uint64_t sp)
{
	if ((sp >= own.low && sp < own.top) || grow_to(sp))
		return (struct stack_view){ sp, own.top - sp };
	return (struct stack_view){ (sp - 8) & PAGE_MASK, PAGE_SIZE };
}
