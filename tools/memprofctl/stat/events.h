/* SPDX-License-Identifier: GPL-2.0 */
/* The groups of ordinary counters that -e names, encoded by libpfm4 for perf_event_open(). */
#ifndef STAT_EVENTS_H
#define STAT_EVENTS_H

#include "cli/value.h"
#include "util/vec.h"

#define MAX_EVENTS 64

struct perf_event_attr;

struct event {
	char *name;			/* as it was typed */
	unsigned int group;		/* 0, 1, 2...; a group's events are neighbours */
	struct perf_event_attr *attr;
	const char *unavailable;	/* why this machine cannot count it, or NULL */
	bool user_only;			/* we may not count the kernel's part */
};

struct events {
	DECLARE_VEC(struct event, list);
};

/* Each word is "a,b", one group, or "{a,b},{c}", several. Returns 0 or an exit status. */
int events_parse(struct events *events, const struct text_list *words);
void events_free(struct events *events);

#endif
