// SPDX-License-Identifier: GPL-2.0
/* Documents and streamed rows for people to read. */
#include <string.h>

#include "cli/text.h"
#include "render/formats.h"
#include "render/text_line.h"

/* A newline in a paragraph can only have come from a name, so it is spelt out like the rest. */
static void print_paragraph(FILE *out, enum style style, const char *label, const char *text)
{
	unsigned int column = strlen(label);
	char *safe = text_safe(text);

	if (style != STYLE_PLAIN)
		fputs(terminal_style(out, style), out);
	fputs(label, out);
	text_wrap(out, safe, column, column + strspn(safe, " "), terminal_prose_width(out));
	if (style != STYLE_PLAIN)
		fputs(terminal_style(out, STYLE_PLAIN), out);
	free(safe);
}

static void print_table(FILE *out, const struct section *section)
{
	const struct table *table = &section->table;

	if (*section->title)
		print_paragraph(out, STYLE_BOLD, "", section->title);
	text_render_table(out, table, terminal_width(out));
	if (table->rows_left_out) {
		char *text = xasprintf("... and %zu more; --limit 0 shows all",
					 table->rows_left_out);

		print_paragraph(out, STYLE_DIM, "", text);
		free(text);
	}
}

static void print_document(FILE *out, const struct document *document)
{
	bool started = false, after_table = false;

	for (const struct section *section = document->sections; section; section = section->next) {
		bool is_table = !section->text;

		if (is_table && (!section->title || !section->table.row_count))
			continue;
		if (started && (is_table || (after_table && *section->text)))
			fputc('\n', out);
		if (is_table)
			print_table(out, section);
		else
			print_paragraph(out, section->style, "", section->text);
		started = true;
		after_table = is_table;
	}
	if (started && document->note_count)
		fputc('\n', out);
	for (size_t i = 0; i < document->note_count; i++)
		print_paragraph(out, STYLE_PLAIN, "Note: ", document->notes[i]);
}

/* Streamed rows cannot be measured: a terminal too narrow for them all loses the optional ones. */
static size_t first_dropped(const struct row_stream *stream)
{
	size_t total = 0, index = stream->column_count;

	for (size_t i = 0; i < stream->column_count; i++)
		if (column_is_in_line(&stream->columns[i]))
			total += abs(stream->columns[i].width) + 1;
	while (stream->width && total > stream->width + 1 && index) {
		const struct column *column = &stream->columns[--index];

		if (column_is_in_line(column) && (column->flags & COLUMN_OPTIONAL))
			total -= abs(column->width) + 1;
	}
	return index;
}

/* Without @cells, prints the titles. */
static void print_row(const struct row_stream *stream, const struct cell *cells)
{
	struct text_line line = { stream->out, stream->width, 1 };
	size_t dropped = first_dropped(stream);

	for (size_t i = 0; i < stream->column_count; i++) {
		const struct column *column = &stream->columns[i];
		int room = (int)line.limit - (int)(line.used + line.owed);
		int width = column->width;

		if (!column_is_in_line(column) ||
		    (i >= dropped && (column->flags & COLUMN_OPTIONAL)))
			continue;
		/* A column without a width has the rest of the line. */
		if (line.limit && room > 0 && (!width || -width > room))
			width = -room;
		text_line_add(&line, cells ? cells[i] : cell_text(column_title(column)), width);
	}
	text_line_end(&line);
	if (cells)
		text_line_add_below(&line, stream->columns, cells, stream->column_count);
}

static void begin_rows(struct row_stream *stream)
{
	stream->width = terminal_width(stream->out);
	fputs(terminal_style(stream->out, STYLE_BOLD), stream->out);
	print_row(stream, NULL);
	fputs(terminal_style(stream->out, STYLE_PLAIN), stream->out);
}

const struct renderer text_renderer = {
	.document = print_document,
	.begin_rows = begin_rows,
	.row = print_row,
};
