/* SPDX-License-Identifier: GPL-2.0 */
/* Known work: loops whose instructions and addresses a sample can be checked against. */
#ifndef SELFTESTS_WORK_H
#define SELFTESTS_WORK_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define LINE		64
/* The instructions in one round of a loop. The first is its only access. */
#define LOOP_OPS	5

/*
 * run() reaches one line after another of an area whose size is a power of two.
 * It runs longer by whatever a hostile emulator keeps from being sampled.
 */
struct loop {
	void (*run)(void *area, unsigned long size, unsigned long rounds);
	const char *access;
	const char *end;
};

extern const struct loop loads, other_loads, stores, locked_adds, prefetches;

/* Where the last loop returned to, and where each level of nest() above it does. */
extern void *loop_return, *nest_return;

static inline __u64 address(const void *pointer)
{
	return (unsigned long)pointer;
}

static inline bool in_loop(const struct loop *loop, __u64 ip)
{
	return ip >= address(loop->access) && ip < address(loop->end);
}

static inline bool within(__u64 where, const void *area, size_t size)
{
	return where - address(area) < size;
}

/* Runs the loop over one page, for as long as gives so many samples at PERIOD. */
void work(const struct loop *loop, unsigned long samples);
/* work() with loads, fit for a puppet. */
long work_loads(long samples);
/* work() with loads, under @depth more frames. */
void nest(unsigned int depth, unsigned long samples);
/* Runs about so many instructions, none of which reaches memory, and makes up for none. */
void spin(unsigned long ops);
/* Spends its time in the kernel. */
long make_syscalls(long count);

void *map_anonymous(size_t size, int flags);
/* Memory on this node, aligned for huge pages and not yet touched. */
void *map_on_node(size_t size, int node, int flags, int advice);
void move_to_node(void *area, size_t size, int node);
void populate(void *area, size_t size);

#endif
