// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <linux/mempolicy.h>

#include "call.h"
#include "emulator.h"
#include "system.h"
#include "work.h"

#define HUGE_PAGE	(2 * MIB)

void *loop_return, *nest_return;

/*
 * Asking for the frame's address makes even a leaf function set one up. The loop
 * makes up for withheld ops in the same frame, where call chains are the same.
 */
#define DEFINE_LOOP(name, instruction)							\
static void __attribute__((noipa))							\
run_##name(void *area, unsigned long size, unsigned long rounds)			\
{											\
	unsigned long at = 0;								\
	__u32 mark = withheld_ops();							\
											\
	loop_return = ((void **)__builtin_frame_address(0))[1];				\
	do {										\
		asm volatile(#name "_access: " instruction " (%[area], %[at])\n"	\
			     "add %[line], %[at]\n"					\
			     "and %[mask], %[at]\n"					\
			     "dec %[rounds]\n"						\
			     "jnz " #name "_access\n"					\
			     #name "_end:"						\
			     : [at] "+&r" (at), [rounds] "+&r" (rounds)			\
			     : [area] "r" (area), [mask] "r" (size - 1),		\
			       [line] "i" (LINE)					\
			     : "memory", "cc");						\
		rounds = ops_to_make_up(&mark) / LOOP_OPS;				\
	} while (rounds);								\
}											\
extern const char name##_access[], name##_end[];					\
const struct loop name = { run_##name, name##_access, name##_end }

DEFINE_LOOP(loads, "cmpl $0,");
DEFINE_LOOP(other_loads, "cmpl $1,");
DEFINE_LOOP(stores, "movw $1,");
DEFINE_LOOP(locked_adds, "lock addl $1,");
DEFINE_LOOP(prefetches, "prefetcht0");

static char page[PAGE] __attribute__((aligned(PAGE)));

void work(const struct loop *loop, unsigned long samples)
{
	loop->run(page, PAGE, samples * PERIOD / LOOP_OPS);
}

long work_loads(long samples)
{
	work(&loads, samples);
	return 0;
}

void __attribute__((noipa)) nest(unsigned int depth, unsigned long samples)
{
	if (depth) {
		nest(depth - 1, samples);
	} else {
		nest_return = __builtin_return_address(0);
		run_loads(page, PAGE, samples * PERIOD / LOOP_OPS);
	}
	/* Keeps the calls from becoming jumps. */
	asm volatile("");
}

void spin(unsigned long ops)
{
	unsigned long rounds = ops / 64;

	asm volatile("1: .rept 62; nop; .endr; dec %0; jnz 1b" : "+r" (rounds) : : "cc");
}

long make_syscalls(long count)
{
	while (count--)
		syscall(SYS_getppid);
	return 0;
}

void *map_anonymous(size_t size, int flags)
{
	void *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);

	require(area != MAP_FAILED);
	return area;
}

void move_to_node(void *area, size_t size, int node)
{
	unsigned long nodes = 1UL << node;

	must(syscall(SYS_mbind, area, size, MPOL_BIND, &nodes, 8 * sizeof(nodes),
		     MPOL_MF_MOVE | MPOL_MF_STRICT));
}

void *map_on_node(size_t size, int node, int flags, int advice)
{
	char *area = map_anonymous(size + (flags & MAP_HUGETLB ? 0 : HUGE_PAGE), flags);

	area += -address(area) % HUGE_PAGE;
	must(madvise(area, size, advice));
	move_to_node(area, size, node);
	return area;
}

void populate(void *area, size_t size)
{
	must(madvise(area, size, MADV_POPULATE_WRITE));
}
