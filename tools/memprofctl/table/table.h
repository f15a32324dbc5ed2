/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of typed cells: what analyses make and renderers show. Nothing here fails or prints. */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cli/value.h"

enum cell_type {
	CELL_UNKNOWN,	/* empty in CSV, null in JSON, "-" in text */
	CELL_TEXT,
	CELL_LIST,	/* texts: an array in JSON, joined by ";" in CSV */
	CELL_BOOL,
	CELL_COUNT,
	CELL_ADDRESS,	/* 0x hexadecimal; a string in JSON */
	CELL_BYTES,	/* a count that text shows as 4.0 MiB */
	CELL_TIME,	/* nanoseconds, which text shows as seconds */
	CELL_REAL,
	CELL_PERCENT,	/* a real from 0 to 100 */
	CELL_BAR,	/* a real from 0 to 1, which text draws */
};

/* A cell borrows its texts; a table copies them. */
struct cell {
	enum cell_type type;
	union {
		const char *text;
		const char *const *list;	/* ended by NULL */
		uint64_t number;
		double real;
	};
};

enum column_flags {
	COLUMN_DATA_ONLY = 1 << 0,	/* left out of text and HTML */
	COLUMN_TEXT_ONLY = 1 << 1,	/* left out of CSV and JSON */
	COLUMN_OPTIONAL = 1 << 2,	/* text drops it if it is all unknown or there is no room */
	COLUMN_BELOW = 1 << 3,		/* text puts it under its row, a line for each item */
};

struct column {
	const char *key;	/* in CSV and JSON */
	const char *title;	/* for people; NULL means the key */
	unsigned int flags;
	int width;		/* only for streamed text; negative aligns left, 0 takes the rest */
};

struct table {
	struct column *columns;
	size_t column_count;
	size_t row_count;
	size_t rows_left_out;	/* by a limit */

	struct cell *cells;
	size_t cell_count;
	size_t cell_capacity;
};

/* A zeroed table is empty. Add every column, then the cells, row by row. Texts are copied. */
void table_add_column(struct table *table, const char *key, const char *title, unsigned int flags);
/* @columns ends with an empty entry. */
void table_add_columns(struct table *table, const struct column *columns);
void table_add(struct table *table, struct cell cell);
void table_add_format(struct table *table, const char *format, ...) __printf(2, 3);
/* Adds a list cell, and frees @list. */
void table_add_list(struct table *table, struct text_list *list);
void table_free(struct table *table);

static inline const struct cell *table_row(const struct table *table, size_t row)
{
	return &table->cells[row * table->column_count];
}

static inline const char *column_title(const struct column *column)
{
	return column->title ?: column->key;
}

/* A cell that owns its texts, until cell_free(). */
struct cell cell_copy(struct cell cell);
void cell_free(struct cell *cell);

static inline struct cell cell_unknown(void)
{
	return (struct cell){ CELL_UNKNOWN };
}

static inline struct cell cell_if(bool known, struct cell cell)
{
	return known ? cell : cell_unknown();
}

/* NULL is unknown, here and in cell_list(). */
static inline struct cell cell_text(const char *text)
{
	return cell_if(text, (struct cell){ CELL_TEXT, .text = text });
}

static inline struct cell cell_list(const char *const *list)
{
	return cell_if(list, (struct cell){ CELL_LIST, .list = list });
}

static inline struct cell cell_bool(bool value)
{
	return (struct cell){ CELL_BOOL, .number = value };
}

static inline struct cell cell_count(uint64_t count)
{
	return (struct cell){ CELL_COUNT, .number = count };
}

static inline struct cell cell_nonzero(uint64_t count)
{
	return cell_if(count, cell_count(count));
}

/* A CPU, node, pid or the like, which is unknown if it is negative. */
static inline struct cell cell_id(int64_t id)
{
	return cell_if(id >= 0, cell_count(id));
}

static inline struct cell cell_address(uint64_t address)
{
	return (struct cell){ CELL_ADDRESS, .number = address };
}

static inline struct cell cell_bytes(uint64_t bytes)
{
	return (struct cell){ CELL_BYTES, .number = bytes };
}

static inline struct cell cell_time(uint64_t nanoseconds)
{
	return (struct cell){ CELL_TIME, .number = nanoseconds };
}

/* What is not finite is unknown. */
static inline struct cell cell_real(double value)
{
	return cell_if(__builtin_isfinite(value), (struct cell){ CELL_REAL, .real = value });
}

/* A mean, a share or a bar of nothing is unknown. */
static inline struct cell cell_mean(double sum, double count)
{
	return count ? cell_real(sum / count) : cell_unknown();
}

static inline struct cell cell_percent(double part, double whole)
{
	return whole ? (struct cell){ CELL_PERCENT, .real = 100 * part / whole } : cell_unknown();
}

static inline struct cell cell_bar(double part, double whole)
{
	return whole ? (struct cell){ CELL_BAR, .real = part / whole } : cell_unknown();
}

#endif
