/* SPDX-License-Identifier: GPL-2.0 */
/* Shows documents, and rows too many to hold, as text, CSV or JSON. Any text is safe to pass. */
#ifndef RENDER_RENDER_H
#define RENDER_RENDER_H

#include <stdio.h>

#include "table/document.h"

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
};

/* For { 0, "format", FORMAT_CHOICES, "...", NULL, &format }. */
#define FORMAT_CHOICES "text|csv|json"

void render_document(FILE *out, enum format format, const struct document *document);
/* How many lines it takes as text, off a terminal. */
size_t render_count_lines(const struct document *document);

/* Rows that are written as they come. In JSON they are {"rows": [...], "summary": {...}}. */
struct row_stream {
	FILE *out;
	enum format format;
	const struct column *columns;	/* ended by an empty entry, and borrowed */

	size_t column_count;
	size_t row_count;
	unsigned int width;
};

void row_stream_begin(struct row_stream *stream, FILE *out, enum format format,
		      const struct column *columns);
/* @cells has one cell for each column. */
void row_stream_add(struct row_stream *stream, const struct cell *cells);
/* @about may be NULL. Only its summary and its notes are used, which JSON alone has room for. */
void row_stream_end(struct row_stream *stream, const struct document *about);

#endif
