/* SPDX-License-Identifier: GPL-2.0 */
/* Records stored one after another, each field in turn as a table of descriptors says. */
#ifndef TRACE_ROWS_H
#define TRACE_ROWS_H

#include "trace/bytes.h"
#include "trace/format.h"
#include "util/strtab.h"

struct row {
	u32 type;		/* enum row_type or enum trace_event_type */
	union {
		struct trace_event event;
		struct trace_machine machine;
		struct trace_note note;
		struct trace_totals totals;
		struct trace_module module;
		struct trace_symbol symbol;
		struct trace_line line;
		struct chain_row chain;
	};
};

/* @record is the member of struct row that suits @type. */
void row_put(struct bytes *out, u32 type, const void *record);
/*
 * Takes the next row of a known type. Returns 1, 0 at the end, or -1 if it is malformed. Its names
 * and lists are put in @keep.
 */
int row_take(struct byte_source *in, struct row *row, struct strtab *keep);

#endif
