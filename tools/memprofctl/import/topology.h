/* SPDX-License-Identifier: GPL-2.0 */
/* The nodes of the recorded machine: their CPUs and their physical memory. */
#ifndef IMPORT_TOPOLOGY_H
#define IMPORT_TOPOLOGY_H

#include "trace/records.h"
#include "util/vec.h"

struct extent {
	u64 start, end;
	u16 node;
};

/* All zeros is a machine of which nothing is known. Callers keep ids within a trace's limits. */
struct topology {
	DECLARE_VEC(u16, cpu_nodes);
	DECLARE_VEC(struct trace_node, nodes);
	DECLARE_VEC(struct extent, extents);
};

struct trace_node *topology_node(struct topology *topology, u32 id);
void topology_set_cpu(struct topology *topology, u32 cpu, u16 node);
void topology_add_memory(struct topology *topology, u16 node, u64 start, u64 end);
/* Call it after any change. Memory that two nodes claim is given to neither. */
void topology_publish(struct topology *topology, struct trace_machine *machine);
u16 topology_find(const struct topology *topology, u64 phys);
void topology_free(struct topology *topology);

#endif
