// SPDX-License-Identifier: GPL-2.0
#include "html/markup.h"

#include <string.h>

#include "cli/plural.h"
#include "cli/text.h"
#include "table/spelling.h"

#define MAX_WIDTH	300
/* Characters that have no width would else escape the cut. */
#define MAX_BYTES	(4 * MAX_WIDTH)

void html_text(FILE *out, const char *text)
{
	char *safe = text_fit(text, MAX_WIDTH);
	int written = 0;

	for (const char *c = safe; *c && (written < MAX_BYTES || (*c & 0xc0) == 0x80); c++)
		written += strchr("<>&\"'", *c) ? fprintf(out, "&#%d;", *c) : fputc(*c, out) != EOF;
	free(safe);
}

void html_element(FILE *out, const char *tag, const char *text)
{
	if (!text)
		return;
	fprintf(out, "<%s>", tag);
	html_text(out, text);
	fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static void print_text(FILE *out, const char *tag, struct cell cell)
{
	char *joined = cell.type == CELL_LIST ? list_join(cell.list, "; ") : NULL;

	html_element(out, tag, joined ?: cell.text);
	free(joined);
}

static void print_below(FILE *out, struct cell cell)
{
	if (!cell_is_textual(cell))
		return;
	fputs("<tr>", out);
	print_text(out, "td class=below colspan=99", cell);
	fputs("</tr>", out);
}

static void print_cell(FILE *out, struct cell cell)
{
	struct spelling room;

	switch (cell.type) {
	case CELL_UNKNOWN:
		fputs("<td></td>", out);
		break;
	case CELL_TEXT:
	case CELL_LIST:
		print_text(out, "td class=text", cell);
		break;
	case CELL_BAR:
		fprintf(out, "<td data-value=%1$.4f><meter value=%1$.4f></meter></td>", cell.real);
		break;
	default:
		fprintf(out, "<td data-value=\"%s\">", cell_spell_exact(cell, &room));
		fprintf(out, "%s</td>", cell_spell_readable(cell, &room));
	}
}

/* How the column's first known cell is aligned; NULL if the column is not shown. */
static const char *heading_tag(const struct table *table, size_t column)
{
	if (table->columns[column].flags & (COLUMN_DATA_ONLY | COLUMN_BELOW))
		return NULL;
	for (size_t row = 0; row < table->row_count; row++) {
		struct cell cell = table_row(table, row)[column];

		if (cell.type != CELL_UNKNOWN)
			return cell_is_textual(cell) ? "th class=text" : "th";
	}
	return NULL;
}

void html_table(FILE *out, const struct table *table)
{
	size_t rows = table->row_count < HTML_MAX_ROWS ? table->row_count : HTML_MAX_ROWS;
	size_t left_out = table->rows_left_out + table->row_count - rows;
	const char **tags = xcalloc(table->column_count + 1, sizeof(*tags));

	fputs("<div class=wide><table class=sortable><thead><tr>", out);
	for (size_t i = 0; i < table->column_count; i++) {
		tags[i] = heading_tag(table, i);
		if (!tags[i])
			continue;
		fprintf(out, "<%s>", tags[i]);
		html_element(out, "button", column_title(&table->columns[i]));
		fputs("</th>", out);
	}
	fputs("</tr></thead>\n", out);
	/* Each row is a body of its own, so that the lines below it are sorted along. */
	for (size_t row = 0; row < rows; row++) {
		fputs("<tbody><tr>", out);
		for (size_t i = 0; i < table->column_count; i++)
			if (tags[i])
				print_cell(out, table_row(table, row)[i]);
		fputs("</tr>", out);
		for (size_t i = 0; i < table->column_count; i++)
			if (table->columns[i].flags & COLUMN_BELOW)
				print_below(out, table_row(table, row)[i]);
		fputs("</tbody>\n", out);
	}
	fputs("</table></div>\n", out);
	if (!rows)
		html_element(out, "p class=note", "No rows.");
	if (left_out)
		fprintf(out, "<p class=note>%s left out.</p>\n",
			COUNTED(left_out, "more row is", "more rows are"));
	free(tags);
}
