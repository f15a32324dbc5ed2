/* SPDX-License-Identifier: GPL-2.0 */
/* The events of -e, open on what a session samples: each group is read at once, and scaled. */
#ifndef STAT_COUNTERS_H
#define STAT_COUNTERS_H

#include "session/session.h"
#include "stat/events.h"

/* What one event counted over some time. Readings add up. */
struct reading {
	u64 raw;
	u64 enabled, running;	/* nanoseconds */
	double scaled;
};

/* One event on one target. */
struct counter {
	int fd;			/* -1 if the event is unavailable */
	u64 id;			/* the kernel's */
	bool leader;
	struct reading total;	/* since the start */
	struct reading recent;	/* between the last two reads */
};

/* A thread, with those that it starts; or a CPU. */
struct counter_target {
	pid_t pid, tid;		/* -1 for a CPU */
	int cpu;		/* -1 for a thread */
	bool inherit;
	struct counter *counters;	/* one for each event */
};

struct counters {
	struct events *events;
	DECLARE_VEC(struct counter_target, targets);
};

/* Before session_start(). It marks the events that cannot be had. Returns 0 or an exit status. */
int counters_open(struct counters *counters, struct events *events,
		  const struct session_setup *setup);
void counters_read(struct counters *counters);
void counters_close(struct counters *counters);

/* Takes a new total. What it adds is scaled by time enabled over time running. */
void counter_update(struct counter *counter, u64 raw, u64 enabled, u64 running);
void reading_add(struct reading *sum, const struct reading *part);

/* An event that never got a turn on the hardware says nothing, not 0. */
static inline bool reading_is_known(const struct reading *reading)
{
	return reading->running || !reading->enabled;
}

#endif
