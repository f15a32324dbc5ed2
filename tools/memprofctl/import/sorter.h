/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stable sort of any number of items in bounded memory: what does not fit goes to a nameless
 * file in $TMPDIR. All zeros, and then @emit, is an empty sorter.
 */
#ifndef IMPORT_SORTER_H
#define IMPORT_SORTER_H

#include "import/input.h"

struct sorter_entry {
	u64 key;
	u32 offset, size;
};

struct sorter_run {
	struct input input;
	struct sorter_entry next;
};

struct sorter {
	/* Gets each item in turn, aligned for u64. */
	void (*emit)(struct sorter *sorter, const void *item);
	int failure;			/* errno, if the file could not be used */

	struct bytes items, spare;
	DECLARE_VEC(struct sorter_entry, entries);
	bool disordered;
	size_t next_release;
	DECLARE_VEC(struct sorter_run, runs);
};

/* Room for an item, to be filled before the next call. */
void *sorter_add(struct sorter *sorter, u64 key, size_t size);
/* A promise that no smaller key will come, so that items may be emitted early. */
void sorter_release(struct sorter *sorter, u64 key);
/* Emits all that is left. */
void sorter_finish(struct sorter *sorter);
void sorter_free(struct sorter *sorter);

#endif
