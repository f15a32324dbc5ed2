// SPDX-License-Identifier: GPL-2.0
#include "analysis/places.h"
#include "analysis/ranking.h"
#include "filter/label.h"
#include "util/hashmap.h"

#define SHARED_SPACE BIT(31)

struct place {
	struct tally tally;
	u64 start;		/* in the process that first had a sample there */
	u32 process, object;	/* of that sample */
	u32 threads;
	u16 node;		/* where it was last seen */
	u8 shift;
};

struct places {
	unsigned int (*shift)(const struct trace_sample *raw);
	struct hashmap ids;
	struct hashmap users;	/* by place and thread */
	DECLARE_VEC(struct place, list);	/* 0 holds the samples without an address */
};

/* Shared memory is one place at whatever address, and an address that is mapped anew is another. */
static u32 place_id(struct places *places, const struct replay_sample *sample, unsigned int shift)
{
	bool shared = sample->kind == REPLAY_SHARED;
	u64 number = (shared ? sample->offset : sample->raw.addr) >> shift;

	if (!sample->raw.addr)
		return 0;
	if (shared)
		return hashmap_intern(&places->ids, number << 6 | shift,
				      sample->object | SHARED_SPACE);
	if (sample->mapping || (s64)sample->raw.addr < 0)
		return hashmap_intern(&places->ids, number << 6 | shift, sample->mapping);
	/* No piece is of one byte, so the low bits part these keys from the others. */
	return hashmap_intern(&places->ids, number << 6, sample->process);
}

static int count_batch(void *context, const struct replay_sample *samples, size_t count)
{
	struct places *places = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		unsigned int shift = places->shift(&sample->raw);
		u32 id = place_id(places, sample, shift);
		struct place *place = vec_at(&places->list, id);
		size_t users = places->users.count;

		if (!place->tally.samples)
			*place = (struct place){
				.start = sample->raw.addr >> shift << shift, .shift = shift,
				.process = sample->process, .object = sample->object,
				.node = TRACE_NO_NODE,
			};
		if (sample->raw.mem_node != TRACE_NO_NODE)
			place->node = sample->raw.mem_node;
		tally_add(&place->tally, sample);
		hashmap_intern(&places->users, id, sample->thread);
		place->threads += places->users.count - users;
	}
	return 0;
}

static void add_row(struct table *rows, const struct query *query, const struct place *place,
		    bool known)
{
	char *object = known ? object_label(query->replay, place->object) : NULL;

	if (known)
		table_add_format(rows, "%#llx", place->start);
	else
		table_add(rows, cell_text(UNKNOWN_NAME));
	tally_add_cells(rows, &place->tally, &query->totals.tally);
	table_add(rows, cell_if(known, cell_node(place->node)));
	table_add(rows, cell_count(place->threads));
	table_add(rows, cell_text(object));
	table_add(rows, cell_if(known, cell_trace_id(replay_process(query->replay,
								    place->process)->pid)));
	table_add(rows, cell_if(known, cell_address(place->start)));
	table_add(rows, cell_if(known, cell_bytes(1ULL << place->shift)));
	free(object);
}

int places_build(const char *title, unsigned int (*shift)(const struct trace_sample *raw),
		 const struct report_request *request, struct document *document)
{
	static const struct column columns[] = {
		{ "mem_node", "Node", COLUMN_OPTIONAL },
		{ "threads", "Threads", COLUMN_OPTIONAL },
		{ "object", "Object" },
		{ "pid", "PID", COLUMN_OPTIONAL },
		{ "start", NULL, COLUMN_DATA_ONLY },
		{ "size", NULL, COLUMN_DATA_ONLY },
		{}
	};
	struct table *rows = document_add_table(document, MAIN_TABLE, "");
	struct places places = { shift };
	struct ranking ranking = {};
	int status = query_run(request->query, REPORT_WANTS | REPLAY_OBJECT, count_batch, &places);

	table_add_column(rows, "name", title, 0);
	tally_add_columns(rows);
	table_add_columns(rows, columns);
	for (size_t id = 0; id < places.list.count; id++)
		ranking_add(&ranking, id, &places.list.items[id].tally, request->order);
	rows->rows_left_out = ranking_finish(&ranking, request->limit);
	vec_for_each(rank, &ranking.ranks)
		add_row(rows, request->query, &places.list.items[rank->id], rank->id);

	vec_free(&ranking.ranks);
	vec_free(&places.list);
	hashmap_free(&places.ids);
	hashmap_free(&places.users);
	return status;
}
