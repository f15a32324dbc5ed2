/* SPDX-License-Identifier: GPL-2.0 */
/* Lays a ledger out as rows: one table at the end, or a stream that grows with each interval. */
#ifndef STAT_SHEET_H
#define STAT_SHEET_H

#include "render/render.h"
#include "stat/ledger.h"

/* Set the first four; the rest starts as zeros. */
struct sheet {
	FILE *out;
	enum format format;
	bool intervals;
	struct ledger *ledger;

	DECLARE_VEC(struct column, columns);
	struct strtab keys;
	struct row_stream stream;
	struct document document;
	struct table *table;
};

void sheet_begin(struct sheet *sheet);
/* Adds the ledger's rows, for an interval that ended @elapsed nanoseconds after the start. */
void sheet_add(struct sheet *sheet, u64 elapsed);
/* Writes the rest, with the summary and the notes, and frees the sheet. */
void sheet_end(struct sheet *sheet, u64 elapsed);

#endif
