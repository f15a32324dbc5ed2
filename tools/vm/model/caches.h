/* SPDX-License-Identifier: GPL-2.0 */
/* Says where an access is served: an L1 and an L2 for each CPU, an L3 for each node. */
#ifndef IBS_CACHES_H
#define IBS_CACHES_H

#include "exec/hwaddr.h"

#define CACHE_LINE_SHIFT	6
#define CACHES_MAX_CPUS		255

/* From near to far: the code compares them. */
enum level {
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_FILL_BUFFER,
	LEVEL_L3,
	LEVEL_PEER_CACHE,
	LEVEL_REMOTE_CACHE,
	LEVEL_DRAM,
	LEVEL_REMOTE_DRAM,
	LEVEL_IO,
	NR_LEVELS
};

struct cpu_caches;

void caches_init(MachineState *machine);
struct cpu_caches *caches_of_cpu(unsigned int cpu);

/* @now is the CPU's op clock. Only the CPU's own thread may call this. */
enum level caches_access(struct cpu_caches *own, hwaddr physical, bool store, uint64_t now);

#endif
