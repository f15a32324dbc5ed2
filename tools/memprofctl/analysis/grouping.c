// SPDX-License-Identifier: GPL-2.0
#include "analysis/chains.h"
#include "analysis/grouping.h"
#include "analysis/ranking.h"

struct groups {
	const struct grouping *grouping;
	const struct report_request *request;
	DECLARE_VEC(struct tally, tallies);
	struct chains chains;
};

char *grouping_name(const char *name)
{
	return name ? xstrdup(name) : NULL;
}

static int count_batch(void *context, const struct replay_sample *samples, size_t count)
{
	struct groups *groups = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		u32 id = groups->grouping->id(sample);

		tally_add(vec_at(&groups->tallies, id), sample);
		if (sample->raw.chain.depth)
			chains_add(&groups->chains, groups->request->query->replay, id, sample);
	}
	return 0;
}

static void add_row(struct groups *groups, u32 id, struct table *rows, struct table *chains)
{
	const struct query *query = groups->request->query;
	const struct tally *tally = &groups->tallies.items[id];
	char *name = groups->grouping->name(query, id) ?: xstrdup(UNKNOWN_NAME);

	table_add(rows, cell_text(name));
	tally_add_cells(rows, tally, &query->totals.tally);
	if (groups->grouping->describe)
		groups->grouping->describe(query, id, rows);
	if (chains)
		chains_add_cells(&groups->chains, groups->request,
				 &(struct chained_row){ id, name, tally->samples }, rows, chains);
	free(name);
}

static void add_tables(struct groups *groups, struct document *document)
{
	struct table *rows = document_add_table(document, MAIN_TABLE, ""), *chains = NULL;
	struct ranking ranking = {};

	table_add_column(rows, "name", groups->grouping->title, 0);
	tally_add_columns(rows);
	if (groups->grouping->columns)
		table_add_columns(rows, groups->grouping->columns);
	if (groups->chains.list.count)
		chains = chains_add_columns(&groups->chains, rows, document);
	for (size_t id = 0; id < groups->tallies.count; id++)
		ranking_add(&ranking, id, &groups->tallies.items[id], groups->request->order);
	rows->rows_left_out = ranking_finish(&ranking, groups->request->limit);
	vec_for_each(rank, &ranking.ranks)
		add_row(groups, rank->id, rows, chains);
	vec_free(&ranking.ranks);
}

int grouping_build(const struct grouping *grouping, const struct report_request *request,
		   struct document *document)
{
	u32 wants = REPORT_WANTS | grouping->wants;
	struct groups groups = { grouping, request };
	int status;

	if (grouping->chains && request->chains)
		wants |= TRACE_FIELD_CHAIN;
	status = query_run(request->query, wants, count_batch, &groups);
	if (!status)
		add_tables(&groups, document);
	vec_free(&groups.tallies);
	chains_free(&groups.chains);
	return status;
}
