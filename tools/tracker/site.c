// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tracker/attach.h"
#include "tracker/site.h"
#include "tracker/unwind.h"

#define SHORT_CHAIN 2

struct chain {
	uint64_t frames[HEAP_MAX_FRAMES];
	unsigned int nr_frames;
	const char *name;
	size_t name_length;
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
	unsigned __int128 product = (unsigned __int128)(hash ^ value) * 0x9e3779b97f4a7c15;

	return product ^ product >> 64;
}

/* Equal hashes count as equal chains: a full table holds a collision once in 500 million runs. */
static uint64_t hash_chain(const struct chain *chain)
{
	uint64_t hash = chain->nr_frames;

	for (unsigned int i = 0; i < chain->nr_frames; i++)
		hash = mix(hash, chain->frames[i]);
	for (size_t i = 0; i < chain->name_length; i++)
		hash = mix(hash, chain->name[i]);
	return hash;
}

static uint32_t find(uint64_t hash)
{
	uint32_t id = load_acquire(&arena->buckets[hash % ARENA_BUCKETS]);

	/* Bounded, since any tracked process can overwrite the lists. */
	for (int steps = 0; id && id < ARENA_SITES && steps < 64; steps++) {
		if (arena->sites[id].hash == hash)
			return id;
		id = arena->sites[id].next;
	}
	return 0;
}

/* Threads that race may each add the same chain, which does no harm. */
static uint32_t add(const struct chain *chain, uint64_t hash, uint32_t limit)
{
	uint32_t *bucket = &arena->buckets[hash % ARENA_BUCKETS];
	struct arena_site *site;
	uint32_t id;

	if (load_relaxed(&arena->nr_sites) >= limit)
		return 0;
	id = add_relaxed(&arena->nr_sites, 1) + 1;
	if (id >= ARENA_SITES)
		return 0;
	site = &arena->sites[id];
	site->hash = hash;
	site->nr_frames = chain->nr_frames;
	memcpy(site->frames, chain->frames, chain->nr_frames * sizeof(*chain->frames));
	if (chain->name)
		memcpy(site->name, chain->name, chain->name_length);
	site->next = load_relaxed(bucket);
	while (!__atomic_compare_exchange_n(bucket, &site->next, id, true, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED))
		;
	return id;
}

static uint32_t intern(const struct chain *chain, uint32_t limit)
{
	uint64_t hash = hash_chain(chain);

	return find(hash) ?: add(chain, hash, limit);
}

uint32_t site_here(const void *frame, const char *name)
{
	struct chain chain;
	uint32_t id;

	chain.name = name;
	chain.name_length = name ? strnlen(name, HEAP_MAX_NAME) : 0;
	chain.nr_frames = unwind(frame, chain.frames, HEAP_MAX_FRAMES);
	id = intern(&chain, ARENA_DEEP_SITES);
	if (id)
		return id;
	if (chain.nr_frames > SHORT_CHAIN)
		chain.nr_frames = SHORT_CHAIN;
	return intern(&chain, ARENA_SITES);
}
