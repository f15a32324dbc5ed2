// SPDX-License-Identifier: GPL-2.0
#include "render/formats.h"

static const struct renderer *const renderers[] = {
	[FORMAT_TEXT] = &text_renderer,
	[FORMAT_CSV] = &csv_renderer,
	[FORMAT_JSON] = &json_renderer,
};

void render_document(FILE *out, enum format format, const struct document *document)
{
	renderers[format]->document(out, document);
}

size_t render_count_lines(const struct document *document)
{
	size_t size, lines = 0;
	char *text;
	FILE *out = alloc_checked(open_memstream(&text, &size));

	render_document(out, FORMAT_TEXT, document);
	fclose(out);
	while (size)
		lines += text[--size] == '\n';
	free(text);
	return lines;
}

void row_stream_begin(struct row_stream *stream, FILE *out, enum format format,
		      const struct column *columns)
{
	*stream = (struct row_stream){ out, format, columns };
	while (columns[stream->column_count].key)
		stream->column_count++;
	renderers[format]->begin_rows(stream);
}

void row_stream_add(struct row_stream *stream, const struct cell *cells)
{
	renderers[stream->format]->row(stream, cells);
	stream->row_count++;
}

void row_stream_end(struct row_stream *stream, const struct document *about)
{
	if (renderers[stream->format]->end_rows)
		renderers[stream->format]->end_rows(stream, about);
}
