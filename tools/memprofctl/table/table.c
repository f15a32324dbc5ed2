// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "table/table.h"

static const char *const *copy_list(const char *const *list)
{
	const char **copy;
	size_t count = 0;

	while (list[count])
		count++;
	copy = xcalloc(count + 1, sizeof(*copy));
	while (count--)
		copy[count] = xstrdup(list[count]);
	return copy;
}

struct cell cell_copy(struct cell cell)
{
	if (cell.type == CELL_TEXT)
		cell.text = xstrdup(cell.text);
	else if (cell.type == CELL_LIST)
		cell.list = copy_list(cell.list);
	return cell;
}

void cell_free(struct cell *cell)
{
	if (cell->type == CELL_TEXT) {
		free((void *)cell->text);
	} else if (cell->type == CELL_LIST) {
		for (const char *const *item = cell->list; *item; item++)
			free((void *)*item);
		free((void *)cell->list);
	}
	*cell = cell_unknown();
}

void table_add_column(struct table *table, const char *key, const char *title, unsigned int flags)
{
	table->columns =
		xreallocarray(table->columns, table->column_count + 1, sizeof(*table->columns));
	table->columns[table->column_count++] = (struct column){
		.key = xstrdup(key),
		.title = title ? xstrdup(title) : NULL,
		.flags = flags,
	};
}

void table_add_columns(struct table *table, const struct column *columns)
{
	for (; columns->key; columns++)
		table_add_column(table, columns->key, columns->title, columns->flags);
}

void table_add(struct table *table, struct cell cell)
{
	if (table->cell_count == table->cell_capacity) {
		table->cell_capacity = 2 * table->cell_capacity + table->column_count;
		table->cells = xreallocarray(table->cells, table->cell_capacity, sizeof(cell));
	}
	table->cells[table->cell_count++] = cell_copy(cell);
	table->row_count = table->cell_count / table->column_count;
}

void table_add_format(struct table *table, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	table_add(table, cell_text(text));
	free(text);
}

void table_add_list(struct table *table, struct text_list *list)
{
	static const char *const empty[] = { NULL };

	table_add(table, cell_list((const char *const *)list->items ?: empty));
	text_list_free(list);
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->cell_count; i++)
		cell_free(&table->cells[i]);
	for (size_t i = 0; i < table->column_count; i++) {
		free((void *)table->columns[i].key);
		free((void *)table->columns[i].title);
	}
	free(table->cells);
	free(table->columns);
	*table = (struct table){};
}
