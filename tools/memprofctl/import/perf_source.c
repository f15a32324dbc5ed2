// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>

#include "import/perf_source.h"

/* Level numbers that are newer than some systems' headers. */
#define NUMBER_L2_BUFFER	5
#define NUMBER_MEMORY_CACHE	6
#define NUMBER_UNCACHED		8

#define REMOTE_CACHE_BITS	(PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)
#define REMOTE_RAM_BITS		(PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)

static u8 level_by_number(u32 number)
{
	static const u8 levels[16] = {
		[PERF_MEM_LVLNUM_L1]		= TRACE_LEVEL_L1,
		[PERF_MEM_LVLNUM_L2]		= TRACE_LEVEL_L2,
		[PERF_MEM_LVLNUM_L3]		= TRACE_LEVEL_L3,
		[PERF_MEM_LVLNUM_L4]		= TRACE_LEVEL_L3,
		[NUMBER_L2_BUFFER]		= TRACE_LEVEL_FILL_BUFFER,
		[NUMBER_MEMORY_CACHE]		= TRACE_LEVEL_L3,
		[NUMBER_UNCACHED]		= TRACE_LEVEL_UNCACHED,
		[PERF_MEM_LVLNUM_CXL]		= TRACE_LEVEL_CXL,
		[PERF_MEM_LVLNUM_IO]		= TRACE_LEVEL_IO,
		[PERF_MEM_LVLNUM_ANY_CACHE]	= TRACE_LEVEL_PEER_CACHE,
		[PERF_MEM_LVLNUM_LFB]		= TRACE_LEVEL_FILL_BUFFER,
		[PERF_MEM_LVLNUM_RAM]		= TRACE_LEVEL_DRAM,
		[PERF_MEM_LVLNUM_PMEM]		= TRACE_LEVEL_PMEM,
	};

	return levels[number];
}

/* With IBS, "remote cache, one hop" is another core complex of the same node. */
static u8 level_by_bits(u32 bits, bool ibs)
{
	static const struct {
		u16 bits;
		u8 level;
	} levels[] = {
		{ PERF_MEM_LVL_UNC, TRACE_LEVEL_UNCACHED },
		{ PERF_MEM_LVL_IO, TRACE_LEVEL_IO },
		{ REMOTE_RAM_BITS, TRACE_LEVEL_REMOTE_DRAM },
		{ PERF_MEM_LVL_LOC_RAM, TRACE_LEVEL_DRAM },
		{ PERF_MEM_LVL_L3, TRACE_LEVEL_L3 },
		{ REMOTE_CACHE_BITS, TRACE_LEVEL_REMOTE_CACHE },
		{ PERF_MEM_LVL_L2, TRACE_LEVEL_L2 },
		{ PERF_MEM_LVL_LFB, TRACE_LEVEL_FILL_BUFFER },
		{ PERF_MEM_LVL_L1, TRACE_LEVEL_L1 },
	};

	if (ibs && (bits & (REMOTE_CACHE_BITS | PERF_MEM_LVL_L3)) == PERF_MEM_LVL_REM_CCE1)
		return TRACE_LEVEL_PEER_CACHE;
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		if (bits & levels[i].bits)
			return levels[i].level;
	}
	return TRACE_LEVEL_UNKNOWN;
}

static u8 on_another_node(u8 level)
{
	switch (level) {
	case TRACE_LEVEL_L2:
	case TRACE_LEVEL_L3:
	case TRACE_LEVEL_PEER_CACHE:
		return TRACE_LEVEL_REMOTE_CACHE;
	case TRACE_LEVEL_DRAM:
		return TRACE_LEVEL_REMOTE_DRAM;
	case TRACE_LEVEL_PMEM:
		return TRACE_LEVEL_REMOTE_PMEM;
	case TRACE_LEVEL_CXL:
		return TRACE_LEVEL_REMOTE_CXL;
	}
	return level;
}

static u8 find_level(union perf_mem_data_src source, bool ibs)
{
	bool peer = source.mem_snoop & PERF_MEM_SNOOP_HITM || source.mem_hops == PERF_MEM_HOPS_0 ||
		    source.mem_snoopx & PERF_MEM_SNOOPX_PEER;
	u8 level = level_by_bits(source.mem_lvl, ibs) ?: level_by_number(source.mem_lvl_num);

	/* A miss names a place where the data was not. */
	if ((source.mem_lvl & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS)) == PERF_MEM_LVL_MISS)
		return TRACE_LEVEL_UNKNOWN;
	if (source.mem_remote && source.mem_hops != PERF_MEM_HOPS_0)
		return on_another_node(level ?: peer ? TRACE_LEVEL_PEER_CACHE : level);
	if (peer && !ibs && (level == TRACE_LEVEL_L2 || level == TRACE_LEVEL_L3))
		return TRACE_LEVEL_PEER_CACHE;
	return level;
}

void perf_decode_source(u64 word, bool ibs, struct trace_sample *sample)
{
	union perf_mem_data_src source = { .val = word };
	u32 tlb = source.mem_dtlb;

	if (source.mem_op & PERF_MEM_OP_STORE)
		sample->op = TRACE_OP_STORE;
	else if (source.mem_op & PERF_MEM_OP_LOAD)
		sample->op = TRACE_OP_LOAD;
	else if (ibs || source.mem_op & (PERF_MEM_OP_PFETCH | PERF_MEM_OP_EXEC))
		sample->op = TRACE_OP_OTHER;
	sample->level = find_level(source, ibs);

	if (source.mem_op & PERF_MEM_OP_STORE && source.mem_op & PERF_MEM_OP_LOAD)
		sample->flags |= TRACE_ALSO_LOAD;
	if (source.mem_lock & PERF_MEM_LOCK_LOCKED)
		sample->flags |= TRACE_LOCKED;
	if (source.mem_snoop & PERF_MEM_SNOOP_HITM)
		sample->flags |= TRACE_DIRTY_HIT;
	if (tlb & PERF_MEM_TLB_MISS && !(tlb & PERF_MEM_TLB_HIT))
		sample->flags |= TRACE_TLB_MISS;
	if (source.mem_lvl & PERF_MEM_LVL_MISS ||
	    (sample->level > TRACE_LEVEL_L1 && sample->level != TRACE_LEVEL_UNCACHED))
		sample->flags |= TRACE_L1_MISS;
}
