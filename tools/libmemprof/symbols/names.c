// SPDX-License-Identifier: GPL-2.0
#include "symbols/names.h"
#include "util/bisect.h"

void names_add(struct names *table, struct named_range entry, const char *name, size_t length)
{
	char *copy;

	if (!length || entry.end <= entry.start)
		return;
	entry.name = table->text.count;
	copy = vec_extend(&table->text, length + 1);
	memcpy(copy, name, length);
	copy[length] = '\0';
	vec_push(&table->entries, entry);
}

static int compare_entries(const void *left, const void *right)
{
	const struct named_range *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: compare_u64(a->open_ended, b->open_ended) ?:
	       compare_u64(b->rank, a->rank) ?: compare_u64(a->name, b->name);
}

void names_sort(struct names *table)
{
	struct named_range *last = NULL;
	size_t kept = 0;
	u64 reach = 0;

	vec_sort(&table->entries, compare_entries);
	vec_for_each(entry, &table->entries) {
		if (last && entry->start == last->start)
			continue;
		/* A label inside a function is not a function. */
		if (entry->open_ended && entry->start < reach)
			continue;
		if (last && last->open_ended)
			last->end = min(last->end, entry->start);
		if (!entry->open_ended)
			reach = max(reach, entry->end);
		last = &table->entries.items[kept++];
		*last = *entry;
	}
	table->entries.count = kept;

	reach = 0;
	vec_for_each(entry, &table->entries) {
		reach = max(reach, entry->end);
		entry->reach = reach;
	}
}

struct named_range *names_find(const struct names *table, u64 start, u64 end)
{
	struct named_range *entries = table->entries.items;
	size_t at = bisect(i, table->entries.count, entries[i].start < end);

	while (at-- && entries[at].reach > start) {
		if (entries[at].end > start)
			return &entries[at];
	}
	return NULL;
}

void names_free(struct names *table)
{
	vec_free(&table->entries);
	vec_free(&table->text);
}

u32 names_rank(const char *name)
{
	return 15 - min(strspn(name, "_"), 15UL);
}
