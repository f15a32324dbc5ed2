/* SPDX-License-Identifier: GPL-2.0 */
/* A run and its findings told in sentences, for the terminal and the HTML page alike. */
#ifndef VERDICT_STORY_H
#define VERDICT_STORY_H

#include "verdict/finding.h"

/* What to say of an anonymous mapping, which an allocator that we cannot see may have carved up. */
#define WHOLE_MAPPING "a whole mapping: if it is a pool, name its pieces with <memprof/pool.h>"

/* Each text is the story's own, and NULL if there is nothing to say. */
struct story {
	char *title;		/* "make_matrix#17: remote-after-allocation" */
	char *origin;		/* kind, size, file and line */
	char *touch;
	char *place;		/* home and users */
	char *cost;
	char *fix;
	char *effect;
};

void story_of(struct story *story, const struct finding *finding);
void story_free(struct story *story);

/* These are for the caller to free. */
char *story_run(const struct study *study);
char *story_remote(const struct study *study);
char *story_coverage(const struct study *study);
/* What to say in place of findings when there are none. @healthy is set if all is well. */
char *story_no_findings(const struct study *study, bool *healthy);

#endif
