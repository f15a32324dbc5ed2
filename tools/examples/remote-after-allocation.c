// SPDX-License-Identifier: GPL-2.0
/*
 * The main thread fills a table, which puts it on node 0. Only a worker on node 1 uses it.
 * The fix: that worker fills it.
 */
#include "example.h"

static struct item *table;

static NAMED void make_table(void)
{
	table = checked(malloc(nr_items * sizeof(*table)));
}

static void work(int node)
{
	if (node != 1)
		return;
	if (fixed)
		fill(table, nr_items);
	for (int round = 0; round < 30; round++)
		sum(table, nr_items);
}

int main(int argc, char **argv)
{
	start(argc, argv);
	make_table();
	if (!fixed)
		fill(table, nr_items);
	run_workers(work);
	free(table);
	return 0;
}
