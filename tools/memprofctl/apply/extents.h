/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where objects lie in their processes. An object's own start and size do not tell: shared memory
 * has an address in each mapping, and any mapping may be unmapped or replaced in part.
 */
#ifndef APPLY_EXTENTS_H
#define APPLY_EXTENTS_H

#include "apply/ending.h"

struct extent {
	u32 object, process;
	u64 base;		/* the address of the object's offset 0, mapped or not */
	u64 start, end;
	u64 map_time;		/* which tells its mapping from a later one at that address */
	bool mapped;		/* a trace may know a block and not the mapping around it */
};

/* It has the shape of a VEC. */
struct extent_list {
	struct extent *items;
	size_t count, room;
};

/* An extent for each mapping in which an object was sampled. A zeroed one is empty. */
struct extents {
	struct hashmap index;
	struct extent_list seen;
};

void extents_add(struct extents *extents, const struct replay *replay,
		 const struct replay_sample *sample);
void extents_free(struct extents *extents);

/* Appends what was left of @extent when the recording ended. */
void extent_find_remains(const struct extent *extent, const struct ending *ending,
			 struct extent_list *remains);

#endif
