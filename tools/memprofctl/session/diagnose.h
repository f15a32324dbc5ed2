/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a refusal into its cause and the next step. */
#ifndef SESSION_DIAGNOSE_H
#define SESSION_DIAGNOSE_H

#include <memprof/memprof.h>

#include "session/host.h"
#include "util/error.h"

/* Asks the driver for @info, or says why it cannot be reached. */
int diagnose_driver(struct memprof_info *info, struct error *error);

/* Why the driver has no IBS engine on this processor. */
const char *diagnose_no_ibs(const struct host_cpu *cpu);

enum attempt {
	ATTEMPT_RINGS,
	ATTEMPT_THREAD,
	ATTEMPT_GLOBAL,
};

/* Explains errno. @id is the thread, for ATTEMPT_THREAD. Returns -1. */
int diagnose_refusal(enum attempt attempt, int id, struct error *error);

#endif
