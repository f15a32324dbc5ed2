// SPDX-License-Identifier: GPL-2.0
/* Follows the current thread's user frame pointers, from an NMI. */

#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "sample.h"
#include "user_pages.h"

struct frame {
	u64 next;
	u64 return_address;
};

/* A stray frame pointer may lead to a device, where a read has effects. Frames only go up. */
static bool is_memory(unsigned long address, unsigned long *checked_end)
{
	struct memprof_page page;

	if (address < *checked_end)
		return true;
	if (!memprof_find_page(address, &page) || !page.readable)
		return false;
	*checked_end = (address | (BIT(page.shift) - 1)) + 1;
	return true;
}

static bool read_frame(struct frame *frame, unsigned long address, bool wide,
		       unsigned long *checked_end)
{
	const void __user *from = (const void __user *)address;
	u32 narrow[2];

	if (!access_ok(from, sizeof(*frame)) || !is_memory(address, checked_end) ||
	    !is_memory(address + (wide ? sizeof(*frame) : sizeof(narrow)) - 1, checked_end))
		return false;
	/* User space steers these dependent loads, and the copy does not mask. */
	from = mask_user_address(from);
	if (wide)
		return !copy_from_user_nmi(frame, from, sizeof(*frame));
	if (copy_from_user_nmi(narrow, from, sizeof(narrow)))
		return false;
	*frame = (struct frame){ narrow[0], narrow[1] };
	return true;
}

unsigned int memprof_walk_callers(u64 *callers, unsigned int room, bool from_kernel)
{
	struct pt_regs *regs = task_pt_regs(current);
	bool wide = user_64bit_mode(regs);
	unsigned long address = wide ? regs->bp : (u32)regs->bp;
	unsigned long floor = regs->sp, checked_end = 0;
	unsigned int count = 0;
	struct frame frame;

	if (from_kernel && regs->ip < TASK_SIZE_MAX)
		callers[count++] = regs->ip;

	/* Code without frame pointers leaves anything in the register: frames must go up. */
	while (count < room && address >= floor &&
	       read_frame(&frame, address, wide, &checked_end)) {
		if (!frame.return_address || frame.return_address >= TASK_SIZE_MAX)
			break;
		callers[count++] = frame.return_address;
		floor = address + 1;
		address = frame.next;
	}
	return count;
}
