// SPDX-License-Identifier: GPL-2.0
#include "replay/space.h"
#include "util/bisect.h"

/*
 * Not every source says when the main stack grows. It is given the usual limit, as a thread's stack
 * is, and an address that nothing else claims is its own for a good way further down.
 */
#define STACK_REACH	(128ULL << 20)

static bool is_named(const struct trace_map *map, const char *name)
{
	return map->path && !strcmp(map->path, name);
}

/* The index of the first range that ends above @addr. */
static size_t first_above(const struct space *space, u64 addr)
{
	size_t first = 0, count = space->ranges.count;

	if (!count)
		return 0;
	for (; count > 1; count -= count / 2)
		first += space->ranges.items[first + count / 2 - 1].end <= addr ? count / 2 : 0;
	return first + (space->ranges.items[first].end <= addr);
}

struct space_range *space_find(const struct space *space, u64 addr)
{
	size_t index = first_above(space, addr);
	struct space_range *range;

	if (index == space->ranges.count)
		return NULL;
	range = &space->ranges.items[index];
	if (addr >= range->start ||
	    (range->start - addr <= STACK_REACH && is_named(&range->map, "[stack]")))
		return range;
	return NULL;
}

static size_t first_image_above(const struct space *space, u64 addr)
{
	return bisect(i, space->images.count, space->images.items[i].end <= addr);
}

void space_find_stretch(struct space *space, u64 addr)
{
	const struct space_image *images = space->images.items;
	size_t index = first_image_above(space, addr);
	u64 end = index < space->images.count ? images[index].start : U64_MAX;

	if (index < space->images.count && addr >= end) {
		space->stretch_image = &images[index];
		space->stretch_start = end;
		end = images[index].end;
	} else {
		space->stretch_image = NULL;
		space->stretch_start = index ? images[index - 1].end : 0;
	}
	space->stretch_size = end - space->stretch_start;
}

u32 space_locate(const struct space *space, u64 addr, u64 *module_addr)
{
	size_t index = first_image_above(space, addr);
	const struct space_image *image = NULL;

	if (index < space->images.count && addr >= space->images.items[index].start)
		image = &space->images.items[index];
	*module_addr = image ? addr - image->bias : addr;
	return image ? image->module : 0;
}

static void drop_images(struct space *space, u64 start, u64 end)
{
	size_t i = first_image_above(space, start);

	while (i < space->images.count && space->images.items[i].start < end) {
		u64 code = space->images.items[i].code;

		if (code >= start && code < end) {
			vec_splice(&space->images, i, 1, 0);
			space->stretch_size = 0;
			space->code_changed = true;
		} else {
			i++;
		}
	}
}

/* Makes @addr the edge of a range, and returns the index of the first range from there on. */
static size_t split_at(struct space *space, u64 addr)
{
	size_t index = first_above(space, addr);
	struct space_range *upper;

	if (index == space->ranges.count || space->ranges.items[index].start >= addr)
		return index;
	upper = vec_splice(&space->ranges, index + 1, 0, 1);
	*upper = upper[-1];
	upper[-1].end = addr;
	upper->offset += addr - upper->start;
	upper->start = addr;
	return index + 1;
}

struct space_range *space_carve(struct space *space, u64 start, u64 end)
{
	size_t index = split_at(space, start);

	split_at(space, end);
	return &space->ranges.items[index];
}

/* Returns the index at which a range for the hole would go. */
static size_t punch(struct space *space, u64 start, u64 end)
{
	size_t first = split_at(space, start), last = split_at(space, end);

	for (size_t i = first; i < last; i++)
		space->code_changed |= !!(space->ranges.items[i].map.flags & TRACE_MAP_EXEC);
	vec_splice(&space->ranges, first, last - first, 0);
	drop_images(space, start, end);
	return first;
}

static void place(struct space *space, const struct space_range *range)
{
	size_t index = punch(space, range->start, range->end);

	*vec_splice(&space->ranges, index, 0, 1) = *range;
	space->code_changed |= !!(range->map.flags & TRACE_MAP_EXEC);
}

static struct space_range new_range(struct space *space, const struct trace_map *map, u64 start,
				    u64 end, u64 time, u32 thread)
{
	struct space_range range = {
		.start = start,
		.end = end,
		.offset = map->offset + (start - map->start),
		.map = *map,
		.serial = ++space->serial,
		.first_size = end - start,
		.time = time,
		.thread = thread,
	};

	range.map.start = start;
	range.map.size = end - start;
	range.map.offset = range.offset;
	return range;
}

/* Paths are interned, so equal ones are one pointer. */
static bool same_source(const struct space_range *range, const struct trace_map *map)
{
	if (range->map.path != map->path || range->map.inode != map->inode ||
	    range->map.device != map->device || (range->map.flags ^ map->flags) & TRACE_MAP_SHARED)
		return false;
	return !map->path || range->offset - range->start == map->offset - map->start;
}

/* Maps only the parts that are not there already. */
static void merge(struct space *space, const struct trace_map *map, u64 end, u64 time, u32 thread)
{
	size_t i = split_at(space, map->start);
	u64 at = map->start;

	split_at(space, end);
	while (at < end) {
		struct space_range *range = NULL, gap;

		if (i < space->ranges.count && space->ranges.items[i].start < end)
			range = &space->ranges.items[i++];
		if (range && !same_source(range, map))
			continue;
		if (range && range->start == at) {
			space->code_changed |= !!((map->flags ^ range->map.flags) & TRACE_MAP_EXEC);
			/* perf reports no unmapping, so this may be other memory by now. */
			range->arena &= range->map.flags == map->flags;
			range->map.flags = map->flags;
			at = range->end;
			continue;
		}
		gap = new_range(space, map, at, range ? range->start : end, time, thread);
		place(space, &gap);
		at = gap.end;
		i = first_above(space, at);
	}
}

/* The heap and the main stack stay one mapping as they grow. */
static void grow(struct space *space, const struct trace_map *map, u64 end, u64 time, u32 thread)
{
	struct space_range range = new_range(space, map, map->start, end, time, thread);
	size_t i = first_above(space, map->start ? map->start - 1 : 0);

	if (is_named(map, "[stack]")) {
		u64 floor = i ? space->ranges.items[i - 1].end : 0;
		u64 usual = end - min(end, USUAL_STACK_SIZE);

		if (i == space->ranges.count || space->ranges.items[i].start >= map->start)
			range.start = min(range.start, max(floor, usual));
		range.stack_of = thread;
	}
	for (; i < space->ranges.count && space->ranges.items[i].start <= end; i++) {
		const struct space_range *old = &space->ranges.items[i];

		if (old->map.path != map->path)
			continue;
		range.start = min(range.start, old->start);
		range.end = max(range.end, old->end);
		range.offset = old->offset - (old->start - range.start);
		range.serial = old->serial;
		range.time = old->time;
		range.thread = old->thread;
		range.stack_of = old->stack_of;
	}
	range.map.start = range.start;
	range.map.size = range.end - range.start;
	place(space, &range);
}

/* Segments may share a page of the file, but only the executable ones are mapped executable. */
static bool find_extent(struct space_image *image, const struct trace_map *map,
			const struct trace_module *module)
{
	u64 low = U64_MAX, high = 0;
	bool found = false;

	if (!module || !module->nr_segments) {
		image->bias = map->start - map->offset;
		image->start = map->start;
		image->end = range_end(map->start, map->size);
		return true;
	}
	for (u32 i = 0; i < module->nr_segments; i++) {
		const struct trace_segment *segment = &module->segments[i];

		low = min(low, segment->addr);
		high = max(high, range_end(segment->addr, segment->memory_size));
		if (!found && segment->flags & TRACE_MAP_EXEC &&
		    segment->offset < range_end(map->offset, map->size) &&
		    map->offset < range_end(segment->offset, segment->file_size)) {
			image->bias = map->start - map->offset + segment->offset - segment->addr;
			found = true;
		}
	}
	image->start = low + image->bias;
	image->end = high + image->bias;
	return found && image->start < image->end;
}

static void load_image(struct space *space, const struct trace_map *map,
		       const struct trace_module *module, u64 time)
{
	struct space_image image = { .code = map->start, .time = time, .module = map->module };
	size_t first, last;

	if (!find_extent(&image, map, module))
		return;
	image.code = max(image.code, image.start);
	first = first_image_above(space, image.start);
	for (last = first; last < space->images.count; last++) {
		const struct space_image *old = &space->images.items[last];

		if (old->start >= image.end)
			break;
		if (old->module == image.module && old->bias == image.bias && old->end >= image.end)
			return;
	}
	image.serial = ++space->serial;
	*vec_splice(&space->images, first, last - first, 1) = image;
	space->stretch_size = 0;
	space->code_changed = true;
}

void space_map(struct space *space, const struct trace_map *map, const struct trace_module *module,
	       u64 time, u32 thread)
{
	u64 end = range_end(map->start, map->size);

	if (end == map->start)
		return;
	if (is_named(map, "[heap]") || is_named(map, "[stack]")) {
		grow(space, map, end, time, thread);
	} else if (map->flags & TRACE_MAP_MERGED) {
		merge(space, map, end, time, thread);
	} else {
		struct space_range range = new_range(space, map, map->start, end, time, thread);

		place(space, &range);
	}
	if (map->module && map->flags & TRACE_MAP_EXEC)
		load_image(space, map, module, time);
}

void space_unmap(struct space *space, u64 start, u64 size)
{
	if (size)
		punch(space, start, range_end(start, size));
}

/* Puts at @start what @range has from @from on. */
static void place_part(struct space *space, struct space_range range, u64 from, u64 start, u64 size)
{
	range.offset += from - range.start;
	range.start = start;
	range.end = range_end(start, size);
	range.map.start = start;
	range.map.size = range.end - start;
	range.map.offset = range.offset;
	range.mapping = 0;
	range.object = 0;
	range.shared = 0;
	if (range.end > start)
		place(space, &range);
}

void space_remap(struct space *space, u64 old_start, u64 old_size, u64 start, u64 size)
{
	const struct space_range *old = space_find(space, old_start);
	struct space_range range, vacated;

	if (!old) {
		space_unmap(space, start, size);
		return;
	}
	range = *old;
	/* After MREMAP_DONTUNMAP no unmap follows, and the old place gets new private pages. */
	if (start != old_start && !(range.map.flags & TRACE_MAP_SHARED)) {
		vacated = range;
		vacated.serial = ++space->serial;
		place_part(space, vacated, old_start, old_start, old_size);
	}
	/* A part that leaves its mapping is a mapping of its own. */
	if (old_start != range.start || range_end(old_start, old_size) < range.end)
		range.serial = ++space->serial;
	place_part(space, range, old_start, start, size);
}

void space_copy(struct space *child, const struct space *parent)
{
	*child = (struct space){ .serial = parent->serial, .code_changed = true };
	vec_reserve(&child->ranges, parent->ranges.count);
	vec_for_each(range, &parent->ranges) {
		struct space_range *copy = vec_extend(&child->ranges, 1);

		*copy = *range;
		copy->mapping = 0;
		copy->object = 0;
	}
	vec_for_each(image, &parent->images)
		vec_push(&child->images, *image);
}

void space_free(struct space *space)
{
	vec_free(&space->ranges);
	vec_free(&space->images);
	space->stretch_size = 0;
	space->code_changed = true;
}
