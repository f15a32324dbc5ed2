// SPDX-License-Identifier: GPL-2.0
#include "apply/extents.h"

#include "util/bisect.h"

static bool is_whole_mapping(enum replay_kind kind)
{
	return kind == REPLAY_STACK || kind == REPLAY_FILE || kind == REPLAY_ANON ||
	       kind == REPLAY_SHARED;
}

void extents_add(struct extents *extents, const struct replay *replay,
		 const struct replay_sample *sample)
{
	const struct replay_mapping *mapping = replay_mapping(replay, sample->mapping);
	u32 id = hashmap_intern(&extents->index, sample->object, sample->mapping);
	struct extent extent = {
		.object = sample->object,
		.process = sample->process,
		.base = sample->raw.addr - sample->offset,
		.start = mapping->start,
		.end = sample->mapping ? range_end(mapping->start, mapping->size) : U64_MAX,
		.map_time = mapping->time,
		.mapped = sample->mapping,
	};

	if (!is_whole_mapping(sample->kind)) {
		u64 size = replay_object(replay, sample->object)->size;

		extent.start = max(extent.start, extent.base);
		extent.end = min(extent.end, range_end(extent.base, size));
	}
	/* The mapping may have moved or grown since the last sample. */
	*vec_at(&extents->seen, id - 1) = extent;
}

void extents_free(struct extents *extents)
{
	hashmap_free(&extents->index);
	vec_free(&extents->seen);
}

void extent_find_remains(const struct extent *extent, const struct ending *ending,
			 struct extent_list *remains)
{
	const struct space_range *ranges;
	const struct space *space;

	if (!ending_has_object(ending, extent->object, extent->process))
		return;
	if (!extent->mapped) {
		vec_push(remains, *extent);
		return;
	}
	space = &ending_process(ending, extent->process)->space;
	ranges = space->ranges.items;
	for (size_t i = bisect(at, space->ranges.count, ranges[at].end <= extent->start);
	     i < space->ranges.count && ranges[i].start < extent->end; i++) {
		struct extent part = *extent;

		part.start = max(part.start, ranges[i].start);
		part.end = min(part.end, ranges[i].end);
		if (ranges[i].time == extent->map_time)
			vec_push(remains, part);
	}
}
