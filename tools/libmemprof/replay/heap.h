/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The heap blocks and pool ranges that are alive in each process, found by any address within them.
 *
 * Blocks may overlap: a pool's ranges lie in its arena, and a free may have been lost. The newest
 * block that holds an address has it. No block ever evicts another, so leaving out an allocation
 * together with its free changes nothing for the rest, and a time window relies on that.
 *
 * A forked child looks through to its parent's blocks, and copies one only when either of them is
 * about to use it differently. A fork that is followed by an exec thus costs nothing.
 */
#ifndef REPLAY_HEAP_H
#define REPLAY_HEAP_H

#include "util/hashmap.h"
#include "util/vec.h"

/*
 * A block is listed at the first level whose cells are no smaller than itself, in the one or two
 * cells that it overlaps. So a cell lists few blocks, whatever their sizes.
 */
#define HEAP_LEVELS	9

struct block {
	u64 start, size;
	u64 serial;		/* rises with time */
	u64 time;
	u32 origin, thread;
	u32 object;		/* 0 until it has a sample; a copy starts again at 0 */
	u32 cpu : 31;
	u32 pool : 1;
};

/* What all the processes' heaps share. */
struct block_store {
	DECLARE_VEC(struct block, blocks);	/* by id; 0 is not used */
	DECLARE_VEC(u32, spare_blocks);
	DECLARE_VEC(struct cell_entry, cells);	/* lists of several sizes, each with a header */
	u32 spare_cells[32];		/* by log2 of size */
};

struct cell_entry {
	u16 first, last;	/* the part of the cell that the block covers, scaled to 16 bits */
	u32 block;
};

struct heap {
	struct hashmap cells;		/* cell number and level -> its list */
	u32 levels;			/* a bit for each that has blocks */
	struct heap_level {
		u64 low, high;		/* no block lies outside */
		size_t count;
	} level[HEAP_LEVELS];
	u64 latest;			/* serial */

	struct heap *parent;		/* which never has a parent itself */
	u64 inherited;			/* the parent's blocks up to this serial are the child's, */
	struct hashmap copied;		/* but for those whose serials are here */
	DECLARE_VEC(struct heap *, children);
};

void heap_add(struct block_store *store, struct heap *heap, const struct block *block);
/* Unlists the newest block that starts at @start and returns it, or 0. It stays readable. */
u32 heap_remove(struct block_store *store, struct heap *heap, u64 start, bool pool);
/* Gives up the id of a block that heap_remove() returned. */
void heap_release(struct block_store *store, u32 block);
u32 heap_find(struct block_store *store, struct heap *heap, u64 addr);

#define HEAP_MAX_PROBES	256

struct heap_probe {
	const struct heap *heap;
	u64 addr;
};

/* Fetches into the cache what looking up these addresses will need; and then their blocks. */
void heap_prefetch(const struct block_store *store, const struct heap_probe *probes, u32 count);
void heap_prefetch_blocks(const struct block_store *store, const struct heap_probe *probes,
			  u32 count);

static inline void heap_prefetch_block(const struct block_store *store, u32 id)
{
	preload(&store->blocks.items[id].start);
	preload(&store->blocks.items[id].object);
}

/* @child must be empty. */
void heap_fork(struct block_store *store, struct heap *child, struct heap *parent);
/* Releases every block, and leaves the heap empty. */
void heap_clear(struct block_store *store, struct heap *heap);
/* Frees a heap's own memory and no more, when the store is about to go as well. */
void heap_free(struct heap *heap);
void block_store_free(struct block_store *store);

#endif
