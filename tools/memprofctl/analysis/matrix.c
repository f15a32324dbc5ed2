// SPDX-License-Identifier: GPL-2.0
#include "analysis/columns.h"
#include "analysis/matrix.h"
#include "filter/label.h"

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

		table_add(table, cell_count(matrix_count(tally, measure)));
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
