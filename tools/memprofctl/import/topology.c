// SPDX-License-Identifier: GPL-2.0
#include "import/topology.h"
#include "util/bisect.h"

struct trace_node *topology_node(struct topology *topology, u32 id)
{
	struct trace_node *node;
	size_t at = 0;

	while (at < topology->nodes.count && topology->nodes.items[at].id < id)
		at++;
	if (at < topology->nodes.count && topology->nodes.items[at].id == id)
		return &topology->nodes.items[at];
	node = vec_splice(&topology->nodes, at, 0, 1);
	*node = (struct trace_node){ .id = id };
	return node;
}

void topology_set_cpu(struct topology *topology, u32 cpu, u16 node)
{
	while (topology->cpu_nodes.count <= cpu)
		vec_push(&topology->cpu_nodes, TRACE_NO_NODE);
	topology->cpu_nodes.items[cpu] = node;
}

void topology_add_memory(struct topology *topology, u16 node, u64 start, u64 end)
{
	size_t count = topology->extents.count;
	struct extent *last = count ? &topology->extents.items[count - 1] : NULL;

	if (last && last->node == node && last->end == start)
		last->end = end;
	else
		vec_push(&topology->extents, (struct extent){ start, end, node });
}

static int compare_extents(const void *left, const void *right)
{
	const struct extent *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: compare_u64(a->end, b->end);
}

static void remove_overlaps(struct topology *topology)
{
	struct extent *extents = topology->extents.items;
	size_t kept = 0;
	u64 reach = 0;

	vec_sort(&topology->extents, compare_extents);
	for (size_t i = 0; i < topology->extents.count; i++) {
		struct extent next = extents[i];

		if (kept && next.start < extents[kept - 1].end) {
			struct extent *last = &extents[kept - 1];
			u64 cut = max(last->start, next.start);

			/* What is left of an extent after one that lay inside it. */
			if (next.end < last->end) {
				next.start = max(next.end, cut);
				next.end = last->end;
				next.node = last->node;
			} else {
				next.start = reach;
			}
			last->end = cut;
		} else {
			next.start = max(next.start, reach);
		}
		reach = max(reach, next.end);
		if (next.start < next.end)
			extents[kept++] = next;
	}
	topology->extents.count = kept;
}

void topology_publish(struct topology *topology, struct trace_machine *machine)
{
	remove_overlaps(topology);
	machine->nr_cpus = topology->cpu_nodes.count;
	machine->cpu_nodes = topology->cpu_nodes.items;
	machine->nr_nodes = topology->nodes.count;
	machine->nodes = topology->nodes.items;
}

u16 topology_find(const struct topology *topology, u64 phys)
{
	const struct extent *extents = topology->extents.items;
	size_t count = phys ? topology->extents.count : 0;
	size_t at = bisect(i, count, extents[i].end <= phys);

	return at < count && extents[at].start <= phys ? extents[at].node : TRACE_NO_NODE;
}

void topology_free(struct topology *topology)
{
	vec_free(&topology->cpu_nodes);
	vec_free(&topology->nodes);
	vec_free(&topology->extents);
}
