// SPDX-License-Identifier: GPL-2.0
#include <memprof/memprof.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "convert/convert.h"
#include "convert/records.h"
#include "memprof/ibs_decode.h"

/* A far cache of Zen 1 to 3, which does not say whether its line was modified or owned. */
#define SOURCE_WITHOUT_STATE 4

static const u8 levels[256] = {
	[MEMPROF_LEVEL_L1]		= TRACE_LEVEL_L1,
	[MEMPROF_LEVEL_L2]		= TRACE_LEVEL_L2,
	[MEMPROF_LEVEL_FILL_BUFFER]	= TRACE_LEVEL_FILL_BUFFER,
	[MEMPROF_LEVEL_L3]		= TRACE_LEVEL_L3,
	[MEMPROF_LEVEL_PEER_CACHE]	= TRACE_LEVEL_PEER_CACHE,
	[MEMPROF_LEVEL_REMOTE_CACHE]	= TRACE_LEVEL_REMOTE_CACHE,
	[MEMPROF_LEVEL_DRAM]		= TRACE_LEVEL_DRAM,
	[MEMPROF_LEVEL_REMOTE_DRAM]	= TRACE_LEVEL_REMOTE_DRAM,
	[MEMPROF_LEVEL_PMEM]		= TRACE_LEVEL_PMEM,
	[MEMPROF_LEVEL_CXL]		= TRACE_LEVEL_CXL,
	[MEMPROF_LEVEL_IO]		= TRACE_LEVEL_IO,
	[MEMPROF_LEVEL_UNCACHED]	= TRACE_LEVEL_UNCACHED,
	[MEMPROF_LEVEL_PEER_AGENT]	= TRACE_LEVEL_PEER_AGENT,
};

/* A timer tick that gave no access says nothing about the instruction. */
static const u8 ops[2][256] = {
	[false] = { TRACE_OP_UNKNOWN, TRACE_OP_LOAD, TRACE_OP_STORE },
	[true] = { TRACE_OP_OTHER, TRACE_OP_LOAD, TRACE_OP_STORE },
};

#define RARE_FLAGS	(MEMPROF_SAMPLE_KERNEL | MEMPROF_SAMPLE_LOCKED)
#define RARE_DATA3	(IBS_DATA3_STORE | IBS_DATA3_L2_TLB_MISS | IBS_DATA3_L1_MISS)

static void add_source_details(struct trace_sample *sample, u64 data2)
{
	switch (sample->level) {
	case TRACE_LEVEL_PEER_CACHE:
	case TRACE_LEVEL_REMOTE_CACHE:
		if (ibs_source(data2) != SOURCE_WITHOUT_STATE && !(data2 & IBS_DATA2_HIT_STATE))
			sample->flags |= TRACE_DIRTY_HIT;
		break;
	case TRACE_LEVEL_PMEM:
		if (data2 & IBS_DATA2_REMOTE)
			sample->level = TRACE_LEVEL_REMOTE_PMEM;
		break;
	case TRACE_LEVEL_CXL:
		if (data2 & IBS_DATA2_REMOTE)
			sample->level = TRACE_LEVEL_REMOTE_CXL;
		break;
	}
}

/* Adds what only the registers say. The kernel has zeroed their stale fields. */
static void add_ibs_details(struct trace_sample *sample, u64 data2, u64 data3)
{
	if ((data3 & IBS_DATA3_MEMORY) == IBS_DATA3_MEMORY)
		sample->flags |= TRACE_ALSO_LOAD;
	if (data3 & IBS_DATA3_L2_TLB_MISS)
		sample->flags |= TRACE_TLB_MISS;
	if (data3 & IBS_DATA3_L1_MISS)
		sample->flags |= TRACE_L1_MISS;
	if (data2)
		add_source_details(sample, data2);
}

/* The most common sample, a user load that hits, skips every branch. */
void convert_sample(const struct memprof_record_sample *restrict record, bool raw,
		    struct trace_sample *restrict sample)
{
	bool ibs = record->flags & MEMPROF_SAMPLE_IBS;

	sample->time = record->record.time;
	sample->ip = record->ip;
	sample->addr = record->addr;
	sample->pid = record->record.pid;
	sample->tid = record->record.tid;
	sample->cpu = record->record.header.cpu;
	sample->latency = record->latency;
	/* The kernel's -1 is TRACE_NO_NODE. */
	sample->cpu_node = record->cpu_node;
	sample->mem_node = record->node;
	sample->op = ops[ibs][record->op];
	sample->level = levels[record->level];
	sample->flags = 0;
	sample->page_shift = record->page_shift;
	sample->width = record->width;
	sample->phys = record->phys;
	sample->sp = record->sp;
	memset(sample->ibs, 0, sizeof(sample->ibs));
	sample->chain = (struct trace_chain){};

	if (record->nr_callers) {
		sample->chain.ips = memprof_sample_callers(record);
		sample->chain.depth = record->nr_callers;
	}
	if (unlikely(record->flags & RARE_FLAGS))
		sample->flags = (record->flags & MEMPROF_SAMPLE_KERNEL ? TRACE_KERNEL : 0) |
				(record->flags & MEMPROF_SAMPLE_LOCKED ? TRACE_LOCKED : 0);
	if (!ibs)
		return;
	if (raw)
		memcpy(sample->ibs, record->data, sizeof(sample->ibs));
	if (record->data[2] & RARE_DATA3)
		add_ibs_details(sample, record->data[1], record->data[2]);
}

static void convert_map(const struct memprof_record_map *map, struct trace_event *event)
{
	event->type = TRACE_MAP;
	event->map = (struct trace_map){
		.start = map->start,
		.size = map->size,
		.offset = map->offset,
		.device = makedev(map->major, map->minor),
		.inode = map->inode,
		.flags = TRACE_MAP_MERGED |
			 (map->flags & MEMPROF_MAP_READ ? TRACE_MAP_READ : 0) |
			 (map->flags & MEMPROF_MAP_WRITE ? TRACE_MAP_WRITE : 0) |
			 (map->flags & MEMPROF_MAP_EXEC ? TRACE_MAP_EXEC : 0) |
			 (map->flags & MEMPROF_MAP_SHARED ? TRACE_MAP_SHARED : 0) |
			 (map->flags & MEMPROF_MAP_HUGETLB ? TRACE_MAP_HUGETLB : 0),
		.path = map->flags & MEMPROF_MAP_NAME_LOST ? "[unnamed file]" :
			map->name[0] ? map->name : NULL,
	};
}

static void convert_unmap(const struct memprof_record_unmap *unmap, struct trace_event *event)
{
	event->type = TRACE_UNMAP;
	event->map.start = unmap->start;
	event->map.size = unmap->size;
}

static void convert_remap(const struct memprof_record_remap *remap, struct trace_event *event)
{
	event->type = TRACE_REMAP;
	event->remap.old_start = remap->old_start;
	event->remap.old_size = remap->old_size;
	event->remap.start = remap->start;
	event->remap.size = remap->size;
}

static void convert_task(u32 type, const char *comm, struct trace_event *event)
{
	event->type = type;
	event->task.parent_pid = TRACE_NO_ID;
	event->task.parent_tid = TRACE_NO_ID;
	event->task.comm = comm;
}

static void convert_birth(u32 type, const struct memprof_record_fork *birth,
			  struct trace_event *event)
{
	convert_task(type, birth->comm, event);
	event->task.parent_pid = birth->parent_pid ?: TRACE_NO_ID;
	event->task.parent_tid = birth->parent_tid ?: TRACE_NO_ID;
	event->task.start_time = birth->start_time;
}

static void convert_touch(const struct memprof_record_touch *touch, struct trace_event *event)
{
	event->type = TRACE_TOUCH;
	event->touch.addr = touch->start;
	event->touch.ip = touch->ip;
	event->touch.node = touch->node;
	event->touch.page_shift = touch->page_shift;
}

static void convert_lost(const struct session_record_lost *lost, struct trace_event *event)
{
	event->type = TRACE_LOST;
	event->pid = TRACE_NO_ID;
	event->tid = TRACE_NO_ID;
	event->lost.count = lost->count;
	event->lost.what = lost->kind == MEMPROF_RING_SAMPLES ? TRACE_LOST_SAMPLES :
			   lost->kind == MEMPROF_RING_EVENTS ? TRACE_LOST_EVENTS :
			   TRACE_LOST_TOUCHES;
}

bool convert_event(const struct memprof_record *record, struct trace_event *event)
{
	const struct memprof_record_comm *named = (const void *)record;
	const void *whole = record;

	memset(event, 0, sizeof(*event));
	event->time = record->time;
	event->pid = record->pid;
	event->tid = record->tid;
	event->cpu = record->header.cpu;
	switch (record->header.type) {
	case MEMPROF_RECORD_LOST:
		convert_lost(whole, event);
		return true;
	case SESSION_RECORD_THREAD:
		convert_birth(TRACE_COMM, whole, event);
		return true;
	case MEMPROF_RECORD_MAP:
		convert_map(whole, event);
		break;
	case MEMPROF_RECORD_UNMAP:
		convert_unmap(whole, event);
		break;
	case MEMPROF_RECORD_REMAP:
		convert_remap(whole, event);
		break;
	case MEMPROF_RECORD_COMM:
		convert_task(TRACE_COMM, named->comm, event);
		break;
	case MEMPROF_RECORD_EXEC:
		convert_task(TRACE_EXEC, named->comm, event);
		break;
	case MEMPROF_RECORD_FORK:
		convert_birth(TRACE_FORK, whole, event);
		break;
	case MEMPROF_RECORD_EXIT:
		event->type = TRACE_EXIT;
		break;
	case MEMPROF_RECORD_TOUCH:
		convert_touch(whole, event);
		break;
	default:
		return false;
	}
	/* All the processes outside our pid namespace are 0, and share no address space. */
	return record->pid;
}
