// SPDX-License-Identifier: GPL-2.0
/* Measures a table's columns, and fits them to the terminal. */
#include "cli/terminal.h"
#include "cli/text.h"
#include "render/formats.h"
#include "render/text_line.h"
#include "table/spelling.h"

#define GAP		2
/* Names shrink to the first width before optional columns go, and to the second after that. */
#define ROOMY_NAME	28
#define TIGHT_NAME	8
/* Off a terminal nothing is cut, but one long name does not widen every row. */
#define WIDEST_PADDING	60

struct placement {
	bool shown;
	bool textual;
	bool left;
	unsigned int width;
};

struct layout {
	const struct table *table;
	struct placement *places;
	unsigned int limit;
};

static struct placement measure(const struct table *table, size_t index)
{
	const struct column *column = &table->columns[index];
	struct placement place = { .width = text_width(column_title(column)) };
	bool known = false;

	if (!column_is_in_line(column))
		return place;
	for (size_t row = 0; row < table->row_count; row++) {
		struct cell cell = table_row(table, row)[index];
		unsigned int width = cell_text_width(cell);

		known |= cell.type != CELL_UNKNOWN;
		place.textual |= cell_is_textual(cell);
		place.left |= cell_is_textual(cell) || cell.type == CELL_BAR;
		if (width > place.width)
			place.width = width;
	}
	place.shown = known || !(column->flags & COLUMN_OPTIONAL);
	return place;
}

static unsigned int capped_width(const struct placement *place, unsigned int cap)
{
	return place->textual && place->width > cap ? cap : place->width;
}

static bool fits(const struct layout *layout, unsigned int cap)
{
	size_t total = 0;

	for (size_t i = 0; i < layout->table->column_count; i++)
		if (layout->places[i].shown)
			total += capped_width(&layout->places[i], cap) + GAP;
	return total <= layout->limit + GAP;
}

/* Returns the widest that a name may be. */
static unsigned int fit(struct layout *layout)
{
	unsigned int cap = layout->limit;

	for (size_t i = layout->table->column_count; i-- && !fits(layout, ROOMY_NAME);)
		if (layout->table->columns[i].flags & COLUMN_OPTIONAL)
			layout->places[i].shown = false;
	while (cap > TIGHT_NAME && !fits(layout, cap))
		cap--;
	return cap;
}

static size_t next_shown(const struct layout *layout, size_t index)
{
	while (index < layout->table->column_count && !layout->places[index].shown)
		index++;
	return index;
}

/* A band is the first column, and then those from @start up to @end. */
static size_t band_end(const struct layout *layout, size_t start)
{
	size_t used = layout->places[next_shown(layout, 0)].width, end = start;

	for (; end < layout->table->column_count; end = next_shown(layout, end + 1)) {
		used += GAP + layout->places[end].width;
		if (layout->limit && used > layout->limit && end > start)
			break;
	}
	return end;
}

/* Without @cells, prints the titles. */
static void print_row(struct text_line *line, const struct layout *layout, const struct cell *cells,
		      size_t start, size_t end)
{
	size_t first = next_shown(layout, 0);

	for (size_t i = first; i < end; i = i == first ? start : next_shown(layout, i + 1)) {
		const char *title = column_title(&layout->table->columns[i]);
		int width = layout->places[i].width;

		text_line_add(line, cells ? cells[i] : cell_text(title),
			      layout->places[i].left ? -width : width);
	}
}

static void print_band(FILE *out, const struct layout *layout, size_t start, size_t end)
{
	struct text_line line = { out, layout->limit, GAP };
	const struct table *table = layout->table;

	fputs(terminal_style(out, STYLE_BOLD), out);
	print_row(&line, layout, NULL, start, end);
	fputs(terminal_style(out, STYLE_PLAIN), out);
	text_line_end(&line);
	for (size_t row = 0; row < table->row_count; row++) {
		print_row(&line, layout, table_row(table, row), start, end);
		text_line_end(&line);
		if (end == table->column_count)
			text_line_add_below(&line, table->columns, table_row(table, row), end);
	}
}

/* What cannot be made to fit, such as the matrix of a large machine, goes on in further bands. */
static void print_bands(FILE *out, const struct layout *layout)
{
	size_t start = next_shown(layout, next_shown(layout, 0) + 1);

	for (;;) {
		size_t end = band_end(layout, start);

		print_band(out, layout, start, end);
		if (end == layout->table->column_count)
			break;
		fputc('\n', out);
		start = end;
	}
}

void text_render_table(FILE *out, const struct table *table, unsigned int width)
{
	struct layout layout = { table, .limit = width };
	unsigned int cap;

	layout.places = xcalloc(table->column_count + 1, sizeof(*layout.places));
	for (size_t i = 0; i < table->column_count; i++)
		layout.places[i] = measure(table, i);
	cap = width ? fit(&layout) : WIDEST_PADDING;
	for (size_t i = 0; i < table->column_count; i++)
		layout.places[i].width = capped_width(&layout.places[i], cap);
	if (next_shown(&layout, 0) < table->column_count)
		print_bands(out, &layout);
	free(layout.places);
}
