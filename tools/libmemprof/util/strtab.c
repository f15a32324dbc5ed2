// SPDX-License-Identifier: GPL-2.0
#include <xxhash.h>

#include "util/strtab.h"

#define SLAB_SIZE ((size_t)16384)

static const char *copy(struct strtab *table, const void *bytes, size_t size)
{
	size_t padded = (size + sizeof(u64)) & ~(sizeof(u64) - 1);
	char *place;

	if (padded > table->spare_size) {
		table->spare_size = max(padded, SLAB_SIZE);
		table->spare = xmalloc(table->spare_size);
		vec_push(&table->slabs, table->spare);
	}
	place = table->spare;
	table->spare += padded;
	table->spare_size -= padded;
	if (size)
		memcpy(place, bytes, size);
	place[size] = '\0';
	return place;
}

u32 strtab_add_bytes(struct strtab *table, const void *bytes, size_t size)
{
	u64 hash = XXH3_64bits(bytes, size);
	u32 id, rank;

	/* Strings with one hash are told apart by the subkey. */
	for (rank = 0; (id = hashmap_get(&table->ids, hash, rank)); rank++) {
		const struct strtab_entry *entry = &table->entries.items[id - 1];

		if (entry->size == size && (!size || !memcmp(entry->bytes, bytes, size)))
			return id;
	}
	vec_push(&table->entries, { copy(table, bytes, size), size });
	hashmap_set(&table->ids, hash, rank, table->entries.count);
	return table->entries.count;
}

u32 strtab_add(struct strtab *table, const char *text)
{
	return text ? strtab_add_bytes(table, text, strlen(text)) : 0;
}

void strtab_free(struct strtab *table)
{
	vec_for_each(slab, &table->slabs)
		free(*slab);
	vec_free(&table->slabs);
	vec_free(&table->entries);
	hashmap_free(&table->ids);
	*table = (struct strtab){};
}
