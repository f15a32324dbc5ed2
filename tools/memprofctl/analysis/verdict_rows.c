// SPDX-License-Identifier: GPL-2.0
#include "analysis/origins.h"
#include "analysis/ranking.h"
#include "analysis/verdict_rows.h"
#include "filter/label.h"
#include "verdict/advice.h"
#include "verdict/describe.h"
#include "verdict/story.h"

/* The first columns. */
enum { NAME, KIND };

void finding_add_columns(struct table *table)
{
	static const struct column before[] = {
		[NAME] = { "name", "Name" },
		[KIND] = { "kind", "Kind", COLUMN_OPTIONAL },
		{ "size", "Size", COLUMN_OPTIONAL },
		{ "pattern", "Pattern" },
		{}
	}, after[] = {
		{ "remote_percent_low", NULL, COLUMN_DATA_ONLY },
		{ "remote_percent_high", NULL, COLUMN_DATA_ONLY },
		{ "remote_traffic", NULL, COLUMN_DATA_ONLY },
		{ "inferred_traffic", NULL, COLUMN_DATA_ONLY },
		{ "remote_latency", NULL, COLUMN_DATA_ONLY },
		{ "remote_latency_percent", NULL, COLUMN_DATA_ONLY },
		{ "init_samples", NULL, COLUMN_DATA_ONLY },
		{ "site", NULL, COLUMN_DATA_ONLY },
		{ "file", NULL, COLUMN_DATA_ONLY },
		{ "line", NULL, COLUMN_DATA_ONLY },
		{ "source", "Source", COLUMN_TEXT_ONLY | COLUMN_OPTIONAL },
		{ "blocks", NULL, COLUMN_DATA_ONLY },
		{ "pid", NULL, COLUMN_DATA_ONLY },
		{ "start", NULL, COLUMN_DATA_ONLY },
		{ "alloc_callers", NULL, COLUMN_DATA_ONLY },
		{ "alloc_tid", NULL, COLUMN_DATA_ONLY },
		{ "alloc_cpu", NULL, COLUMN_DATA_ONLY },
		{ "first_touch", NULL, COLUMN_DATA_ONLY },
		{ "first_touch_tid", NULL, COLUMN_DATA_ONLY },
		{ "first_touch_node", NULL, COLUMN_DATA_ONLY },
		{ "home_nodes", NULL, COLUMN_DATA_ONLY },
		{ "moved", NULL, COLUMN_DATA_ONLY },
		{ "user_nodes", NULL, COLUMN_DATA_ONLY },
		{ "offsets", NULL, COLUMN_DATA_ONLY },
		{ "remedy", NULL, COLUMN_DATA_ONLY },
		{ "advice", "Advice", COLUMN_DATA_ONLY },
		{ "fix", "Fix", COLUMN_TEXT_ONLY | COLUMN_BELOW },
		{ "call", NULL, COLUMN_DATA_ONLY },
		{ "effect", NULL, COLUMN_DATA_ONLY },
		{ "predicted_remote_percent", NULL, COLUMN_DATA_ONLY },
		{ "predicted_run_remote_percent", NULL, COLUMN_DATA_ONLY },
		{ "predicted_run_remote_dram_percent", NULL, COLUMN_DATA_ONLY },
		{}
	};

	table_add_columns(table, before);
	tally_add_columns(table);
	table_add_columns(table, after);
}

static void add_costs(struct table *table, const struct finding *all, const struct finding *main)
{
	const struct tally *run = &all->study->query->totals.tally, *own = &all->usage.tally;
	struct share remote = share_of(own->remote, own->local + own->remote);

	tally_add_cells(table, own, run);
	table_add(table, cell_share(remote.low));
	table_add(table, cell_share(remote.high));
	table_add(table, cell_if(own->local + own->remote, cell_count(all->usage.crossings)));
	table_add(table, cell_count(finding_inferred_traffic(main)));
	table_add(table, cell_if(own->timed, cell_count(all->usage.stake)));
	table_add(table, cell_if(own->timed, cell_percent(all->usage.stake, run->latency)));
	table_add(table, cell_count(all->usage.init));
}

static void add_origin(struct table *table, const struct finding *all)
{
	const struct replay *replay = all->study->query->replay;
	const struct replay_object *object = replay_object(replay, all->object);
	const struct replay_site *site = replay_site(replay, all->site);
	u32 pid = replay_process(replay, object->process)->pid;

	table_add(table, cell_text(site->function));
	table_add(table, cell_text(site->file));
	table_add(table, cell_nonzero(site->line));
	table_add_phrase(table, source_label(site->file, site->line));
	table_add(table, cell_count(all->blocks));
	table_add(table, cell_if(all->blocks == 1, cell_trace_id(pid)));
	table_add(table, cell_if(all->blocks == 1, cell_address(object->start)));
}

static void add_allocation(struct table *table, const struct finding *all)
{
	const struct replay *replay = all->study->query->replay;
	u32 single = all->blocks == 1 ? all->object : 0;
	const struct replay_object *block = replay_object(replay, single);
	struct replay_stack stack = replay_origin(replay, block->origin);
	const char **callers = stack_functions(stack, UNKNOWN_NAME);

	table_add(table, cell_if(stack.depth, cell_list(callers)));
	table_add(table, cell_trace_id(replay_thread(replay, replay_allocator(block))->tid));
	table_add(table, cell_id(block->cpu));
	free(callers);
}

static void add_placement(struct table *table, const struct finding *main)
{
	const struct replay_touch *touch = finding_touch(main);
	u32 tid = replay_thread(main->study->query->replay, touch->thread)->tid;

	table_add_phrase(table, describe_first_touch(main));
	table_add(table, cell_if(touch->thread, cell_trace_id(tid)));
	table_add(table, cell_if(touch->thread, cell_node(touch->cpu_node)));
	table_add_phrase(table, describe_node_ids(&main->usage.homes));
	table_add(table, cell_if(main->usage.survey.samples, cell_bool(finding_has_moved(main))));
	table_add_phrase(table, describe_node_ids(&main->usage.users));
	table_add_phrase(table, describe_offsets(main));
}

static void add_advice(struct table *table, const struct finding *all, const struct finding *main)
{
	struct advice advice;

	advise(&advice, main);
	table_add(table, cell_text(remedy_name(advice.remedy)));
	table_add(table, cell_text(advice.text));
	table_add(table, cell_if(pattern_is_fault(main->pattern), cell_text(advice.text)));
	table_add(table, cell_text(advice.call));
	table_add(table, cell_text(advice.effect));
	table_add(table, advice_percent(&advice, main, &all->usage.tally));
	table_add(table, advice_percent(&advice, main, &all->study->query->totals.tally));
	table_add(table, advice_dram_percent(&advice, main));
	advice_free(&advice);
}

void finding_add_row(struct table *table, const char *name, const struct finding *all,
		     const struct finding *main)
{
	const struct replay_object *object = replay_object(all->study->query->replay, all->object);

	table_add(table, cell_text(name ?: UNKNOWN_NAME));
	table_add(table, cell_text(replay_kind_name(object->kind)));
	table_add(table, cell_if(all->size, cell_bytes(all->size)));
	table_add(table, cell_text(pattern_name(main->pattern)));
	add_costs(table, all, main);
	add_origin(table, all);
	add_allocation(table, all);
	add_placement(table, main);
	add_advice(table, all, main);
}

void study_add_objects(const struct study *study, const struct report_request *request,
		       struct table *table)
{
	const struct replay *replay = study->query->replay;
	struct origins origins = {};
	struct ranking ranking = {};
	struct usage room = {};

	for (u32 object = 1; object < study->sketches.count; object++)
		ranking_add(&ranking, object, &study_usage(study, object, &room)->tally,
			    request->order);
	finding_add_columns(table);
	origins_add_column(table);
	table->rows_left_out = ranking_finish(&ranking, request->limit);
	vec_for_each(rank, &ranking.ranks) {
		struct finding finding;
		char *name;

		finding_of_object(&finding, study, rank->id);
		name = describe_name(&finding);
		finding_add_row(table, name, &finding, &finding);
		origins_add(&origins, replay_object(replay, rank->id), finding.usage.tally.samples);
		origins_add_cell(&origins, request, table);
		free(name);
		finding_free(&finding);
	}
	vec_free(&ranking.ranks);
	usage_free(&room);
}

void study_add_sites(const struct study *study, const struct report_request *request,
		     struct table *table)
{
	const struct replay *replay = study->query->replay;
	struct origins origins = {};
	struct ranking ranking = {};
	struct usage room = {};

	for (u32 site = 0; site < study->sites.count; site++) {
		struct tally sum = {};

		for_each_block(block, study, site)
			tally_merge(&sum, &study_usage(study, block, &room)->tally);
		ranking_add(&ranking, site, &sum, request->order);
	}
	finding_add_columns(table);
	origins_add_column(table);
	table->rows_left_out = ranking_finish(&ranking, request->limit);
	vec_for_each(rank, &ranking.ranks) {
		struct finding all, main;

		finding_of_site(&all, &main, study, rank->id);
		finding_add_row(table, replay_site(replay, rank->id)->name, &all, &main);
		for_each_block(block, study, rank->id)
			origins_add(&origins, replay_object(replay, block),
				    study_usage(study, block, &room)->tally.samples);
		origins_add_cell(&origins, request, table);
		finding_free(&all);
		finding_free(&main);
	}
	vec_free(&ranking.ranks);
	usage_free(&room);
}

void study_describe_rows(const struct study *study, const struct table *table,
			 struct document *document)
{
	const struct cell *top = table->row_count ? table_row(table, 0) : NULL;

	study_describe(study, document);
	if (top && !strcmp(top[KIND].text ?: "", replay_kind_name(REPLAY_ANON)))
		document_add_note(document, "%s is " WHOLE_MAPPING ".", top[NAME].text);
}
