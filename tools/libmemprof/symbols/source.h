/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines, inlined calls and the definitions of variables, from one binary's DWARF. */
#ifndef SYMBOLS_SOURCE_H
#define SYMBOLS_SOURCE_H

#include <elfutils/libdw.h>

#include "trace/records.h"

struct source_index;

/* @dwarf stays the caller's. Names and files that are given out last until the next call. */
struct source_index *source_index_new(Dwarf *dwarf);
void source_index_free(struct source_index *index);

/* Fills in the frames of the code at @addr, as in a trace_line, and returns how many. */
u32 source_find_line(struct source_index *index, u64 addr,
		     struct trace_frame frames[TRACE_MAX_INLINED]);
/* The file that defines the variable that starts at @addr, or NULL; and the line. */
const char *source_find_variable(struct source_index *index, u64 addr, u32 *line);

#endif
