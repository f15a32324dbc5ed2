// SPDX-License-Identifier: GPL-2.0
#include "filter/label.h"
#include "report/columns.h"
#include "report/matrix.h"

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

static char *node_label(const char *prefix, u16 node, const char *unknown)
{
	return node == TRACE_NO_NODE ? xstrdup(unknown) : xasprintf("%s%u", prefix, node);
}

static void add_grid_row(const struct node_matrix *matrix, const struct matrix_axes *axes,
			 u16 cpu_node, enum matrix_measure measure, struct table *table)
{
	char *label = node_label("node ", cpu_node, "unknown");
	struct tally sum = {};

	table_add(table, cell_text(label));
	free(label);
	for (size_t i = 0; i < axes->nr_mem_nodes; i++) {
		const struct tally *tally = matrix_get(matrix, cpu_node, axes->mem_nodes[i]);

		table_add(table, cell_count(measure == MATRIX_PAGES ? tally->samples :
					    tally->local_dram + tally->remote_dram));
		tally_merge(&sum, tally);
	}
	if (measure == MATRIX_PAGES)
		table_add(table, cell_percent(sum.remote, sum.local + sum.remote));
	else
		table_add(table, cell_percent(sum.remote_dram, sum.local_dram + sum.remote_dram));
}

void matrix_add_grid(const struct node_matrix *matrix, const struct trace_machine *machine,
		     enum matrix_measure measure, struct document *document)
{
	struct table *table = document_add_table(document, NULL, measure == MATRIX_PAGES ?
						 "Samples by the page's node, cache hits included" :
						 "DRAM traffic: the samples that DRAM served");
	struct matrix_axes axes;

	matrix_get_axes(matrix, machine, &axes);
	table_add_column(table, "CPU on", NULL, 0);
	for (size_t i = 0; i < axes.nr_mem_nodes; i++) {
		char *label = node_label("to node ", axes.mem_nodes[i], "unknown");

		table_add_column(table, label, NULL, 0);
		free(label);
	}
	table_add_column(table, "Remote", NULL, 0);
	for (size_t i = 0; i < axes.nr_cpu_nodes; i++)
		add_grid_row(matrix, &axes, axes.cpu_nodes[i], measure, table);
}

static struct cell distance(const struct trace_machine *machine, u16 from, u16 to)
{
	u32 count = machine->nr_nodes, row = count, column = count;

	for (u32 i = 0; i < count; i++) {
		if (machine->nodes[i].id == from)
			row = i;
		if (machine->nodes[i].id == to)
			column = i;
	}
	if (!machine->distances || row == count || column == count)
		return cell_unknown();
	return cell_count(machine->distances[row * count + column]);
}

static void add_pair_names(const struct trace_machine *machine, u16 cpu_node, u16 mem_node,
			   struct table *table)
{
	char *from = node_label("", cpu_node, "?"), *to = node_label("", mem_node, "?");

	table_add_format(table, "%s->%s", from, to);
	table_add(table, cell_node(cpu_node));
	table_add(table, cell_node(mem_node));
	table_add(table, distance(machine, cpu_node, mem_node));
	free(from);
	free(to);
}

void matrix_add_pairs(const struct node_matrix *matrix, const struct trace_machine *machine,
		      const struct tally *whole, struct table *table)
{
	static const struct column columns[] = {
		{ "name" }, { "cpu_node" }, { "mem_node" }, { "distance" }, {}
	};
	struct matrix_axes axes;

	matrix_get_axes(matrix, machine, &axes);
	table_add_columns(table, columns);
	tally_add_columns(table);
	for (size_t row = 0; row < axes.nr_cpu_nodes; row++) {
		for (size_t column = 0; column < axes.nr_mem_nodes; column++) {
			u16 cpu_node = axes.cpu_nodes[row], mem_node = axes.mem_nodes[column];
			const struct tally *tally = matrix_get(matrix, cpu_node, mem_node);

			if (!tally->samples)
				continue;
			add_pair_names(machine, cpu_node, mem_node, table);
			tally_add_cells(table, tally, whole);
		}
	}
}
