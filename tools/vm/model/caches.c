// SPDX-License-Identifier: GPL-2.0
/*
 * Coherence needs no messages and no lock. A directory holds a version for
 * each line of RAM, and the CPU that has it modified, if any. A CPU that
 * starts to write a line moves its version on, which voids every other copy.
 * Two CPUs that race can give one access the wrong level, and nothing worse.
 */
#include "qemu/osdep.h"
#include "qemu/units.h"
#include "hw/boards.h"
#include "hw/i386/x86.h"
#include "sysemu/numa.h"
#include "caches.h"

#define L1_LINES	(32 * KiB >> CACHE_LINE_SHIFT)
#define L2_LINES	(256 * KiB >> CACHE_LINE_SHIFT)
#define L3_LINES	(2 * MiB >> CACHE_LINE_SHIFT)
#define L1_WAYS		4
#define L2_WAYS		8
#define L3_WAYS		16

/* For this many ops after a miss, the line is still on its way. */
#define FILL_OPS	4

/* A directory entry is version << 8 | writer; a cache's tag is (line + 1) << 24 | version. */
#define WRITER_BITS	8
#define WRITER_MASK	((1u << WRITER_BITS) - 1)
#define VERSION_BITS	24

struct cpu_caches {
	uint64_t l1[L1_LINES];
	uint64_t l2[L2_LINES];
	uint64_t *l3;
	uint64_t filling_line;
	uint64_t filled_at;
	unsigned int writer;	/* the CPU's number + 1 */
	unsigned int node;
};

static struct cpu_caches *all_caches;
static uint32_t *directory;
static const NumaState *numa;
static uint64_t ram_size, low_ram_size, high_ram_start;

void caches_init(MachineState *machine)
{
	uint64_t *l3 = g_new0(uint64_t, MAX(machine->numa_state->num_nodes, 1) * L3_LINES);

	numa = machine->numa_state;
	ram_size = machine->ram_size;
	low_ram_size = X86_MACHINE(machine)->below_4g_mem_size;
	high_ram_start = X86_MACHINE(machine)->above_4g_mem_start;
	directory = g_new0(uint32_t, ram_size >> CACHE_LINE_SHIFT);
	all_caches = g_new0(struct cpu_caches, machine->smp.cpus);
	for (unsigned int cpu = 0; cpu < machine->smp.cpus; cpu++) {
		struct cpu_caches *own = &all_caches[cpu];

		own->writer = cpu + 1;
		own->node = machine->possible_cpus->cpus[cpu].props.node_id;
		own->l3 = l3 + own->node * L3_LINES;
	}
}

struct cpu_caches *caches_of_cpu(unsigned int cpu)
{
	return &all_caches[cpu];
}

/* The place of an address in RAM without its holes; ram_size or more if it is not RAM. */
static uint64_t ram_offset(hwaddr physical)
{
	if (physical < low_ram_size)
		return physical;
	return physical < high_ram_start ? ram_size : physical - high_ram_start + low_ram_size;
}

static unsigned int home_node(uint64_t offset)
{
	int node = 0;

	while (node < numa->num_nodes - 1 && offset >= numa->nodes[node].node_mem)
		offset -= numa->nodes[node++].node_mem;
	return node;
}

static uint64_t make_tag(uint64_t line, uint32_t entry)
{
	return (line + 1) << VERSION_BITS | entry >> WRITER_BITS;
}

static inline uint64_t *find_set(uint64_t *cache, size_t lines, size_t ways, uint64_t tag)
{
	return cache + (tag >> VERSION_BITS) % (lines / ways) * ways;
}

static inline bool holds(uint64_t *cache, size_t lines, size_t ways, uint64_t tag)
{
	uint64_t *set = find_set(cache, lines, ways, tag);

	for (size_t way = 0; way < ways; way++)
		if (qatomic_read(&set[way]) == tag)
			return true;
	return false;
}

/* Makes @tag the most recent of its set. Returns the tag that it replaces. */
static inline uint64_t install(uint64_t *cache, size_t lines, size_t ways, uint64_t tag)
{
	uint64_t *set = find_set(cache, lines, ways, tag);
	uint64_t carried = tag;

	for (size_t way = 0; way < ways; way++) {
		uint64_t found = qatomic_read(&set[way]);

		qatomic_set(&set[way], carried);
		carried = found;
		if (found >> VERSION_BITS == tag >> VERSION_BITS)
			break;
	}
	return carried;
}

static enum level serve_miss(struct cpu_caches *own, uint64_t offset, uint64_t tag,
			     unsigned int writer, bool in_l3)
{
	if (writer && writer != own->writer) {
		struct cpu_caches *other = &all_caches[writer - 1];

		if (holds(other->l1, L1_LINES, L1_WAYS, tag) ||
		    holds(other->l2, L2_LINES, L2_WAYS, tag))
			return other->node == own->node ? LEVEL_PEER_CACHE : LEVEL_REMOTE_CACHE;
		if (other->node != own->node && holds(other->l3, L3_LINES, L3_WAYS, tag))
			return LEVEL_REMOTE_CACHE;
	}
	if (in_l3)
		return LEVEL_L3;
	return home_node(offset) == own->node ? LEVEL_DRAM : LEVEL_REMOTE_DRAM;
}

enum level caches_access(struct cpu_caches *own, hwaddr physical, bool store, uint64_t now)
{
	uint64_t offset = ram_offset(physical), line = offset >> CACHE_LINE_SHIFT;
	uint64_t tag, new_tag;
	uint32_t entry, new_entry;
	bool in_l1, in_l2, in_l3;

	if (offset >= ram_size)
		return LEVEL_IO;

	entry = qatomic_read(&directory[line]);
	if ((entry & WRITER_MASK) == own->writer)
		new_entry = entry;
	else if (store)
		new_entry = (entry | WRITER_MASK) + 1 + own->writer;
	else
		new_entry = entry & ~WRITER_MASK;
	if (new_entry != entry)
		qatomic_set(&directory[line], new_entry);

	tag = make_tag(line, entry);
	new_tag = make_tag(line, new_entry);
	in_l1 = install(own->l1, L1_LINES, L1_WAYS, new_tag) == tag;
	if (in_l1 && new_tag == tag)
		return line == own->filling_line && now < own->filled_at ?
		       LEVEL_FILL_BUFFER : LEVEL_L1;

	in_l2 = install(own->l2, L2_LINES, L2_WAYS, new_tag) == tag;
	if (in_l2 && new_tag == tag)
		return LEVEL_L2;

	in_l3 = install(own->l3, L3_LINES, L3_WAYS, new_tag) == tag;
	if (in_l1 || in_l2)
		return in_l1 ? LEVEL_L1 : LEVEL_L2;

	own->filling_line = line;
	own->filled_at = now + FILL_OPS;
	return serve_miss(own, offset, tag, entry & WRITER_MASK, in_l3);
}
