/* SPDX-License-Identifier: GPL-2.0 */
/* An open trace, as the reader's own files see it: the parts that stay in memory. */
#ifndef TRACE_RESIDENT_H
#define TRACE_RESIDENT_H

#include "trace/reader.h"
#include "trace/source.h"

struct trace_reader {
	struct source source;
	struct trace_info info;
	struct strtab kept;
	DECLARE_VEC(struct trace_note, notes);

	bool has_symbols, has_chains;
	struct trace_symbols symbols;
	DECLARE_VEC(struct trace_module, module_rows);
	DECLARE_VEC(struct trace_symbol, symbol_rows);
	DECLARE_VEC(struct trace_line, line_rows);
	DECLARE_VEC(struct chain_row, chains);		/* by id; 0 is the empty chain */
};

int reader_load_chains(struct trace_reader *reader, struct error *error);

#endif
