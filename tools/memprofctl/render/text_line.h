/* SPDX-License-Identifier: GPL-2.0 */
/* One row of a text table, whether its columns were measured or fixed beforehand. */
#ifndef RENDER_TEXT_LINE_H
#define RENDER_TEXT_LINE_H

#include <stdio.h>

#include "table/table.h"

/* Spaces are owed rather than written, so that no line ends in them. */
struct text_line {
	FILE *out;
	unsigned int limit;	/* the terminal's width, or 0 */
	unsigned int gap;	/* between columns */
	unsigned int used;
	unsigned int owed;
};

static inline bool column_is_in_line(const struct column *column)
{
	return !(column->flags & (COLUMN_DATA_ONLY | COLUMN_BELOW));
}

unsigned int cell_text_width(struct cell cell);

/* A negative @width aligns left. On a terminal, longer texts are shortened; numbers never are. */
void text_line_add(struct text_line *line, struct cell cell, int width);
void text_line_end(struct text_line *line);
/* Prints those of a row's cells that go under it. */
void text_line_add_below(struct text_line *line, const struct column *columns,
			 const struct cell *cells, size_t count);

#endif
