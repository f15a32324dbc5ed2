/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash map from a key of two integers to a u32, which is usually an index into a VEC. All zeros
 * is an empty map. The value 0 means "absent" and cannot be stored.
 */
#ifndef UTIL_HASHMAP_H
#define UTIL_HASHMAP_H

#include "util/types.h"

struct hashmap_entry {
	u64 key;
	u32 subkey;		/* 0 where one integer is key enough */
	u32 value;
};

struct hashmap {
	struct hashmap_entry *entries;
	size_t count, room;	/* room is a power of two, and at least a quarter is free */
	u32 shift;		/* 64 - log2(room) */
};

/* Fibonacci hashing: keys that follow each other, as pages and tids do, hardly ever collide. */
static inline size_t hashmap_home(const struct hashmap *map, u64 key, u32 subkey)
{
	u64 hash = (key + (key >> 32) + subkey * 0xd6e8feb86659fd93ULL) * 0x9e3779b97f4a7c15ULL;

	return hash >> map->shift;
}

/* The key's entry, or the free one where it would go. The map must have room. */
static inline struct hashmap_entry *hashmap_probe(const struct hashmap *map, u64 key, u32 subkey)
{
	for (size_t i = hashmap_home(map, key, subkey);; i = (i + 1) & (map->room - 1)) {
		struct hashmap_entry *entry = &map->entries[i];

		if ((entry->key == key && entry->subkey == subkey) || !entry->value)
			return entry;
	}
}

static inline u32 hashmap_get(const struct hashmap *map, u64 key, u32 subkey)
{
	return map->count ? hashmap_probe(map, key, subkey)->value : 0;
}

static inline void hashmap_prefetch(const struct hashmap *map, u64 key, u32 subkey)
{
	if (map->count)
		preload(&map->entries[hashmap_home(map, key, subkey)]);
}

void hashmap_set(struct hashmap *map, u64 key, u32 subkey, u32 value);
void hashmap_remove(struct hashmap *map, u64 key, u32 subkey);
/* Empties the map and keeps its memory. */
void hashmap_clear(struct hashmap *map);
void hashmap_free(struct hashmap *map);

/* Numbers keys 1, 2, 3... in the order in which they first come. Not for use with removal. */
static inline u32 hashmap_intern(struct hashmap *map, u64 key, u32 subkey)
{
	u32 id = hashmap_get(map, key, subkey);

	if (unlikely(!id)) {
		id = map->count + 1;
		hashmap_set(map, key, subkey, id);
	}
	return id;
}

/* The first entry in use from slot @index on, or NULL. */
static inline struct hashmap_entry *hashmap_from(const struct hashmap *map, size_t index)
{
	while (index < map->room && !map->entries[index].value)
		index++;
	return index < map->room ? &map->entries[index] : NULL;
}

/* Declares @entry, a pointer to each entry in turn, in no particular order. */
#define hashmap_for_each(entry, map)							\
	for (__auto_type entry = hashmap_from(map, 0); entry;				\
	     entry = hashmap_from(map, (entry) - (map)->entries + 1))

#endif
