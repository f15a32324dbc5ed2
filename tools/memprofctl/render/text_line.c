// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cli/terminal.h"
#include "cli/text.h"
#include "render/text_line.h"
#include "table/spelling.h"

#define BELOW_INDENT 6

static char *spell(struct cell cell)
{
	if (cell.type == CELL_LIST)
		return list_join(cell.list, ", ");
	return xstrdup(cell.type == CELL_TEXT ? cell.text : READABLE(cell));
}

unsigned int cell_text_width(struct cell cell)
{
	char *text = spell(cell);
	unsigned int width = text_width(text);

	free(text);
	return width;
}

void text_line_add(struct text_line *line, struct cell cell, int width)
{
	unsigned int room = abs(width), taken, padding;
	char *text = spell(cell), *safe;

	safe = line->limit && cell_is_textual(cell) ? text_fit(text, room) : text_safe(text);
	taken = text_width(safe);
	padding = taken < room ? room - taken : 0;
	if (width > 0)
		line->owed += padding;
	if (taken && (!line->limit || line->used + line->owed + taken <= line->limit)) {
		line->used += line->owed + taken;
		for (; line->owed; line->owed--)
			putc_unlocked(' ', line->out);
		fputs_unlocked(safe, line->out);
	} else {
		line->owed += taken;
	}
	line->owed += line->gap + (width < 0 ? padding : 0);
	free(safe);
	free(text);
}

void text_line_end(struct text_line *line)
{
	putc_unlocked('\n', line->out);
	line->used = 0;
	line->owed = 0;
}

static void add_item_below(struct text_line *line, const char *item)
{
	line->owed = BELOW_INDENT;
	text_line_add(line, cell_text(item),
		      line->limit > BELOW_INDENT ? -(int)(line->limit - BELOW_INDENT) : 0);
	text_line_end(line);
}

void text_line_add_below(struct text_line *line, const struct column *columns,
			 const struct cell *cells, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!(columns[i].flags & COLUMN_BELOW))
			continue;
		if (cells[i].type == CELL_LIST) {
			for (const char *const *item = cells[i].list; *item; item++)
				add_item_below(line, *item);
		} else if (cells[i].type == CELL_TEXT) {
			char *safe = text_safe(cells[i].text);

			fprintf(line->out, "%*s", BELOW_INDENT, "");
			text_wrap(line->out, safe, BELOW_INDENT, BELOW_INDENT,
				  terminal_prose_width(line->out));
			free(safe);
		}
	}
}
