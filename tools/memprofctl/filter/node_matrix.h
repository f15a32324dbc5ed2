/* SPDX-License-Identifier: GPL-2.0 */
/* The node matrix: samples by the real ids of the CPU's node and of the page's. */
#ifndef FILTER_NODE_MATRIX_H
#define FILTER_NODE_MATRIX_H

#include "filter/tally.h"
#include "util/vec.h"

struct matrix_row {
	struct tally *items;	/* a vec */
	size_t count, room;
};

/* By node id plus one, and at 0 for an unknown node. A zeroed matrix is empty. */
struct node_matrix {
	DECLARE_VEC(struct matrix_row, rows);
};

void matrix_add(struct node_matrix *matrix, const struct replay_sample *samples, size_t count);
/* Either node may be TRACE_NO_NODE. Never NULL. */
const struct tally *matrix_get(const struct node_matrix *matrix, u16 cpu_node, u16 mem_node);
void matrix_free(struct node_matrix *matrix);

/* The ids along each side, in order: the machine's, those seen, and last TRACE_NO_NODE if seen. */
struct matrix_axes {
	u16 cpu_nodes[TRACE_MAX_NODES + 1], mem_nodes[TRACE_MAX_NODES + 1];
	size_t nr_cpu_nodes, nr_mem_nodes;
};

void matrix_get_axes(const struct node_matrix *matrix, const struct trace_machine *machine,
		     struct matrix_axes *axes);

#endif
