// SPDX-License-Identifier: GPL-2.0
#include "apply/identity.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "session/host.h"
#include "util/clock.h"
#include "util/io.h"

#define STAT_START_TIME	22

/* It has the shape of a VEC. */
struct range_set {
	struct space_range *items;
	size_t count, room;
};

/* In clock ticks since boot. The name may hold anything, so fields count from its end. */
static int read_start_time(u32 pid, u64 *ticks)
{
	char text[2048], *field;
	ssize_t size;
	int fd;

	snprintf(text, sizeof(text), "/proc/%u/stat", pid);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	size = read_all(fd, text, sizeof(text) - 1);
	close(fd);
	text[max(size, 0L)] = '\0';
	field = strrchr(text, ')');
	for (int number = 2; field && number < STAT_START_TIME; number++)
		field = strchr(field + 1, ' ');
	return field && sscanf(field, "%llu", ticks) == 1 ? 0 : -1;
}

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
	char boot_id[64];
	u64 ticks;

	if (!recorded || !process->start_time)
		return error_set(error, "%s does not say which %s it is of: record again with -p",
				 name, recorded ? "process" : "boot");
	if (!host_line("/proc/sys/kernel/random/boot_id", boot_id, sizeof(boot_id)))
		return error_errno(error, "cannot read this machine's boot id");
	if (strcmp(recorded, boot_id))
		return error_set(error, "%s is of another machine or boot: record it again", name);
	if (read_start_time(process->pid, &ticks))
		return error_set(error, "process %u of %s has ended: record a live one with -p",
				 process->pid, name);
	if (ticks != process->start_time / (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)))
		return error_set(error, "pid %u is now another process than in %s: record it again",
				 process->pid, name);
	return check_program(name, process, error);
}
