/* SPDX-License-Identifier: GPL-2.0 */
/* The counts that every report keeps for a group of samples, and what each of them means. */
#ifndef FILTER_TALLY_H
#define FILTER_TALLY_H

#include "replay/replay.h"

struct tally {
	u64 samples;
	u64 local, remote;	/* pages: the CPU's node is, or is not, the page's */
	u64 loads, stores;
	u64 levelled;		/* samples whose level is known */
	u64 local_dram;		/* traffic: a cache hit on a remote page is none of these three */
	u64 remote_dram;
	u64 remote_cache;
	u64 timed;		/* samples whose latency is known */
	u64 latency;		/* their sum, in cycles */
};

#define BASE_PAGE_SHIFT 12

/* A page of unknown or impossible size is taken to be an ordinary one. */
static inline unsigned int sample_page_shift(const struct trace_sample *raw)
{
	return raw->page_shift > BASE_PAGE_SHIFT && raw->page_shift < 64 ? raw->page_shift :
									   BASE_PAGE_SHIFT;
}

/* Samples come in no predictable order, so there is no branch here. */
static inline void tally_add(struct tally *tally, const struct replay_sample *sample)
{
	const struct trace_sample *raw = &sample->raw;
	u32 placed = (raw->cpu_node != TRACE_NO_NODE) & (raw->mem_node != TRACE_NO_NODE);
	u32 remote = placed & (raw->cpu_node != raw->mem_node);
	u32 level = raw->level, op = raw->op, latency = raw->latency;
	u32 dram = level == TRACE_LEVEL_DRAM;

	tally->samples++;
	tally->local += placed - remote;
	tally->remote += remote;
	tally->loads += op == TRACE_OP_LOAD;
	tally->stores += op == TRACE_OP_STORE;
	tally->levelled += level != TRACE_LEVEL_UNKNOWN;
	/* A processor may call all the DRAM of its socket local, though it has several nodes. */
	tally->local_dram += dram & !remote;
	tally->remote_dram += (level == TRACE_LEVEL_REMOTE_DRAM) | (dram & remote);
	tally->remote_cache += level == TRACE_LEVEL_REMOTE_CACHE;
	tally->timed += latency != 0;
	tally->latency += latency;
}

static inline void tally_merge(struct tally *sum, const struct tally *part)
{
	sum->samples += part->samples;
	sum->local += part->local;
	sum->remote += part->remote;
	sum->loads += part->loads;
	sum->stores += part->stores;
	sum->levelled += part->levelled;
	sum->local_dram += part->local_dram;
	sum->remote_dram += part->remote_dram;
	sum->remote_cache += part->remote_cache;
	sum->timed += part->timed;
	sum->latency += part->latency;
}

#endif
