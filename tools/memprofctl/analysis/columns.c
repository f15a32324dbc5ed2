// SPDX-License-Identifier: GPL-2.0
#include "analysis/columns.h"

void tally_add_columns(struct table *table)
{
	static const struct column columns[] = {
		{ "samples", "Samples" },
		{ "samples_percent", "Share" },
		{ "local", NULL, COLUMN_DATA_ONLY },
		{ "remote", NULL, COLUMN_DATA_ONLY },
		{ "remote_percent", "Remote pages" },
		{ "local_dram", NULL, COLUMN_DATA_ONLY },
		{ "remote_dram", "Remote DRAM", COLUMN_OPTIONAL },
		{ "mean_latency", "Cycles", COLUMN_OPTIONAL },
		{ "loads", "Loads", COLUMN_OPTIONAL },
		{ "stores", "Stores", COLUMN_OPTIONAL },
		{ "remote_cache", NULL, COLUMN_DATA_ONLY },
		{}
	};

	table_add_columns(table, columns);
}

void tally_add_cells(struct table *table, const struct tally *tally, const struct tally *whole)
{
	bool levels_known = tally->levelled || (whole->levelled && !tally->samples);

	table_add(table, cell_count(tally->samples));
	table_add(table, cell_percent(tally->samples, whole->samples));
	table_add(table, cell_count(tally->local));
	table_add(table, cell_count(tally->remote));
	table_add(table, cell_percent(tally->remote, tally->local + tally->remote));
	table_add(table, cell_if(levels_known, cell_count(tally->local_dram)));
	table_add(table, cell_if(levels_known, cell_count(tally->remote_dram)));
	table_add(table, cell_mean(tally->latency, tally->timed));
	table_add(table, cell_count(tally->loads));
	table_add(table, cell_count(tally->stores));
	table_add(table, cell_if(levels_known, cell_count(tally->remote_cache)));
}

u64 tally_weight(const struct tally *tally, enum report_order order)
{
	switch (order) {
	case ORDER_REMOTE:
		return tally->remote;
	case ORDER_REMOTE_DRAM:
		return tally->remote_dram;
	case ORDER_LATENCY:
		return tally->latency;
	default:
		return tally->samples;
	}
}
