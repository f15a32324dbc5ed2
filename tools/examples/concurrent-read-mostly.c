// SPDX-License-Identifier: GPL-2.0
/*
 * Both nodes search one index at once, and nobody changes it.
 * The fix: a copy on each node.
 */
#include "example.h"

static struct item *index_for[2];

static NAMED void make_index(int node)
{
	index_for[node] = checked(malloc(nr_items * sizeof(struct item)));
	fill(index_for[node], nr_items);
}

static void work(int node)
{
	if (fixed && node == 1)
		make_index(node);
	for (int round = 0; round < 15; round++) {
		meet();
		sum(index_for[fixed ? node : 0], nr_items);
	}
}

int main(int argc, char **argv)
{
	start(argc, argv);
	make_index(0);
	run_workers(work);
	free(index_for[0]);
	free(index_for[1]);
	return 0;
}
