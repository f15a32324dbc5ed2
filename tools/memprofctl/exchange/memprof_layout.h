/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The binary files of MemProf (Lachaize, Lepers and Quéma, 2012) on x86-64: sample format 8 and
 * event format 2. A field called junk may hold anything in a file, and is written as zero.
 */
#ifndef EXCHANGE_MEMPROF_LAYOUT_H
#define EXCHANGE_MEMPROF_LAYOUT_H

#include "util/types.h"

#define MP_SAMPLES_FILE		"ibs.raw"
#define MP_EVENTS_FILE		"perf.raw"
#define MP_ALLOCATIONS_FILE	"data.processed.raw"

#define MP_SAMPLES_VERSION	8
#define MP_EVENTS_VERSION	2
#define MP_PAGE_SHIFT		12

/*
 * ibs.raw is the s32 version, this, each node's first page frame (u64), each node's end (u64),
 * each CPU's node (s32), and then samples, which are therefore not aligned.
 */
struct mp_machine {
	s32 sorted;
	char host[32];		/* not terminated if full */
	s32 period;		/* cycles */
	s32 nr_cpus;
	u32 junk1[3];
	s32 nr_nodes;
	u32 junk2[5];
};

struct mp_sample {
	u64 time;
	u32 cpu;
	u32 junk1;
	u64 ip;
	u32 data1_high, data1_low;
	u32 data2_low;
	u32 data3_high, data3_low;
	u32 junk2;
	u64 addr, phys;
	u32 tid, pid;
	u32 kernel;
	char comm[16];
	u32 junk3[5];
	u64 user_sp;
	u64 kernel_stack;
};

/* perf.raw is this, and then the mappings, the renames and the tasks. */
struct mp_events {
	s32 version;
	u32 nr_mappings, nr_renames, nr_tasks;
};

struct mp_mapping {
	u64 junk1[2];
	u64 time;
	char name[256];		/* not terminated if full */
	u32 name_size;		/* uncut, with its NUL, rounded up to 8 */
	u32 pid, tid;
	u32 junk2;
	u64 start, size, offset;
};

struct mp_rename {
	u64 junk[2];
	u64 time;
	u32 pid, tid;
	char comm[32];
};

struct mp_task {
	u64 junk1[2];
	u64 time;
	u32 pid, parent_pid;
	u32 tid, parent_tid;
	u32 created;		/* 0 at exit */
	u32 junk2;
};

#define MP_TYPE_MALLOC		1	/* a mapping has 100 plus its MAP_* flags */
#define MP_MAX_CALLERS		20

/* data.processed.raw is these, newest first, each followed by its callers (u64). */
struct mp_allocation {
	s32 record_size;
	u32 zero1;
	u64 time, addr;
	s32 tid, pid, cpu;
	s32 size;
	s32 type;
	u32 zero2;
	u64 ip;
	s32 nr_callers;
	u32 zero3;
};

_Static_assert(sizeof(struct mp_machine) == 80 && sizeof(struct mp_sample) == 128 &&
	       sizeof(struct mp_events) == 16 && sizeof(struct mp_mapping) == 320 &&
	       sizeof(struct mp_rename) == 64 && sizeof(struct mp_task) == 48 &&
	       sizeof(struct mp_allocation) == 64, "the layouts are MemProf's");

#endif
