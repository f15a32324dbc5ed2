/* SPDX-License-Identifier: GPL-2.0 */
/* The facts of a finding in words. Each text is for the caller to free, and NULL if unknown. */
#ifndef VERDICT_DESCRIBE_H
#define VERDICT_DESCRIBE_H

#include "verdict/finding.h"
#include "verdict/stats.h"

/* Appends to *@text, which may be NULL; @separator comes first unless it was. */
void phrase_add(char **text, const char *separator, const char *format, ...) __printf(3, 4);

/* Adds a cell, and frees @text. */
void table_add_phrase(struct table *table, char *text);

/* "63.0% (62.1-63.9)". Never NULL. */
char *describe_share(struct share share);
/* "worker/4711". */
char *describe_task(const struct replay *replay, u32 thread);
/* "0,2,8": the nodes that have a part worth naming. */
char *describe_node_ids(const struct node_counts *nodes);
/* "node 1", or "nodes 0 (60%), 1 (40%)". */
char *describe_nodes(const struct node_counts *nodes);

/* The object's name, or for several blocks the site's. Never NULL. */
char *describe_name(const struct finding *finding);
/* "init/4711 in fill (matrix.c:12) on node 0". */
char *describe_first_touch(const struct finding *finding);
/* The busiest threads. */
char *describe_threads(const struct finding *finding);
/* "0 (worker/12), 8 (worker/13)": the falsely shared offsets and their writers. */
char *describe_offsets(const struct finding *finding);

/* The fault that placed most of the pages; its thread is 0 if none is known. */
const struct replay_touch *finding_touch(const struct finding *finding);
bool finding_has_moved(const struct finding *finding);

#endif
