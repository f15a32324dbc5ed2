/* SPDX-License-Identifier: GPL-2.0 */
/* What each format gives render.c. */
#ifndef RENDER_FORMATS_H
#define RENDER_FORMATS_H

#include "render/render.h"

struct renderer {
	void (*document)(FILE *out, const struct document *document);
	void (*begin_rows)(struct row_stream *stream);
	void (*row)(const struct row_stream *stream, const struct cell *cells);
	void (*end_rows)(const struct row_stream *stream, const struct document *about);
};

extern const struct renderer text_renderer, csv_renderer, json_renderer;

/* Lays out a whole table for a terminal of @width columns, or for any width if that is 0. */
void text_render_table(FILE *out, const struct table *table, unsigned int width);

#endif
