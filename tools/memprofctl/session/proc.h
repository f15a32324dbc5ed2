/* SPDX-License-Identifier: GPL-2.0 */
/* Describes, from /proc, the threads and mappings that were there before sampling began. */
#ifndef SESSION_PROC_H
#define SESSION_PROC_H

#include "session/collect.h"

struct id_list {
	pid_t *items;
	size_t count, room;
};

/* Appends the threads of @pid, or with 0 all processes. Returns -1 with errno if it cannot. */
int proc_list(pid_t pid, struct id_list *ids);

struct description {
	struct collector *collector;
	u64 time;
	unsigned int hidden;	/* processes whose mappings we may not read */
};

/* What has gone meanwhile is passed over. */
void describe_thread(struct description *description, pid_t pid, pid_t tid);
/* Returns false if the thread shows none: it is the kernel's, or has exited. */
bool describe_mappings(struct description *description, pid_t pid, pid_t tid);
void describe_process(struct description *description, pid_t pid);
void describe_everything(struct description *description);

#endif
