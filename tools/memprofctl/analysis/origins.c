// SPDX-License-Identifier: GPL-2.0
#include "analysis/origins.h"
#include "filter/label.h"
#include "table/spelling.h"
#include "util/strtab.h"

void origins_add(struct origins *origins, const struct replay_object *object, u64 samples)
{
	struct origin_share *share;

	share = vec_at(&origins->shares, hashmap_intern(&origins->places, object->origin, 0) - 1);
	share->origin = object->origin;
	share->samples += samples;
	origins->samples += samples;
}

void origins_add_column(struct table *table)
{
	table_add_column(table, "alloc_chains", "Allocated in", COLUMN_BELOW);
}

/* With lines, since one function may call a wrapper for several things. */
static char *spell_chain(struct replay_stack stack)
{
	struct text_list steps = {};
	char *text;

	for (const struct replay_frame *at = stack.frames; at < stack.frames + stack.depth; at++) {
		char *source = source_label(at->file, at->line);

		text_list_add(&steps, source ? "%s (%s)" : "%s", at->function ?: UNKNOWN_NAME,
			      source);
		free(source);
	}
	text = list_join((const char *const *)steps.items, " <- ");
	text_list_free(&steps);
	return text;
}

struct spelt_chain {
	const char *text;
	u64 samples;
};

static int compare_chains(const void *left, const void *right)
{
	const struct spelt_chain *a = left, *b = right;

	return compare_u64(b->samples, a->samples) ?: strcmp(a->text, b->text);
}

/* Chains that read the same are one. One that is the site alone adds nothing to its row. */
static void list_chains(const struct origins *origins, const struct report_request *request,
			struct text_list *lines)
{
	DECLARE_VEC(struct spelt_chain, chains) = {};
	struct strtab texts = {};

	vec_for_each(share, &origins->shares) {
		struct replay_stack stack = replay_origin(request->query->replay, share->origin);
		struct spelt_chain *chain;
		char *text;

		if (stack.depth < 2)
			continue;
		text = spell_chain(stack);
		chain = vec_at(&chains, strtab_add(&texts, text) - 1);
		chain->text = strtab_keep(&texts, text);
		chain->samples += share->samples;
		free(text);
	}
	vec_sort(&chains, compare_chains);
	for (size_t i = 0; i < chains.count && i < request->chains; i++) {
		const struct spelt_chain *chain = &chains.items[i];

		if (chain->samples == origins->samples)
			text_list_add(lines, "Allocated in %s", chain->text);
		else
			text_list_add(lines, "%s allocated in %s",
				      PERCENT(chain->samples, origins->samples),
				      chain->text);
	}
	vec_free(&chains);
	strtab_free(&texts);
}

void origins_add_cell(struct origins *origins, const struct report_request *request,
		      struct table *table)
{
	struct text_list lines = {};

	if (request->chains)
		list_chains(origins, request, &lines);
	if (lines.count)
		table_add_list(table, &lines);
	else
		table_add(table, cell_unknown());
	vec_free(&origins->shares);
	hashmap_free(&origins->places);
	*origins = (struct origins){};
}
