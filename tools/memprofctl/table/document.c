// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <string.h>

#include "table/document.h"

void document_set(struct document *document, const char *key, struct cell value)
{
	size_t i = 0;

	while (i < document->summary_count && strcmp(document->summary[i].key, key))
		i++;
	if (i < document->summary_count)
		cell_free(&document->summary[i].value);
	else
		document->summary = xreallocarray(document->summary, ++document->summary_count,
						  sizeof(*document->summary));
	document->summary[i] = (struct summary_field){ key, cell_copy(value) };
}

static struct section **last_link(struct document *document)
{
	struct section **link = &document->sections;

	while (*link)
		link = &(*link)->next;
	return link;
}

void document_prepend(struct document *document, struct document *head)
{
	*last_link(head) = document->sections;
	document->sections = head->sections;
	head->sections = NULL;
}

static struct section *add_section(struct document *document)
{
	struct section **link = last_link(document);

	*link = xcalloc(1, sizeof(**link));
	return *link;
}

void document_add_paragraph(struct document *document, enum style style, const char *format, ...)
{
	struct section *section = add_section(document);
	va_list args;

	va_start(args, format);
	section->text = xvasprintf(format, args);
	section->style = style;
	va_end(args);
}

struct table *document_add_table(struct document *document, const char *key, const char *title)
{
	struct section *section = add_section(document);

	section->key = key;
	section->title = title;
	return &section->table;
}

void document_add_note(struct document *document, const char *format, ...)
{
	va_list args;

	document->notes =
		xreallocarray(document->notes, document->note_count + 1, sizeof(*document->notes));
	va_start(args, format);
	document->notes[document->note_count++] = xvasprintf(format, args);
	va_end(args);
}

const struct table *document_find_table(const struct document *document, const char *key)
{
	for (const struct section *section = document->sections; section; section = section->next)
		if (section->key && !strcmp(section->key, key))
			return &section->table;
	return NULL;
}

void document_free(struct document *document)
{
	while (document->sections) {
		struct section *section = document->sections;

		document->sections = section->next;
		table_free(&section->table);
		free(section->text);
		free(section);
	}
	for (size_t i = 0; i < document->summary_count; i++)
		cell_free(&document->summary[i].value);
	for (size_t i = 0; i < document->note_count; i++)
		free(document->notes[i]);
	free(document->summary);
	free(document->notes);
	*document = (struct document){};
}
