/* SPDX-License-Identifier: GPL-2.0 */
/* The names that dumps and reports print, and that the filters take back. */
#ifndef FILTER_LABEL_H
#define FILTER_LABEL_H

#include "replay/replay.h"
#include "table/table.h"

#define UNKNOWN_NAME "[unknown]"

/* All are for the caller to free, and NULL if the thing is unknown. */

/* A heap block is "make_matrix#17": its site, and its number in the trace. */
char *object_label(const struct replay *replay, u32 object);
/* "matrix.c:42", without the folder. */
char *source_label(const char *file, u32 line);

/* A pid, a tid or a CPU. */
static inline struct cell cell_trace_id(u32 id)
{
	return cell_if(id != TRACE_NO_ID, cell_count(id));
}

static inline struct cell cell_node(u16 node)
{
	return cell_if(node != TRACE_NO_NODE, cell_count(node));
}

#endif
