// SPDX-License-Identifier: GPL-2.0
/*
 * Both nodes read and write all of one grid at once, and node 0's memory serves them both.
 * The fix: interleave its pages. Half the accesses stay remote, but the nodes share the load.
 */
#include "example.h"

static struct item *grid;

static NAMED void make_grid(void)
{
	grid = checked(aligned_alloc(numa_pagesize(), nr_items * sizeof(*grid)));
	if (fixed)
		numa_interleave_memory(grid, nr_items * sizeof(*grid), numa_all_nodes_ptr);
}

static void work(int node)
{
	size_t half = nr_items / 2;

	for (int round = 0; round < 16; round++) {
		struct item *mine = grid + (round + node) % 2 * half;

		meet();
		sum(mine, half);
		fill(mine, half);
	}
}

int main(int argc, char **argv)
{
	start(argc, argv);
	make_grid();
	fill(grid, nr_items);
	run_workers(work);
	free(grid);
	return 0;
}
