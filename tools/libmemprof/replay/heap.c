// SPDX-License-Identifier: GPL-2.0
#include "replay/heap.h"

#define FIRST_SHIFT	12
#define LEVEL_STEP	6
#define MAX_BLOCK_SIZE	(1ULL << (FIRST_SHIFT + LEVEL_STEP * (HEAP_LEVELS - 1)))
#define FIRST_ORDER	2
#define FIRST_LIST	6	/* on a cache line's edge, where malloc() maps memory */

/*
 * A list takes 2^order entries. The first is its header: the order in first, the count in block.
 * Like the unused ones, it ends before it begins, so no address is in it.
 */
#define UNUSED_ENTRY		((struct cell_entry){ .first = 1 })
#define LIST_ORDER(list)	((list)->first)
#define LIST_COUNT(list)	((list)->block)

#define VECTOR(type)		typeof(type __attribute__((vector_size(16))))
#define u16x8			VECTOR(u16)
#define s16x8			VECTOR(s16)
#define u32x4			VECTOR(u32)
#define u64x2			VECTOR(u64)

#define for_each_level(level, heap, rest)						\
	for (u32 rest = (heap)->levels, level; rest && (level = __builtin_ctz(rest), 1);\
	     rest &= rest - 1)

static inline u32 shift_of(u32 level)
{
	return FIRST_SHIFT + LEVEL_STEP * level;
}

static inline u64 last_byte(const struct block *block)
{
	return range_end(block->start, min(block->size ?: 1, MAX_BLOCK_SIZE) - 1);
}

static inline u32 level_of(const struct block *block)
{
	u64 span = (last_byte(block) - block->start) >> FIRST_SHIFT;

	return span ? (63 - __builtin_clzll(span)) / LEVEL_STEP + 1 : 0;
}

static inline u64 cell_key(u64 addr, u32 level)
{
	return addr >> shift_of(level) | (u64)level << 60;
}

/* An address's place in its cell. It is exact only at level 0. */
static inline u16 scaled(u64 addr, u32 level)
{
	return addr << (64 - shift_of(level)) >> 48;
}

static inline bool may_hold(const struct heap *heap, u32 level, u64 addr)
{
	return addr - heap->level[level].low <= heap->level[level].high - heap->level[level].low;
}

static u32 new_list(struct block_store *store, u32 order)
{
	u32 at = store->spare_cells[order];

	if (at) {
		store->spare_cells[order] = LIST_COUNT(&store->cells.items[at]);
	} else {
		/* Offset 0 is an empty list, for cells that have none. */
		while (store->cells.count < FIRST_LIST)
			vec_push(&store->cells, UNUSED_ENTRY);
		at = vec_extend(&store->cells, BIT(order)) - store->cells.items;
	}
	store->cells.items[at] = (struct cell_entry){ .first = order };
	for (u32 i = 1; i < BIT(order); i++)
		store->cells.items[at + i] = UNUSED_ENTRY;
	return at;
}

static void release_list(struct block_store *store, u32 at)
{
	struct cell_entry *list = &store->cells.items[at];

	LIST_COUNT(list) = store->spare_cells[LIST_ORDER(list)];
	store->spare_cells[LIST_ORDER(list)] = at;
}

static void list_in_cell(struct block_store *store, struct heap *heap, u64 key,
			 struct cell_entry entry)
{
	u32 at = hashmap_get(&heap->cells, key, 0);
	struct cell_entry *list = at ? &store->cells.items[at] : NULL;

	if (!list || LIST_COUNT(list) + 1 == BIT(LIST_ORDER(list))) {
		u32 count = list ? LIST_COUNT(list) : 0;
		u32 larger = new_list(store, list ? LIST_ORDER(list) + 1 : FIRST_ORDER);

		list = &store->cells.items[larger];
		memcpy(list + 1, &store->cells.items[at + 1], count * sizeof(*list));
		LIST_COUNT(list) = count;
		if (at)
			release_list(store, at);
		hashmap_set(&heap->cells, key, 0, larger);
	}
	list[++LIST_COUNT(list)] = entry;
}

static void unlist_in_cell(struct block_store *store, struct heap *heap, u64 key, u32 block)
{
	u32 at = hashmap_get(&heap->cells, key, 0);
	struct cell_entry *list = &store->cells.items[at], *entry = list + 1;

	while (entry->block != block)
		entry++;
	*entry = list[LIST_COUNT(list)];
	list[LIST_COUNT(list)] = UNUSED_ENTRY;
	if (!--LIST_COUNT(list)) {
		release_list(store, at);
		hashmap_remove(&heap->cells, key, 0);
	}
}

static u32 insert(struct block_store *store, struct heap *heap, struct block block)
{
	u64 start = block.start, last = last_byte(&block);
	u32 level = level_of(&block), id;
	struct heap_level *bounds = &heap->level[level];
	struct cell_entry entry = { scaled(start, level), scaled(last, level) };

	id = store->spare_blocks.count ? store->spare_blocks.items[--store->spare_blocks.count] :
					 store->blocks.count ?: 1;
	*vec_at(&store->blocks, id) = block;
	entry.block = id;
	if (cell_key(start, level) != cell_key(last, level)) {
		list_in_cell(store, heap, cell_key(last, level),
			     (struct cell_entry){ 0, entry.last, id });
		entry.last = U16_MAX;
	}
	list_in_cell(store, heap, cell_key(start, level), entry);

	bounds->low = bounds->count ? min(bounds->low, start) : start;
	bounds->high = bounds->count ? max(bounds->high, last) : last;
	bounds->count++;
	heap->levels |= BIT(level);
	heap->latest = max(heap->latest, block.serial);
	return id;
}

void heap_add(struct block_store *store, struct heap *heap, const struct block *block)
{
	insert(store, heap, *block);
}

static inline bool is_inherited(const struct heap *child, const struct block *block)
{
	return block->serial <= child->inherited && !hashmap_get(&child->copied, block->serial, 0);
}

static u32 inherit(struct block_store *store, struct heap *child, u32 id)
{
	struct block copy = store->blocks.items[id];

	copy.object = 0;
	hashmap_set(&child->copied, copy.serial, 0, 1);
	return insert(store, child, copy);
}

enum match { MATCH_WITHIN, MATCH_BLOCK_START, MATCH_POOL_START };

/*
 * The newest match of @heap's, or @best if that is newer. With an @heir, only its inheritance
 * counts.
 */
static inline u32 search(const struct block_store *store, const struct heap *heap, u64 addr,
			 enum match match, const struct heap *heir, u32 best)
{
	bool pool = match == MATCH_POOL_START;
	const struct block *blocks = store->blocks.items;

	for_each_level(level, heap, rest) {
		const struct cell_entry *entry, *end;
		u16 place = scaled(addr, level);
		u32 at;

		at = may_hold(heap, level, addr) ?
		     hashmap_get(&heap->cells, cell_key(addr, level), 0) : 0;
		if (!at)
			continue;
		entry = &store->cells.items[at];
		end = entry + LIST_COUNT(entry);
		while (entry++ < end) {
			const struct block *block;

			if (match == MATCH_WITHIN ?
			    (u16)(place - entry->first) > (u16)(entry->last - entry->first) :
			    place != entry->first)
				continue;
			block = &blocks[entry->block];
			if (match != MATCH_WITHIN && (block->start != addr || block->pool != pool))
				continue;
			if (match == MATCH_WITHIN && level &&
			    (place == entry->first || place == entry->last) &&
			    addr - block->start >= block->size)
				continue;
			if ((!heir || is_inherited(heir, block)) &&
			    (!best || block->serial > blocks[best].serial))
				best = entry->block;
		}
	}
	return best;
}

static u32 search_parent(struct block_store *store, struct heap *heap, u64 addr, enum match match,
			 u32 own)
{
	u32 best = search(store, heap->parent, addr, match, heap, own);

	return best == own ? own : inherit(store, heap, best);
}

/* Adds the entries that hold @place to @hits and ors their blocks into @found, two at a time. */
static inline void scan(const struct cell_entry *list, u16 place, u64x2 *hits, u64x2 *found)
{
	/* With last inverted, one comparison tests both ends; and signed ones are cheaper. */
	const u16x8 flip = { 0x8000, 0x7fff, 0, 0, 0x8000, 0x7fff, 0, 0 };
	const s16x8 wanted = (s16x8)(flip ^ place);

	for (const struct cell_entry *end = list + BIT(LIST_ORDER(list)); list < end; list += 2) {
		u16x8 pair;
		u64x2 hit;

		memcpy(&pair, list, sizeof(pair));
		hit = (u64x2)((u32x4)((s16x8)(pair ^ flip) > wanted) == 0) << 32;
		*hits += hit >> 63;
		*found |= hit & (u64x2)pair;
	}
}

/*
 * The common case, without a branch for each entry: at most one block is listed at the address,
 * and one of level 0 need not be read. Returns false if it is not so simple.
 */
static inline bool search_quickly(const struct block_store *store, const struct heap *heap,
				  u64 addr, u32 *id)
{
	u64x2 hits = {}, found = {};
	bool inexact = false;

	for_each_level(level, heap, rest) {
		u32 at = may_hold(heap, level, addr) ?
			 hashmap_get(&heap->cells, cell_key(addr, level), 0) : 0;
		u64 before = hits[0] + hits[1];

		if (at)
			scan(&store->cells.items[at], scaled(addr, level), &hits, &found);
		inexact |= level && hits[0] + hits[1] != before;
	}
	*id = (found[0] | found[1]) >> 32;
	if (hits[0] + hits[1] > 1)
		return false;
	return !inexact || addr - store->blocks.items[*id].start < store->blocks.items[*id].size;
}

u32 heap_find(struct block_store *store, struct heap *heap, u64 addr)
{
	u32 id;

	if (unlikely(!search_quickly(store, heap, addr, &id)))
		id = search(store, heap, addr, MATCH_WITHIN, NULL, 0);
	return unlikely(heap->parent) ? search_parent(store, heap, addr, MATCH_WITHIN, id) : id;
}

u32 heap_remove(struct block_store *store, struct heap *heap, u64 start, bool pool)
{
	enum match match = pool ? MATCH_POOL_START : MATCH_BLOCK_START;
	u32 id = search(store, heap, start, match, NULL, 0), level;
	u64 last;

	if (heap->parent)
		id = search_parent(store, heap, start, match, id);
	if (!id)
		return 0;
	vec_for_each(child, &heap->children)
		if (is_inherited(*child, &store->blocks.items[id]))
			inherit(store, *child, id);

	level = level_of(&store->blocks.items[id]);
	last = last_byte(&store->blocks.items[id]);
	unlist_in_cell(store, heap, cell_key(start, level), id);
	if (cell_key(start, level) != cell_key(last, level))
		unlist_in_cell(store, heap, cell_key(last, level), id);
	if (!--heap->level[level].count)
		heap->levels &= ~BIT(level);
	return id;
}

void heap_release(struct block_store *store, u32 block)
{
	vec_push(&store->spare_blocks, block);
}

void heap_prefetch(const struct block_store *store, const struct heap_probe *probes, u32 count)
{
	u32 lists[HEAP_MAX_PROBES];

	if (!store->cells.count)
		return;
	/* Short loops with no misses of their own keep many fetches in flight. */
	for (u32 i = 0; i < count; i++)
		hashmap_prefetch(&probes[i].heap->cells, cell_key(probes[i].addr, 0), 0);
	for (u32 i = 0; i < count; i++)
		lists[i] = hashmap_get(&probes[i].heap->cells, cell_key(probes[i].addr, 0), 0);
	for (u32 i = 0; i < count; i++)
		preload(&store->cells.items[lists[i]]);
	for (u32 i = 0; i < count; i++) {
		const struct cell_entry *list = &store->cells.items[lists[i]];

		preload(list + BIT(LIST_ORDER(list)) / 2);
		preload(list + BIT(LIST_ORDER(list)) - 1);
	}
}

void heap_prefetch_blocks(const struct block_store *store, const struct heap_probe *probes,
			  u32 count)
{
	u32 id;

	for (u32 i = 0; i < count; i++)
		if (search_quickly(store, probes[i].heap, probes[i].addr, &id) && id)
			heap_prefetch_block(store, id);
}

/* Calls @visit once for each block of @heap. It may add blocks to another heap. */
static void each_block(struct block_store *store, const struct heap *heap, struct heap *other,
		       void (*visit)(struct block_store *store, struct heap *other, u32 id))
{
	hashmap_for_each(cell, &heap->cells) {
		for (u32 i = LIST_COUNT(&store->cells.items[cell->value]); i; i--) {
			u32 id = store->cells.items[cell->value + i].block;
			const struct block *block = &store->blocks.items[id];

			if (cell_key(block->start, level_of(block)) == cell->key)
				visit(store, other, id);
		}
	}
}

static void inherit_if_due(struct block_store *store, struct heap *child, u32 id)
{
	struct block copy = store->blocks.items[id];

	copy.object = 0;
	if (is_inherited(child, &copy))
		insert(store, child, copy);
}

static void leave_parent(struct heap *child)
{
	struct heap *parent = child->parent;
	size_t i = parent->children.count - 1;

	while (parent->children.items[i] != child)
		i--;
	parent->children.items[i] = parent->children.items[--parent->children.count];
	child->parent = NULL;
	hashmap_free(&child->copied);
}

static void inherit_all(struct block_store *store, struct heap *child)
{
	each_block(store, child->parent, child, inherit_if_due);
	leave_parent(child);
}

void heap_fork(struct block_store *store, struct heap *child, struct heap *parent)
{
	if (parent->parent)
		inherit_all(store, parent);
	if (!parent->levels)
		return;
	child->parent = parent;
	child->inherited = parent->latest;
	vec_push(&parent->children, child);
}

static void release_block(struct block_store *store, struct heap *unused, u32 id)
{
	heap_release(store, id);
}

void heap_clear(struct block_store *store, struct heap *heap)
{
	while (heap->children.count)
		inherit_all(store, heap->children.items[heap->children.count - 1]);
	if (heap->parent)
		leave_parent(heap);
	each_block(store, heap, NULL, release_block);
	hashmap_for_each(cell, &heap->cells)
		release_list(store, cell->value);
	heap_free(heap);
}

void heap_free(struct heap *heap)
{
	hashmap_free(&heap->cells);
	hashmap_free(&heap->copied);
	vec_free(&heap->children);
	*heap = (struct heap){};
}

void block_store_free(struct block_store *store)
{
	vec_free(&store->blocks);
	vec_free(&store->spare_blocks);
	vec_free(&store->cells);
	*store = (struct block_store){};
}
