// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/alloc.h"
#include "util/hashmap.h"

static void grow(struct hashmap *map)
{
	struct hashmap old = *map;

	map->room = old.room ? old.room * 2 : 16;
	map->shift = __builtin_clzll(map->room) + 1;
	map->entries = xcalloc(map->room, sizeof(*map->entries));
	prefer_huge_pages(map->entries);
	hashmap_for_each(entry, &old) {
		struct hashmap_entry *slot = hashmap_probe(map, entry->key, entry->subkey);

		*slot = *entry;
	}
	free(old.entries);
}

/* A small map stays sparse, which spares mispredicted probes; a large one saves memory. */
static bool crowded(const struct hashmap *map)
{
	return map->count >= (map->room <= 16384 ? map->room / 4 : map->room / 4 * 3);
}

void hashmap_set(struct hashmap *map, u64 key, u32 subkey, u32 value)
{
	struct hashmap_entry *entry;

	if (crowded(map))
		grow(map);
	entry = hashmap_probe(map, key, subkey);
	map->count += !entry->value;
	*entry = (struct hashmap_entry){ key, subkey, value };
}

void hashmap_remove(struct hashmap *map, u64 key, u32 subkey)
{
	size_t mask = map->room - 1, hole;

	if (!hashmap_get(map, key, subkey))
		return;
	hole = hashmap_probe(map, key, subkey) - map->entries;
	/* No entry may be left with a free slot between its home and itself. */
	for (size_t i = (hole + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
		size_t home = hashmap_home(map, map->entries[i].key, map->entries[i].subkey);

		if (((i - home) & mask) >= ((i - hole) & mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole].value = 0;
	map->count--;
}

void hashmap_clear(struct hashmap *map)
{
	if (map->count)
		memset(map->entries, 0, map->room * sizeof(*map->entries));
	map->count = 0;
}

void hashmap_free(struct hashmap *map)
{
	free(map->entries);
	*map = (struct hashmap){};
}
