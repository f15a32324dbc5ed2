// SPDX-License-Identifier: GPL-2.0
#include "filter/node_matrix.h"

#define NR_SLOTS (TRACE_MAX_NODES + 1)

static size_t slot_of(u32 node)
{
	return node < TRACE_MAX_NODES ? node + 1 : 0;
}

void matrix_add(struct node_matrix *matrix, const struct replay_sample *samples, size_t count)
{
	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		struct matrix_row *row = vec_at(&matrix->rows, slot_of(sample->raw.cpu_node));

		tally_add(vec_at(row, slot_of(sample->raw.mem_node)), sample);
	}
}

const struct tally *matrix_get(const struct node_matrix *matrix, u16 cpu_node, u16 mem_node)
{
	size_t row = slot_of(cpu_node), column = slot_of(mem_node);
	static const struct tally none;

	if (row >= matrix->rows.count || column >= matrix->rows.items[row].count)
		return &none;
	return &matrix->rows.items[row].items[column];
}

void matrix_free(struct node_matrix *matrix)
{
	vec_for_each(row, &matrix->rows)
		vec_free(row);
	vec_free(&matrix->rows);
}

static size_t list_nodes(const bool *present, u16 *nodes)
{
	size_t count = 0;

	for (u16 node = 0; node < TRACE_MAX_NODES; node++)
		if (present[slot_of(node)])
			nodes[count++] = node;
	if (present[slot_of(TRACE_NO_NODE)])
		nodes[count++] = TRACE_NO_NODE;
	return count;
}

void matrix_get_axes(const struct node_matrix *matrix, const struct trace_machine *machine,
		     struct matrix_axes *axes)
{
	bool has_cpus[NR_SLOTS] = {}, has_memory[NR_SLOTS] = {};

	for (u32 cpu = 0; machine->cpu_nodes && cpu < machine->nr_cpus; cpu++)
		if (slot_of(machine->cpu_nodes[cpu]))
			has_cpus[slot_of(machine->cpu_nodes[cpu])] = true;
	for (u32 i = 0; i < machine->nr_nodes; i++)
		has_memory[slot_of(machine->nodes[i].id)] = true;
	for (size_t row = 0; row < matrix->rows.count; row++) {
		for (size_t column = 0; column < matrix->rows.items[row].count; column++) {
			bool seen = matrix->rows.items[row].items[column].samples;

			has_cpus[row] |= seen;
			has_memory[column] |= seen;
		}
	}
	axes->nr_cpu_nodes = list_nodes(has_cpus, axes->cpu_nodes);
	axes->nr_mem_nodes = list_nodes(has_memory, axes->mem_nodes);
}
