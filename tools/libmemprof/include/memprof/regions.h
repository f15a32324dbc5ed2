/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets a program measure named regions of itself. Link with -lmemprof.
 *
 *	region = memprof_region_get("parse");		once
 *	memprof_regions_start(NULL);			in each thread
 *	memprof_region_begin(region);
 *	...
 *	memprof_region_end(region);
 *	memprof_region_read(region, &totals);		at any time, in any thread
 *
 * Errors and growing structures are as in <memprof/memprof.h>.
 */
#ifndef MEMPROF_REGIONS_H
#define MEMPROF_REGIONS_H

#include <linux/memprof.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MEMPROF_MAX_REGIONS	256
#define MEMPROF_REGION_COUNTERS	4

struct memprof_region;

struct memprof_regions_config {
	__u64 period;		/* 0 for the default: 65,536 ops, or 250,000 ns */
	__u32 engine;		/* enum memprof_engine_id; NONE takes IBS where there is one */
	__u32 nr_counters;
	/* Hardware events of user mode, as in struct perf_event_attr. They are read by rdpmc. */
	struct {
		__u32 type;
		__u32 reserved;	/* must be 0 */
		__u64 config;
	} counters[MEMPROF_REGION_COUNTERS];
};

/* Over all threads, past and present. A region includes those that are nested in it. */
struct memprof_region_totals {
	__u64 calls;		/* that have ended; a recursive one is part of the outermost */
	__u64 run_ns;		/* on a CPU */
	__u64 samples;		/* the rest, as far as latency_samples, are some of these */
	__u64 loads, stores;
	__u64 local, remote;	/* by the page's node */
	__u64 local_dram, remote_dram;
	__u64 latency;		/* cycles, summed over... */
	__u64 latency_samples;
	struct {
		__u64 value;	/* summed over... */
		__u64 calls;	/* ...the calls in which rdpmc could read it: 0 means unknown */
	} counters[MEMPROF_REGION_COUNTERS];
};

/* The one region of this name, which lasts as long as the process. ENOSPC if there are too many. */
struct memprof_region *memprof_region_get(const char *name);
const char *memprof_region_name(const struct memprof_region *region);

int memprof_regions_start_sized(const struct memprof_regions_config *config, size_t size);

/*
 * Starts sampling the calling thread; EALREADY if it has started. @config may be NULL. A thread
 * that is being recorded shares that sampling, with its engine and period. A counter that the
 * machine or the kernel denies is no error. No descriptor stays open.
 */
static inline int memprof_regions_start(const struct memprof_regions_config *config)
{
	return memprof_regions_start_sized(config, sizeof(*config));
}

/* A thread that exits stops by itself. The child of a fork is stopped, and its totals are zero. */
void memprof_regions_stop(void);

/*
 * Both take a struct memprof_region, typed to serve as a callback's context. They take no lock,
 * make no system call and write only to the thread's own cache lines. They do nothing in a thread
 * that has not started, with NULL, or for an end without a begin.
 */
void memprof_region_begin(void *region);
void memprof_region_end(void *region);

/* The totals of NULL are zeros. */
void memprof_region_read_sized(const struct memprof_region *region,
			       struct memprof_region_totals *totals, size_t size);

static inline void memprof_region_read(const struct memprof_region *region,
				       struct memprof_region_totals *totals)
{
	memprof_region_read_sized(region, totals, sizeof(*totals));
}

#ifdef __cplusplus
}
#endif

#endif
