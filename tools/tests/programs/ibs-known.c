// SPDX-License-Identifier: GPL-2.0
/*
 * A program whose every access is known, for judging the IBS model. It needs
 * CPUs 0 and 1 on node 0, and CPU 2 on node 1.
 *
 * Each case has a region of its own, and prints "NAME FUNCTION START SIZE PHYSICAL".
 */
#include <err.h>
#include <fcntl.h>
#include <numaif.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/types.h"

#define LINE		64
#define PAGE		4096ul
#define KB		1024ul
#define HUGE_PAGE	(2048 * KB)
#define FIRST_REGION	0x100000000ul
#define REGION_GAP	0x10000000ul
/* Each case touches this many lines. */
#define TOUCHES		(256 * KB)

#define SWEEP(name, instruction)							\
static __attribute__((noipa)) void name(char *at, size_t size)				\
{											\
	asm volatile("1: " instruction "; add $64, %0; sub $64, %1; jnz 1b"		\
		     : "+r"(at), "+r"(size) : : "rax", "rbx", "rcx", "rdx", "xmm0", "memory"); \
}

SWEEP(load, "mov (%0), %%rax")
SWEEP(store, "mov %%rax, (%0)")
SWEEP(atomic, "lock incq (%0)")
SWEEP(atomic_pair, "lock cmpxchg16b (%0)")
SWEEP(vector, "vmovdqu %%ymm0, (%0)")
SWEEP(masked_vector, "vpcmpeqd %%ymm0, %%ymm0, %%ymm0; vmaskmovps %%ymm0, %%ymm0, (%0)")

static __attribute__((noipa)) void string(char *at, size_t size)
{
	size /= sizeof(uint64_t);
	asm volatile("rep stosq" : "+D"(at), "+c"(size) : "a"(0) : "memory");
}

#define USING(sweep)	.function_name = #sweep, .function = (sweep)

static const struct known_case {
	const char *name;
	const char *function_name;
	void (*function)(char *at, size_t size);
	size_t size;
	int node;
	int writer;	/* if not 0, the CPU that rewrites the region before each sweep */
} cases[] = {
	{ "l1", USING(load), .size = 16 * KB },
	{ "l2", USING(load), .size = 128 * KB },
	{ "l3", USING(load), .size = 1024 * KB },
	{ "dram", USING(load), .size = 8192 * KB },
	{ "remote-dram", USING(load), .size = 8192 * KB, .node = 1 },
	{ "peer-cache", USING(load), .size = 128 * KB, .writer = 1 },
	{ "remote-cache", USING(load), .size = 128 * KB, .writer = 2 },
	{ "store", USING(store), .size = 16 * KB },
	{ "atomic", USING(atomic), .size = 16 * KB },
	{ "atomic-pair", USING(atomic_pair), .size = 16 * KB },
	{ "vector", USING(vector), .size = 16 * KB },
	{ "masked-vector", USING(masked_vector), .size = 16 * KB },
	{ "string", USING(string), .size = 16 * KB },
};

static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %d", cpu);
}

/* Huge pages make the region fall evenly on the caches' sets. */
static char *map_region(uintptr_t address, size_t size, int node)
{
	unsigned long nodes = 1ul << node;
	char *region;

	size = (size + HUGE_PAGE - 1) & -HUGE_PAGE;
	region = mmap((void *)address, size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (region == MAP_FAILED || mbind(region, size, MPOL_BIND, &nodes, 8, 0) ||
	    madvise(region, size, MADV_HUGEPAGE) || madvise(region, size, MADV_POPULATE_WRITE))
		err(1, "a region on node %d", node);
	return region;
}

static size_t physical_address(const char *address)
{
	int fd = open("/proc/self/pagemap", O_RDONLY);
	uint64_t entry;

	if (pread(fd, &entry, sizeof(entry), (uintptr_t)address / PAGE * sizeof(entry)) < 0)
		err(1, "pagemap");
	close(fd);
	return (entry & ((1ull << 55) - 1)) * PAGE;
}

int main(void)
{
	/* An explicit policy keeps NUMA balancing away. */
	if (set_mempolicy(MPOL_LOCAL, NULL, 0))
		err(1, "set_mempolicy");
	move_to(0);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct known_case *known = &cases[i];
		char *region = map_region(FIRST_REGION + i * REGION_GAP, known->size, known->node);

		for (size_t done = 0; done < TOUCHES; done += known->size / LINE) {
			if (known->writer) {
				move_to(known->writer);
				store(region, known->size);
				move_to(0);
			}
			known->function(region, known->size);
		}
		printf("%s %s %zu %zu %zu\n", known->name, known->function_name,
		       (size_t)region, known->size, physical_address(region));
	}
	return 0;
}
