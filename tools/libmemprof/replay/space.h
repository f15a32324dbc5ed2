/* SPDX-License-Identifier: GPL-2.0 */
/* One address space at one moment: what is mapped where, and where ELF modules are loaded. */
#ifndef REPLAY_SPACE_H
#define REPLAY_SPACE_H

#include "trace/records.h"
#include "util/vec.h"

#define USUAL_STACK_SIZE (8ULL << 20)

/* What is left in one piece of a mapping. */
struct space_range {
	u64 start, end;
	u64 offset;		/* of start in the file */
	struct trace_map map;	/* as it was made, or last moved or grown */
	u64 serial;		/* the pieces of one mapping have the same */
	u64 first_size;		/* before it was moved or grown */
	u64 time;		/* when it was mapped, */
	u32 thread;		/* and by whom: a task_thread's id */
	u32 stack_of;		/* the thread whose stack it is, or 0 */
	u64 stack_since;
	u32 mapping, object;	/* replay's ids, once it has looked them up */
	u32 shared;		/* likewise; a forked child keeps this one */
	bool stack_is_part;	/* the stack is this piece, and the mapping holds more */
	bool arena;		/* threads run in it, but it is no thread's stack */
};

/* A loaded module, from its first segment to the end of its .bss. */
struct space_image {
	u64 start, end;
	u64 bias;		/* address in the process less address in the module */
	u64 code;		/* the image goes when this address is unmapped */
	u64 serial, time;
	u32 module;
};

struct space {
	DECLARE_VEC(struct space_range, ranges);		/* sorted, and none overlap */
	DECLARE_VEC(struct space_image, images);		/* likewise */
	u64 serial;				/* the last one given to a mapping or image */
	size_t recent;				/* an index into ranges, as a hint */
	/* Addresses that all lie in one image or between the same two, until the images change. */
	u64 stretch_start, stretch_size;
	const struct space_image *stretch_image;
	bool code_changed;			/* set here, for a user with a cache to clear */
};

static inline bool is_kernel_address(u64 addr)
{
	return addr >> 63;
}

/* Pointers into a space last until it next changes. "[stack]" is taken to grow downwards. */
struct space_range *space_find(const struct space *space, u64 addr);
void space_find_stretch(struct space *space, u64 addr);
/* The module that holds the code or static data at @addr, or 0; and the address within it. */
u32 space_locate(const struct space *space, u64 addr, u64 *module_addr);

static inline const struct space_image *space_find_image(struct space *space, u64 addr)
{
	if (addr - space->stretch_start >= space->stretch_size)
		space_find_stretch(space, addr);
	return space->stretch_image;
}

/* As space_find(), and quicker when it is the same range as last time. */
static inline struct space_range *space_find_near(struct space *space, u64 addr)
{
	struct space_range *range;

	if (space->recent < space->ranges.count) {
		range = &space->ranges.items[space->recent];
		if (addr - range->start < range->end - range->start)
			return range;
	}
	range = space_find(space, addr);
	space->recent = range ? range - space->ranges.items : 0;
	return range;
}

/* For tasks.c, which keeps the path alive. @module may be NULL. */
void space_map(struct space *space, const struct trace_map *map, const struct trace_module *module,
	       u64 time, u32 thread);
void space_unmap(struct space *space, u64 start, u64 size);
void space_remap(struct space *space, u64 old_start, u64 old_size, u64 start, u64 size);
/* Makes a range of its own from a part of one, and returns it. */
struct space_range *space_carve(struct space *space, u64 start, u64 end);
void space_copy(struct space *child, const struct space *parent);
/* Empties it. Serials go on from where they were, so that it can serve again after an exec. */
void space_free(struct space *space);

#endif
