/* SPDX-License-Identifier: GPL-2.0 */
/* Symbols, lines and notes on their way from the thread that finds them to the trace's writer. */
#ifndef SYMBOLS_FINDINGS_H
#define SYMBOLS_FINDINGS_H

#include "symbols/names.h"
#include "trace/writer.h"
#include "util/strtab.h"

struct finding {
	enum { FOUND_SYMBOL, FOUND_LINE, FOUND_NOTE } what;
	union {
		struct trace_symbol symbol;
		struct trace_line line;
		struct trace_note note;
	};
};

/* All zeros is empty. The items point into @strings, whose copies never move. */
struct findings {
	DECLARE_VEC(struct finding, items);
	struct strtab strings;
};

/* These copy what they are given, and demangle the names. */
void findings_add_symbol(struct findings *findings, struct trace_symbol symbol);
void findings_add_line(struct findings *findings, struct trace_line line);
void findings_add_note(struct findings *findings, const char *remedy, const char *format, ...)
	__printf(3, 4);
/* Adds the entries that overlap @start..@end, each once, with @like's module and kind. */
void findings_add_range(struct findings *findings, struct names *table, u64 start, u64 end,
			struct trace_symbol like);
void findings_free(struct findings *findings);

void finding_write(const struct finding *finding, struct trace_writer *writer);

#endif
