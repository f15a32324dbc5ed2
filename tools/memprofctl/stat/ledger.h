/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One interval's counts: the total, and a row for each thread, CPU or cgroup. The kernel keeps the
 * total, and each CPU's in global mode, and loses none of it. Other rows are tallied from samples.
 */
#ifndef STAT_LEDGER_H
#define STAT_LEDGER_H

#include "replay/tasks.h"
#include "stat/cgroups.h"
#include "stat/counters.h"

enum split {
	SPLIT_NONE,
	SPLIT_THREAD,
	SPLIT_CPU,
	SPLIT_CGROUP,
};

struct ledger_row {
	u32 key;			/* a thread's id in tasks, a CPU, or a cgroup's id */
	struct memprof_sum sum;
	struct reading *readings;	/* by event; NULL if -e cannot be told apart for this row */
};

/* Set the first four; the rest starts as zeros. */
struct ledger {
	enum split split;
	bool from_samples;
	struct session *session;
	struct counters *counters;

	struct ledger_row total;
	DECLARE_VEC(struct ledger_row, rows);
	struct hashmap by_key;
	struct tasks tasks;
	struct cgroups cgroups;
	struct memprof_sum whole;		/* since the start, as last read */
	DECLARE_VEC(struct memprof_sum, cpu_wholes);
};

bool split_needs_samples(enum split split, enum session_mode mode);
bool split_has_readings(enum split split, enum session_mode mode);

void ledger_add_record(struct ledger *ledger, const struct memprof_record *record);
/* Adds what the kernel and the counters have counted since the last call. */
void ledger_read(struct ledger *ledger);
/* CPUs in order, the rest by remote accesses. Nothing can be added until ledger_clear(). */
void ledger_sort(struct ledger *ledger);
/* Begins the next interval. */
void ledger_clear(struct ledger *ledger);
void ledger_free(struct ledger *ledger);

#endif
