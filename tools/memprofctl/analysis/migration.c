// SPDX-License-Identifier: GPL-2.0
/* Moves are seen only between two samples, so the counts are lower bounds. */
#include "analysis/ranking.h"
#include "filter/label.h"
#include "util/hashmap.h"

/* A thread, or an object whose pages move. */
struct mover {
	struct tally tally;
	u64 moves;		/* between nodes */
	u64 cpu_moves;
	u32 cpu;
	u16 from, node;		/* before and after the latest move */
};

struct page {
	u32 touch;
	u16 node;
};

struct migrations {
	DECLARE_VEC(struct mover, movers);	/* a thread's index is even, and an object's odd */
	struct hashmap page_ids;
	DECLARE_VEC(struct page, pages);
};

static const struct column columns[] = {
	{ "mover", "What" },
	{ "tid", "TID", COLUMN_OPTIONAL },
	{ "node_moves", "Node moves" },
	{ "cpu_moves", "CPU moves", COLUMN_OPTIONAL },
	{ "from_node", "Last from" },
	{ "to_node", "To" },
	{}
};

static void follow_thread(struct mover *thread, const struct trace_sample *raw)
{
	if (!thread->tally.samples)
		*thread = (struct mover){ .cpu = TRACE_NO_ID, .from = TRACE_NO_NODE,
					  .node = TRACE_NO_NODE };
	if (raw->cpu != TRACE_NO_ID) {
		thread->cpu_moves += thread->cpu != TRACE_NO_ID && thread->cpu != raw->cpu;
		thread->cpu = raw->cpu;
	}
	if (raw->cpu_node == TRACE_NO_NODE || raw->cpu_node == thread->node)
		return;
	thread->moves += thread->node != TRACE_NO_NODE;
	thread->from = thread->node;
	thread->node = raw->cpu_node;
}

/* A page that was dropped and faulted in again has another first touch, and has not moved. */
static void follow_page(struct migrations *all, struct mover *object,
			const struct replay_sample *sample)
{
	u64 start = sample->raw.addr & -(1ULL << sample_page_shift(&sample->raw));
	u32 id = hashmap_intern(&all->page_ids, start, sample->mapping);
	bool seen = id < all->pages.count;
	struct page *page = vec_at(&all->pages, id);

	if (seen && page->touch == sample->touch && page->node != sample->raw.mem_node) {
		object->moves++;
		object->from = page->node;
		object->node = sample->raw.mem_node;
	}
	*page = (struct page){ sample->touch, sample->raw.mem_node };
}

static int count_batch(void *context, const struct replay_sample *samples, size_t count)
{
	struct migrations *all = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		struct mover *mover = vec_at(&all->movers, 2 * sample->thread);

		follow_thread(mover, &sample->raw);
		tally_add(&mover->tally, sample);
		if (!sample->mapping || sample->raw.mem_node == TRACE_NO_NODE)
			continue;
		mover = vec_at(&all->movers, 2 * sample->object + 1);
		follow_page(all, mover, sample);
		tally_add(&mover->tally, sample);
	}
	return 0;
}

static void add_row(struct table *rows, const struct query *query, const struct mover *mover,
		    u32 id)
{
	const struct replay_thread *thread = id % 2 ? NULL : replay_thread(query->replay, id / 2);
	char *object = thread ? NULL : object_label(query->replay, id / 2);

	table_add(rows, cell_text((thread ? thread->comm : object) ?: UNKNOWN_NAME));
	table_add(rows, cell_text(thread ? "thread" : "pages"));
	table_add(rows, thread ? cell_trace_id(thread->tid) : cell_unknown());
	table_add(rows, cell_count(mover->moves));
	table_add(rows, cell_if(thread, cell_count(mover->cpu_moves)));
	table_add(rows, cell_if(mover->moves, cell_node(mover->from)));
	table_add(rows, cell_if(mover->moves, cell_node(mover->node)));
	tally_add_cells(rows, &mover->tally, &query->totals.tally);
	free(object);
}

static int build(const struct report_request *request, struct document *document)
{
	struct table *rows = document_add_table(document, MAIN_TABLE, "");
	struct migrations all = {};
	struct ranking ranking = {};
	u64 moves[2] = {};
	int status = query_run(request->query, REPORT_WANTS | REPLAY_OBJECT | REPLAY_TOUCH,
			       count_batch, &all);

	table_add_column(rows, "name", "Thread or object", 0);
	table_add_columns(rows, columns);
	tally_add_columns(rows);
	/* Index 0 is all the unknown threads together, and no one thread. */
	for (size_t id = 1; id < all.movers.count; id++) {
		const struct mover *mover = &all.movers.items[id];
		u64 weight = request->order ? tally_weight(&mover->tally, request->order) :
					      mover->moves;

		moves[id % 2] += mover->moves;
		if (mover->moves || mover->cpu_moves)
			vec_push(&ranking.ranks, (struct rank){ weight, mover->cpu_moves, id });
	}
	rows->rows_left_out = ranking_finish(&ranking, request->limit);
	vec_for_each(rank, &ranking.ranks)
		add_row(rows, request->query, &all.movers.items[rank->id], rank->id);
	document_set(document, "thread_migrations", cell_count(moves[0]));
	document_set(document, "page_migrations", cell_count(moves[1]));
	document_add_paragraph(document, STYLE_PLAIN,
			       "Moves between nodes seen: %llu of threads, %llu of pages.",
			       moves[0], moves[1]);

	vec_free(&ranking.ranks);
	vec_free(&all.movers);
	vec_free(&all.pages);
	hashmap_free(&all.page_ids);
	return status;
}

REPORT(migration) = {
	.key = "migration",
	.summary = "threads that changed CPU or node, and objects whose pages changed node",
	.build = build,
};
