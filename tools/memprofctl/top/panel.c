// SPDX-License-Identifier: GPL-2.0
#include "top/panel.h"

struct ranked_row {
	u64 weight;
	const struct activity_row *row;
};

char *panel_title(enum view view, enum order order)
{
	static const char *const views[] = { "Processes", "Threads", "Mappings" };
	static const char *const orders[] = {
		"remote accesses", "remote DRAM", "summed latency", "samples",
	};

	return xasprintf("%s by %s", views[view], orders[order]);
}

static u64 weight_of(const struct tally *tally, enum order order)
{
	const u64 weights[] = { tally->remote, tally->remote_dram, tally->latency, tally->samples };

	return weights[order];
}

static int compare_rows(const void *left, const void *right)
{
	const struct ranked_row *a = left, *b = right;

	return compare_u64(b->weight, a->weight) ?:
	       compare_u64(b->row->tally.samples, a->row->tally.samples) ?:
	       compare_u64((uintptr_t)a->row, (uintptr_t)b->row);
}

/* A narrow window loses the optional columns, from the right. */
static void add_columns(struct table *table, enum view view)
{
	table_add_column(table, "remote", NULL, 0);
	table_add_column(table, view == VIEW_THREADS ? "tid" : "pid", NULL, 0);
	table_add_column(table, view == VIEW_MAPPINGS ? "mapping" : "name", NULL, 0);
	if (view == VIEW_THREADS)
		table_add_column(table, "pid", NULL, COLUMN_OPTIONAL);
	if (view == VIEW_MAPPINGS) {
		table_add_column(table, "start", NULL, COLUMN_OPTIONAL);
		table_add_column(table, "size", NULL, COLUMN_OPTIONAL);
	}
	table_add_column(table, "remote%", NULL, COLUMN_OPTIONAL);
	table_add_column(table, "remote DRAM", NULL, COLUMN_OPTIONAL);
	table_add_column(table, "samples", NULL, COLUMN_OPTIONAL);
	table_add_column(table, "latency", NULL, COLUMN_OPTIONAL);
	table_add_column(table, "stores%", NULL, COLUMN_OPTIONAL);
}

static void add_row(struct table *table, const struct activity_row *row, enum view view)
{
	const struct tally *tally = &row->tally;

	table_add(table, cell_count(tally->remote));
	table_add(table, cell_id((s32)row->id));
	table_add(table, cell_text(row->name));
	if (view == VIEW_THREADS)
		table_add(table, cell_id((s32)row->pid));
	if (view == VIEW_MAPPINGS) {
		table_add(table, cell_if(row->size, cell_address(row->start)));
		table_add(table, cell_if(row->size, cell_bytes(row->size)));
	}
	table_add(table, cell_percent(tally->remote, tally->local + tally->remote));
	table_add(table, cell_if(tally->levelled, cell_count(tally->remote_dram)));
	table_add(table, cell_count(tally->samples));
	table_add(table, cell_mean(tally->latency, tally->timed));
	table_add(table, cell_percent(tally->stores, tally->loads + tally->stores));
}

void panel_fill(struct table *table, const struct activity *activity, enum view view,
		enum order order, size_t first, size_t count)
{
	DECLARE_VEC(struct ranked_row, ranking) = {};

	vec_for_each(row, &activity->views[view].rows)
		vec_push(&ranking, (struct ranked_row){ weight_of(&row->tally, order), row });
	vec_sort(&ranking, compare_rows);
	add_columns(table, view);
	for (size_t i = first; i < ranking.count && i - first < count; i++)
		add_row(table, ranking.items[i].row, view);
	vec_free(&ranking);
}
