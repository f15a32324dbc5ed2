// SPDX-License-Identifier: GPL-2.0
/*
 * 193 matrices come from one function and reuse each other's addresses, as in a face recogniser
 * that Lachaize, Lepers and Quéma studied (USENIX ATC 2012). One of them, which both nodes keep
 * reading, causes nearly all the remote accesses. The fix: a copy of that one on each node.
 */
#include "example.h"

#define MATRICES	193
#define THE_SHARED_ONE	120

static struct item *weights_for[2];

static NAMED struct item *make_matrix(size_t count)
{
	struct item *matrix = checked(malloc(count * sizeof(*matrix)));

	fill(matrix, count);
	return matrix;
}

static void project(int node)
{
	if (fixed && node == 1)
		weights_for[node] = make_matrix(nr_items);
	for (int image = 0; image < 15; image++) {
		meet();
		sum(weights_for[fixed ? node : 0], nr_items);
	}
}

int main(int argc, char **argv)
{
	start(argc, argv);
	for (int number = 1; number <= MATRICES; number++) {
		size_t count = number == THE_SHARED_ONE ? nr_items : nr_items / 128;
		struct item *matrix = make_matrix(count);

		if (number == THE_SHARED_ONE) {
			weights_for[0] = matrix;
			run_workers(project);
		} else {
			for (int round = 0; round < 8; round++)
				sum(matrix, count);
		}
		free(matrix);
	}
	free(weights_for[1]);
	return 0;
}
