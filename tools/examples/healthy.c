// SPDX-License-Identifier: GPL-2.0
/* Each worker allocates, fills and uses its own share of the data. There is nothing to fix. */
#include "example.h"

static NAMED void work(int node)
{
	struct item *share = checked(malloc(nr_items * sizeof(*share)));

	fill(share, nr_items);
	for (int round = 0; round < 15; round++) {
		meet();
		sum(share, nr_items);
	}
	free(share);
}

int main(int argc, char **argv)
{
	start(argc, argv);
	run_workers(work);
	return 0;
}
