// SPDX-License-Identifier: GPL-2.0
/* CSV as in RFC 4180, but with plain newlines. A row is always one line. */
#include <string.h>

#include "cli/plural.h"
#include "cli/text.h"
#include "render/formats.h"
#include "table/spelling.h"

/* A spreadsheet would run such a cell, unless an apostrophe goes first. */
static bool is_formula(const char *text)
{
	text += strspn(text, " ");
	return *text && strchr("=+-@", *text);
}

static void print_field(FILE *out, const char *text)
{
	char *copy = text_is_plain(text) ? NULL : text_safe(text);
	const char *safe = copy ?: text;
	/* Some spreadsheets split at semicolons, which would start a new cell. */
	bool quoted = strpbrk(safe, ",\";");

	if (quoted)
		putc_unlocked('"', out);
	if (is_formula(safe))
		putc_unlocked('\'', out);
	for (; *safe; safe++) {
		if (*safe == '"')
			putc_unlocked('"', out);
		putc_unlocked(*safe, out);
	}
	if (quoted)
		putc_unlocked('"', out);
	free(copy);
}

static void print_cell(FILE *out, struct cell cell)
{
	struct spelling room;

	if (cell.type == CELL_TEXT) {
		print_field(out, cell.text);
	} else if (cell.type == CELL_LIST) {
		char *joined = list_join(cell.list, ";");

		print_field(out, joined);
		free(joined);
	} else {
		fputs_unlocked(cell_spell_exact(cell, &room), out);
	}
}

/* Without @cells, prints the header. */
static void print_row(const struct row_stream *stream, const struct cell *cells)
{
	bool first = true;

	for (size_t i = 0; i < stream->column_count; i++) {
		if (stream->columns[i].flags & COLUMN_TEXT_ONLY)
			continue;
		if (!first)
			putc_unlocked(',', stream->out);
		print_cell(stream->out, cells ? cells[i] : cell_text(stream->columns[i].key));
		first = false;
	}
	putc_unlocked('\n', stream->out);
}

static void print_header(struct row_stream *stream)
{
	print_row(stream, NULL);
}

static void print_document(FILE *out, const struct document *document)
{
	const struct table *table = document_find_table(document, MAIN_TABLE);

	if (table) {
		struct row_stream stream = { out, FORMAT_CSV, table->columns, table->column_count };

		print_header(&stream);
		for (size_t row = 0; row < table->row_count; row++)
			print_row(&stream, table_row(table, row));
		if (table->rows_left_out)
			msg_note("%s left out; --limit 0 shows all",
				 COUNTED(table->rows_left_out, "more row is", "more rows are"));
	}
	for (size_t i = 0; i < document->note_count; i++)
		msg_note("%s", document->notes[i]);
}

const struct renderer csv_renderer = {
	.document = print_document,
	.begin_rows = print_header,
	.row = print_row,
};
