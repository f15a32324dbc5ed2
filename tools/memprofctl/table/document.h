/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The whole result of a command, in no format yet.
 *
 *		text			JSON			CSV
 * summary	-			"summary": {...}	-
 * paragraphs	in order		-			-
 * tables	in order, if titled	under their keys	the one whose key is "rows"
 * notes	last			"summary"."notes"	on standard error
 */
#ifndef TABLE_DOCUMENT_H
#define TABLE_DOCUMENT_H

#include "cli/terminal.h"
#include "table/table.h"

#define MAIN_TABLE "rows"

struct summary_field {
	const char *key;
	struct cell value;
};

/* A paragraph if it has @text, else a table. */
struct section {
	struct section *next;
	char *text;
	enum style style;
	const char *key;
	const char *title;
	struct table table;
};

/* A zeroed document is empty. Keys and titles are borrowed; everything else is copied. */
struct document {
	struct summary_field *summary;
	size_t summary_count;
	struct section *sections;
	char **notes;
	size_t note_count;
};

/* Adds a field to the summary, or replaces it. */
void document_set(struct document *document, const char *key, struct cell value);
/* Leading spaces indent the whole paragraph. "%s", "" gives an empty line. */
void document_add_paragraph(struct document *document, enum style style, const char *format, ...)
	__printf(3, 4);
/* Without a @key only people see it; without a @title, which may be "", only programs do. */
struct table *document_add_table(struct document *document, const char *key, const char *title);
/* Something that the reader needs in order to judge the result. */
void document_add_note(struct document *document, const char *format, ...) __printf(2, 3);

/* Moves the paragraphs and tables of @head to the front of @document. */
void document_prepend(struct document *document, struct document *head);

/* NULL if there is none. */
const struct table *document_find_table(const struct document *document, const char *key);
void document_free(struct document *document);

#endif
