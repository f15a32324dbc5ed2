/* SPDX-License-Identifier: GPL-2.0 */
/* A workload whose answers are known, sampled in this process, and how the samples compare. */
#ifndef SELFCHECK_TRIAL_H
#define SELFCHECK_TRIAL_H

#include "session/session.h"
#include "util/error.h"

/* The linker marks the ends of a section, which tells us the addresses of the workload's loop. */
extern const char loop_start[] asm("__start_selfcheck_loop");
extern const char loop_end[] asm("__stop_selfcheck_loop");

struct score {
	u64 right, all;
};

enum question {
	QUESTION_INSTRUCTION,	/* a load from a buffer comes from the loop */
	QUESTION_ADDRESS,	/* a load of the loop is from the first word of a buffer's line */
	QUESTION_THREAD,	/* and by the buffer's thread, on the chosen CPU */
	QUESTION_NODE,
	QUESTION_CACHE,		/* the small buffer is served by the L1 */
	QUESTION_MEMORY,	/* the large one by memory */
	QUESTION_DISTANCE,	/* which is local or remote as it was placed */
	NR_QUESTIONS
};

struct trial {
	struct memprof_ring_set *rings;
	const struct memprof_control *control;
	unsigned int cpu, cpu_node;
	int memory_node;		/* -1 to leave it to the kernel */
	size_t large_size;		/* a power of two, well above the L3 */

	/* Of the last run. */
	struct score scores[NR_QUESTIONS];
	u64 latency, latency_samples;		/* of the loads from memory */
};

/* Two threads share the CPU and switch often; one reads a small buffer and one a large. */
int trial_run(struct trial *trial, struct error *error);

/* The nanoseconds that one sample adds to a thread, the interrupt included; 0 if lost in noise. */
int trial_cost(struct trial *trial, double *ns, struct error *error);

#endif
