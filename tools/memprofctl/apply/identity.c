// SPDX-License-Identifier: GPL-2.0
#include "apply/identity.h"

#include <stdio.h>

#include "session/host.h"

/* It has the shape of a VEC. */
struct range_set {
	struct space_range *items;
	size_t count, room;
};

/*
 * An exec leaves the start time alone, but replaces the program's code and moves the vDSO. Nothing
 * else that a process has mapped is sure to stay.
 */
static bool is_landmark(const struct task_process *process, const struct space_range *range)
{
	const char *path = range->map.path;

	return path && range->map.flags & TRACE_MAP_EXEC &&
	       (!strcmp(path, "[vdso]") || !strcmp(path, process->path ?: ""));
}

/* How many landmarks begin in the mapping that a line of /proc/PID/maps describes. */
static size_t landmarks_in(const struct range_set *landmarks, const char *line)
{
	u64 start, end, offset, inode;
	size_t found = 0;

	if (sscanf(line, "%llx-%llx %*s %llx %*s %llu", &start, &end, &offset, &inode) != 4)
		return 0;
	vec_for_each(range, landmarks)
		if (range->start >= start && range->start < end && range->map.inode == inode)
			found += inode ? range->start - range->offset == start - offset :
					 !!strstr(line, "[vdso]");
	return found;
}

static int check_program(const char *trace, const struct task_process *process, struct error *error)
{
	char path[32], *line = NULL;
	struct range_set landmarks = {};
	size_t room = 0, found = 0;
	bool all;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%u/maps", process->pid);
	maps = fopen(path, "re");
	if (!maps)
		return error_errno(error, "cannot read %s (be the process's owner, or root)", path);
	vec_for_each(range, &process->space.ranges)
		if (is_landmark(process, range))
			vec_push(&landmarks, *range);
	while (getline(&line, &room, maps) > 0)
		found += landmarks_in(&landmarks, line);
	all = found == landmarks.count;
	vec_free(&landmarks);
	free(line);
	fclose(maps);
	if (!all)
		return error_set(error, "process %u no longer runs the program of %s: record it again",
				 process->pid, trace);
	return 0;
}

int identity_check(const struct trace_info *info, const struct task_process *process,
		   struct error *error)
{
	const char *recorded = info->machine.boot_id, *name = info->name;
	struct host_task now;
	char boot_id[64];

	if (!recorded || !process->start_time)
		return error_set(error, "%s does not say which %s it is of: record again with -p",
				 name, recorded ? "process" : "boot");
	if (!host_line(HOST_BOOT_ID, boot_id, sizeof(boot_id)))
		return error_errno(error, "cannot read this machine's boot id");
	if (strcmp(recorded, boot_id))
		return error_set(error, "%s is of another machine or boot: record it again", name);
	if (!host_task(process->pid, process->pid, &now))
		return error_set(error, "process %u of %s has ended: record a live one with -p",
				 process->pid, name);
	if (now.start_time / host_tick() != process->start_time / host_tick())
		return error_set(error, "pid %u is now another process than in %s: record it again",
				 process->pid, name);
	return check_program(name, process, error);
}
