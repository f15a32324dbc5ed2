// SPDX-License-Identifier: GPL-2.0
#include "analysis/ranking.h"
#include "filter/label.h"
#include "util/bisect.h"
#include "util/hashmap.h"

#define HOT_RANGES	3
/* Sampled pages with no more than this between them are one range. */
#define RANGE_GAP	(16ULL << BASE_PAGE_SHIFT)

struct page {
	u64 start, end, samples;
	u32 mapping;
};

struct mappings {
	DECLARE_VEC(struct tally, tallies);
	struct hashmap page_ids;
	DECLARE_VEC(struct page, pages);
};

static const struct column columns[] = {
	{ "pid", "PID", COLUMN_OPTIONAL },
	{ "start", NULL, COLUMN_DATA_ONLY },
	{ "size", "Size", COLUMN_OPTIONAL },
	{ "pages_touched", "Pages", COLUMN_OPTIONAL },
	{ "hot_ranges", NULL, COLUMN_BELOW },
	{}
};

static int count_batch(void *context, const struct replay_sample *samples, size_t count)
{
	struct mappings *mappings = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		u64 size = 1ULL << sample_page_shift(&sample->raw);
		u64 start = sample->raw.addr & -size;
		struct page *page;

		tally_add(vec_at(&mappings->tallies, sample->mapping), sample);
		if (!sample->mapping)
			continue;
		page = vec_at(&mappings->pages,
			      hashmap_intern(&mappings->page_ids, start, sample->mapping) - 1);
		page->start = start;
		page->end = max(page->end, range_end(start, size));
		page->mapping = sample->mapping;
		page->samples++;
	}
	return 0;
}

static int by_place(const void *left, const void *right)
{
	const struct page *a = left, *b = right;

	return compare_u64(a->mapping, b->mapping) ?: compare_u64(a->start, b->start);
}

/* The first of the sorted pages that is of this mapping or a later one. */
static const struct page *first_page(const struct mappings *mappings, u32 mapping)
{
	const struct page *pages = mappings->pages.items;

	return pages + bisect(i, mappings->pages.count, pages[i].mapping < mapping);
}

static int by_heat(const void *left, const void *right)
{
	const struct page *a = left, *b = right;

	return compare_u64(b->samples, a->samples) ?: by_place(a, b);
}

/* A range is a run of pages that have at least half the mapping's mean number of samples. */
static void add_hot_ranges(struct table *rows, const struct page *page, size_t count, u64 samples)
{
	DECLARE_VEC(struct page, ranges) = {};
	struct text_list list = {};

	for (const struct page *end = page + count; page < end; page++) {
		struct page *last = ranges.count ? &ranges.items[ranges.count - 1] : NULL;

		if (2 * page->samples * count < samples)
			continue;
		if (!last || page->start > range_end(last->end, RANGE_GAP)) {
			vec_push(&ranges, *page);
			continue;
		}
		last->end = max(last->end, page->end);
		last->samples += page->samples;
	}
	vec_sort(&ranges, by_heat);
	for (size_t i = 0; i < ranges.count && i < HOT_RANGES; i++)
		text_list_add(&list, "%#llx-%#llx %.0f%%", ranges.items[i].start,
			      ranges.items[i].end - 1, 100.0 * ranges.items[i].samples / samples);
	table_add_list(rows, &list);
	vec_free(&ranges);
}

static void add_row(struct table *rows, const struct query *query, struct mappings *mappings,
		    u32 id)
{
	const struct replay_mapping *mapping = replay_mapping(query->replay, id);
	const struct tally *tally = &mappings->tallies.items[id];
	const struct page *pages = first_page(mappings, id);
	size_t count = first_page(mappings, id + 1) - pages;

	table_add(rows, cell_text(mapping->name ?: UNKNOWN_NAME));
	tally_add_cells(rows, tally, &query->totals.tally);
	table_add(rows, cell_if(id, cell_trace_id(replay_process(query->replay,
								 mapping->process)->pid)));
	table_add(rows, cell_if(id, cell_address(mapping->start)));
	table_add(rows, cell_if(id, cell_bytes(mapping->size)));
	table_add(rows, cell_if(id, cell_count(count)));
	add_hot_ranges(rows, pages, count, tally->samples);
}

static int build(const struct report_request *request, struct document *document)
{
	struct table *rows = document_add_table(document, MAIN_TABLE, "");
	struct mappings mappings = {};
	struct ranking ranking = {};
	int status = query_run(request->query, REPORT_WANTS, count_batch, &mappings);

	table_add_column(rows, "name", "Mapping", 0);
	tally_add_columns(rows);
	table_add_columns(rows, columns);
	vec_sort(&mappings.pages, by_place);
	for (size_t id = 0; id < mappings.tallies.count; id++)
		ranking_add(&ranking, id, &mappings.tallies.items[id], request->order);
	rows->rows_left_out = ranking_finish(&ranking, request->limit);
	vec_for_each(rank, &ranking.ranks)
		add_row(rows, request->query, &mappings, rank->id);

	vec_free(&ranking.ranks);
	vec_free(&mappings.tallies);
	vec_free(&mappings.pages);
	hashmap_free(&mappings.page_ids);
	return status;
}

REPORT(mapping) = {
	.key = "mapping",
	.summary = "mappings, with the pages touched and the hot address ranges",
	.build = build,
};
