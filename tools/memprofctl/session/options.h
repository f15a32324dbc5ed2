/* SPDX-License-Identifier: GPL-2.0 */
/* The options that say what to sample and how. A command includes these tables in its own. */
#ifndef SESSION_OPTIONS_H
#define SESSION_OPTIONS_H

#include "cli/option.h"
#include "cli/value.h"

#define DEFAULT_IBS_PERIOD	262144
#define DEFAULT_TIMER_PERIOD	1000000

/* A command may change the defaults before session_open(). */
struct session_options {
	bool all_cpus;
	struct range_list cpus, pids, tids;
	const char *cgroup;
	uint64_t duration;	/* nanoseconds; 0 for no limit */
	bool no_inherit;

	int engine;		/* enum memprof_engine_id; NONE is "auto" */
	uint64_t period;	/* 0 for the engine's default */
	int keep;		/* enum memprof_keep */
	bool cycles;
	bool l3_miss_only;
	uint64_t min_latency;
	bool user_only;
	uint64_t ring_size;	/* of each CPU's ring of samples; 0 to choose */
};

extern struct session_options session_options;

/* -a, -C, -G, -p, -t, --duration and --no-inherit */
extern const struct cli_option session_target_options[];
/* --engine, -c, --cycles, --l3-miss-only, --min-latency and --all-user */
extern const struct cli_option session_engine_options[];
/* --keep and --ring-size, for a command that reads samples */
extern const struct cli_option session_sample_options[];

/* Whether the options rule the timer engine out. */
bool session_needs_ibs(void);

/* "ibs" or "timer"; "all", "memory" or "misses". */
const char *session_engine_name(unsigned int engine);
const char *session_keep_name(unsigned int keep);

#endif
