// SPDX-License-Identifier: GPL-2.0
/*
 * Two stages of a pipeline take turns with one buffer, from different nodes.
 * The fix: both run on the buffer's node.
 */
#include "example.h"

static struct item *buffer;

static NAMED void make_buffer(void)
{
	buffer = checked(malloc(nr_items * sizeof(*buffer)));
}

static void work(int stage)
{
	if (fixed)
		move_to(0);
	for (int turn = 0; turn < 6; turn++) {
		for (int round = 0; turn % 2 == stage && round < 5; round++)
			sum(buffer, nr_items);
		meet();
	}
}

int main(int argc, char **argv)
{
	start(argc, argv);
	make_buffer();
	fill(buffer, nr_items);
	run_workers(work);
	free(buffer);
	return 0;
}
