// SPDX-License-Identifier: GPL-2.0
/*
 * Each thread has a counter of its own, and the two lie in one cache line.
 * The fix: a line for each.
 */
#include "example.h"

#define LINE 64

static volatile long *counters;

static NAMED void make_counters(void)
{
	counters = memset(checked(aligned_alloc(LINE, 2 * LINE)), 0, 2 * LINE);
}

static NAMED void count(volatile long *counter)
{
	for (size_t i = 0; i < nr_items; i++)
		*counter += 1;
}

static void work(int node)
{
	for (int round = 0; round < 15; round++) {
		meet();
		count(&counters[fixed ? node * LINE / sizeof(long) : (size_t)node]);
	}
}

int main(int argc, char **argv)
{
	start(argc, argv);
	make_counters();
	run_workers(work);
	free((void *)counters);
	return 0;
}
