/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroup of each thread. Samples do not carry one, so it is read from /proc as they come. */
#ifndef STAT_CGROUPS_H
#define STAT_CGROUPS_H

#include <linux/memprof.h>

#include "util/strtab.h"

/* All zeros knows nothing. */
struct cgroups {
	struct strtab paths;
	struct hashmap by_tid;		/* the last that was seen, for when the thread has gone */
	struct hashmap fresh;		/* the tids that have been looked up in this round */
};

/* Looks up every thread that there is, since some may be gone before their samples are read. */
void cgroups_survey(struct cgroups *cgroups);
/* Takes each event as it leaves its ring, to catch threads that will be gone before their turn. */
void cgroups_preview(struct cgroups *cgroups, const struct memprof_record *record);
/* Threads can move, so each is looked up again once a round. */
void cgroups_begin_round(struct cgroups *cgroups);
/* An id in cgroups.paths; 0 if it is not known. */
u32 cgroups_find(struct cgroups *cgroups, u32 tid);
void cgroups_free(struct cgroups *cgroups);

#endif
