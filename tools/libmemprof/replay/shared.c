// SPDX-License-Identifier: GPL-2.0
/*
 * Which shared mappings are of the same memory. A device and an inode say so whatever the folder,
 * and after an unlink. They do not suffice: file systems reuse inode numbers, and a System V
 * segment has its id for one, on the same device as memfds. So the file's own name counts too.
 */
#include "replay/state.h"

#define DELETED " (deleted)"

static u32 name_id(struct replay *replay, const struct trace_map *map)
{
	const char *name;
	size_t length;

	if (!map->path)
		return 0;
	name = map->device || map->inode ? base_name(map->path) : map->path;
	length = strlen(name);
	if (length > strlen(DELETED) && !strcmp(name + length - strlen(DELETED), DELETED))
		length -= strlen(DELETED);
	return strtab_add_bytes(&replay->tasks.strings, name, length);
}

u32 shared_identify(struct replay *replay, struct space_range *range)
{
	const struct trace_map *map = &range->map;
	u64 key[] = { map->device, map->inode, name_id(replay, map), 0, 0 };

	/* Without a file, only a fork can share it, and the child's range is a copy of this one. */
	if (!map->device && !map->inode && (!map->path || !strncmp(map->path, "/dev/zero", 9))) {
		key[3] = range->time;
		key[4] = range->serial << 32 | range->thread;
	}
	range->shared = strtab_add_bytes(&replay->shared_keys, key, sizeof(key));
	if (range->shared >= replay->shared_paths.count)
		*vec_at(&replay->shared_paths, range->shared) = map->path;
	return range->shared;
}

/* Its first mapping names it, and not its first sample, which depends on the window. */
void shared_note_map(struct replay *replay, const struct trace_event *event)
{
	struct space_range *range;

	if (!(event->map.flags & TRACE_MAP_SHARED))
		return;
	range = space_find(&tasks_process(&replay->tasks, event->pid)->space, event->map.start);
	if (range)
		shared_identity(replay, range);
}
