/* SPDX-License-Identifier: GPL-2.0 */
/* Global mode: one context for each CPU, owned by a ring set. All under memprof_mutex. */
#ifndef MEMPROF_GLOBAL_H
#define MEMPROF_GLOBAL_H

#include "context.h"
#include "ringset.h"

/* This one takes the mutex itself, after it has allocated. */
int memprof_global_control(struct memprof_ringset *set, struct memprof_cpu_state *state);

int memprof_global_start(struct memprof_ringset *set);
void memprof_global_stop(struct memprof_ringset *set);
int memprof_global_read(struct memprof_ringset *set, struct memprof_cpu_state *state);

#endif
