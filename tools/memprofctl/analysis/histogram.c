// SPDX-License-Identifier: GPL-2.0
#include "analysis/histogram.h"
#include "analysis/ranking.h"

void histogram_finish(struct histogram *histogram, const struct report_request *request,
		      struct document *document)
{
	struct table *rows = document_add_table(document, MAIN_TABLE, "");
	struct ranking ranking = {};
	u64 highest = 0;

	table_add_column(rows, "name", histogram->title, 0);
	tally_add_columns(rows);
	table_add_columns(rows, histogram->columns);
	table_add_column(rows, "bar", "", COLUMN_TEXT_ONLY | COLUMN_OPTIONAL);

	for (u32 step = histogram->first; step < histogram->steps.count; step++) {
		const struct tally *tally = &histogram->steps.items[step];

		highest = max(highest, tally->samples);
		/* Equal ranks stay in the order of the scale. */
		if (request->order == ORDER_NATURAL)
			vec_push(&ranking.ranks, (struct rank){ .id = step });
		else
			ranking_add(&ranking, step, tally, request->order);
	}
	rows->rows_left_out =
		ranking_finish(&ranking, request->limit_given ? request->limit : U64_MAX);

	vec_for_each(rank, &ranking.ranks) {
		const struct tally *tally = &histogram->steps.items[rank->id];

		histogram->name(histogram, rank->id, rows);
		tally_add_cells(rows, tally, &request->query->totals.tally);
		histogram->describe(histogram, rank->id, rows);
		table_add(rows, cell_bar(tally->samples, highest));
	}
	vec_free(&ranking.ranks);
	vec_free(&histogram->steps);
}
