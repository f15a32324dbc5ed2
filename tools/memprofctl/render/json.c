// SPDX-License-Identifier: GPL-2.0
/*
 * JSON with one row on each line. It is written directly, because a library would hold the whole
 * of a dump in memory, and would refuse both names that are not UTF-8 and counts above 2^63.
 */
#include "cli/text.h"
#include "render/formats.h"
#include "table/spelling.h"

static void print_character(FILE *out, const char **text)
{
	const char *start = *text;
	uint32_t character = text_next(text);

	if (character == TEXT_INVALID)
		fprintf(out, "\\\\x%02x", (unsigned char)*start);
	else if (text_is_control(character))
		fprintf(out, "\\u%04x", character);
	else if (character == '"' || character == '\\')
		fprintf(out, "\\%c", character);
	else
		fwrite_unlocked(start, 1, *text - start, out);
}

/* Valid UTF-8 reads back exactly. A stray byte reads back as the four characters \xNN. */
static void json_print_string(FILE *out, const char *text)
{
	putc_unlocked('"', out);
	while (*text) {
		if (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
			putc_unlocked(*text++, out);
		else
			print_character(out, &text);
	}
	putc_unlocked('"', out);
}

static void print_cell(FILE *out, struct cell cell)
{
	struct spelling room;

	switch (cell.type) {
	case CELL_UNKNOWN:
		fputs_unlocked("null", out);
		break;
	case CELL_TEXT:
		json_print_string(out, cell.text);
		break;
	case CELL_ADDRESS:
		json_print_string(out, cell_spell_exact(cell, &room));
		break;
	case CELL_LIST:
		putc_unlocked('[', out);
		for (size_t i = 0; cell.list[i]; i++) {
			fputs_unlocked(i ? ", " : "", out);
			json_print_string(out, cell.list[i]);
		}
		putc_unlocked(']', out);
		break;
	default:
		fputs_unlocked(cell_spell_exact(cell, &room), out);
	}
}

static void print_key(FILE *out, const char *before, const char *key)
{
	fputs_unlocked(before, out);
	json_print_string(out, key);
	fputs_unlocked(": ", out);
}

static void print_row(const struct row_stream *stream, const struct cell *cells)
{
	const char *before = "";

	fputs_unlocked(stream->row_count ? ",\n    {" : "\n    {", stream->out);
	for (size_t i = 0; i < stream->column_count; i++) {
		if (stream->columns[i].flags & COLUMN_TEXT_ONLY)
			continue;
		print_key(stream->out, before, stream->columns[i].key);
		print_cell(stream->out, cells[i]);
		before = ", ";
	}
	putc_unlocked('}', stream->out);
}

static void print_summary(FILE *out, const struct document *document)
{
	fputs("\n  \"summary\": {", out);
	for (size_t i = 0; i < document->summary_count; i++) {
		print_key(out, "\n    ", document->summary[i].key);
		print_cell(out, document->summary[i].value);
		fputc(',', out);
	}
	fputs("\n    \"notes\": [", out);
	for (size_t i = 0; i < document->note_count; i++) {
		fputs(i ? ",\n      " : "\n      ", out);
		json_print_string(out, document->notes[i]);
	}
	fputs(document->note_count ? "\n    ]\n  }" : "]\n  }", out);
}

static void print_table(FILE *out, const char *key, const struct table *table)
{
	struct row_stream stream = { out, FORMAT_JSON, table->columns, table->column_count };

	print_key(out, ",\n  ", key);
	fputc('[', out);
	for (; stream.row_count < table->row_count; stream.row_count++)
		print_row(&stream, table_row(table, stream.row_count));
	fputs(table->row_count ? "\n  ]" : "]", out);
}

static void print_document(FILE *out, const struct document *document)
{
	fputc('{', out);
	print_summary(out, document);
	for (const struct section *section = document->sections; section; section = section->next)
		if (section->key)
			print_table(out, section->key, &section->table);
	fputs("\n}\n", out);
}

static void begin_rows(struct row_stream *stream)
{
	fputs("{\n  \"" MAIN_TABLE "\": [", stream->out);
}

static void end_rows(const struct row_stream *stream, const struct document *about)
{
	fputs("\n  ]", stream->out);
	if (about) {
		fputc(',', stream->out);
		print_summary(stream->out, about);
	}
	fputs("\n}\n", stream->out);
}

const struct renderer json_renderer = {
	.document = print_document,
	.begin_rows = begin_rows,
	.row = print_row,
	.end_rows = end_rows,
};
