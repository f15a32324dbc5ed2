// SPDX-License-Identifier: GPL-2.0
#include "analysis/chains.h"
#include "filter/label.h"
#include "table/spelling.h"
#include "util/bisect.h"

/* The callers' names, ended by NULL. The caller frees the array alone. */
static const char **list_callers(const struct replay *replay, u32 stack)
{
	return stack_functions(stack_callers(replay_frames(replay, stack)), UNKNOWN_NAME);
}

/* Chains that read the same are one, whichever process or call instruction they come from. */
static u32 find_by_callers(struct chains *chains, const struct replay *replay, u32 row, u32 stack)
{
	const char **names = list_callers(replay, stack);
	char *joined = list_join(names, "\n");
	u32 number = hashmap_intern(&chains->by_callers, strtab_add(&chains->callers, joined), row);

	if (number > chains->list.count)
		vec_push(&chains->list, (struct chain){ row, stack });
	free(joined);
	free(names);
	return number;
}

void chains_add(struct chains *chains, struct replay *replay, u32 row,
		const struct replay_sample *sample)
{
	u32 stack = replay_stack(replay, sample);
	u32 number = hashmap_get(&chains->by_stack, stack, row);

	if (!number) {
		number = find_by_callers(chains, replay, row, stack);
		hashmap_set(&chains->by_stack, stack, row, number);
	}
	chains->list.items[number - 1].samples++;
}

void chains_free(struct chains *chains)
{
	vec_free(&chains->list);
	hashmap_free(&chains->by_stack);
	hashmap_free(&chains->by_callers);
	strtab_free(&chains->callers);
}

static int compare_chains(const void *left, const void *right)
{
	const struct chain *a = left, *b = right;

	return compare_u64(a->row, b->row) ?: compare_u64(b->samples, a->samples) ?:
	       compare_u64(a->stack, b->stack);
}

struct table *chains_add_columns(struct chains *chains, struct table *rows,
				 struct document *document)
{
	static const struct column columns[] = {
		{ "row" }, { "name" }, { "samples" }, { "callers" }, {}
	};
	struct table *details = document_add_table(document, "call_chains", NULL);

	vec_sort(&chains->list, compare_chains);
	table_add_column(rows, "call_chains", "Call chains", COLUMN_BELOW);
	table_add_columns(details, columns);
	return details;
}

static size_t first_of_row(const struct chains *chains, u32 row)
{
	return bisect(i, chains->list.count, chains->list.items[i].row < row);
}

void chains_add_cells(const struct chains *chains, const struct report_request *request,
		      const struct chained_row *row, struct table *rows, struct table *details)
{
	const struct chain *chain = chains->list.items + first_of_row(chains, row->id);
	const struct chain *end = chains->list.items + chains->list.count;
	struct text_list lines = {};

	for (; chain < end && chain->row == row->id && lines.count < request->chains; chain++) {
		const char **names = list_callers(request->query->replay, chain->stack);
		char *joined = list_join(names, " <- ");

		text_list_add(&lines, "%s <- %s",
			      PERCENT(chain->samples, row->samples), joined);
		table_add(details, cell_count(rows->row_count));
		table_add(details, cell_text(row->name));
		table_add(details, cell_count(chain->samples));
		table_add(details, cell_list(names));
		free(joined);
		free(names);
	}
	table_add_list(rows, &lines);
}
