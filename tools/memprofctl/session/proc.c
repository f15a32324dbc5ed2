// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "session/host.h"
#include "session/proc.h"

#define INITIAL_PID_NAMESPACE	0xeffffffcU
#define THREADS_PER_COLLECT	64

int proc_list(pid_t pid, struct id_list *ids)
{
	char path[32] = "/proc";
	struct dirent *entry;
	DIR *folder;

	if (pid)
		snprintf(path, sizeof(path), "/proc/%d/task", pid);
	folder = opendir(path);
	if (!folder)
		return -1;
	/* cppcheck-suppress readdirCalled ; the stream is this call's own */
	while ((entry = readdir(folder)))
		if (atoi(entry->d_name) > 0)
			vec_push(ids, atoi(entry->d_name));
	closedir(folder);
	return 0;
}

static struct memprof_record new_record(const struct description *description, u16 type,
					size_t size, pid_t pid, pid_t tid)
{
	return (struct memprof_record){ { type, size, U32_MAX }, description->time, pid, tid };
}

void describe_thread(struct description *description, pid_t pid, pid_t tid)
{
	struct memprof_record_fork thread = {
		new_record(description, SESSION_RECORD_THREAD, sizeof(thread), pid, tid),
	};
	struct host_task task;

	if (!host_task(pid, tid, &task))
		return;
	memcpy(thread.comm, task.comm, sizeof(task.comm));
	thread.parent_pid = task.parent;
	thread.start_time = task.start_time;
	collect_made_up(description->collector, &thread.record);
}

/* The only character that /proc escapes here is the newline. */
static size_t copy_name(char *to, const char *from, size_t room)
{
	size_t length = 0;

	while (*from && *from != '\n' && length < room - 1) {
		bool escaped = !strncmp(from, "\\012", 4);

		to[length++] = escaped ? '\n' : *from;
		from += escaped ? 4 : 1;
	}
	return length;
}

static u32 map_flags(const char *rights, const char *name)
{
	return (rights[0] == 'r' ? MEMPROF_MAP_READ : 0) |
	       (rights[1] == 'w' ? MEMPROF_MAP_WRITE : 0) |
	       (rights[2] == 'x' ? MEMPROF_MAP_EXEC : 0) |
	       (rights[3] == 's' ? MEMPROF_MAP_SHARED : 0) |
	       (!strcmp(name, "[stack]") ? MEMPROF_MAP_STACK : 0) |
	       (!strcmp(name, "/anon_hugepage (deleted)") ? MEMPROF_MAP_HUGETLB : 0);
}

static void describe_mapping(struct description *description, pid_t pid, pid_t tid,
			     const char *line)
{
	union {
		struct memprof_record_map map;
		char room[sizeof(struct memprof_record_map) + PATH_MAX];
	} record = { .room = {} };
	struct memprof_record_map *map = &record.map;
	char rights[5] = "";
	int name_at = 0;
	size_t size;
	u64 end;

	if (sscanf(line, "%llx-%llx %4s %llx %x:%x %llu %n", &map->start, &end, rights,
		   &map->offset, &map->major, &map->minor, &map->inode, &name_at) != 7)
		return;
	size = sizeof(*map) + copy_name(map->name, line + name_at, PATH_MAX) + 1;
	map->record = new_record(description, MEMPROF_RECORD_MAP, DIV_ROUND_UP(size, 8) * 8, pid,
				 tid);
	map->size = end - map->start;
	map->flags = map_flags(rights, map->name);
	collect_made_up(description->collector, &map->record);
}

bool describe_mappings(struct description *description, pid_t pid, pid_t tid)
{
	char path[64], *line = NULL;
	bool found = false;
	size_t room = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/maps", pid, tid);
	maps = fopen(path, "re");
	if (!maps) {
		found = errno == EACCES;
		description->hidden += found;
		return found;
	}
	for (; getline(&line, &room, maps) > 0; found = true)
		describe_mapping(description, pid, tid, line);
	free(line);
	fclose(maps);
	return found;
}

void describe_process(struct description *description, pid_t pid)
{
	struct id_list tids = {};
	bool mapped = false;

	proc_list(pid, &tids);
	for (size_t i = 0; i < tids.count; i++) {
		describe_thread(description, pid, tids.items[i]);
		/* The first thread may have exited, and left the others running. */
		mapped = mapped || describe_mappings(description, pid, tids.items[i]);
		if (i % THREADS_PER_COLLECT == 0)
			collect_meanwhile(description->collector);
	}
	vec_free(&tids);
}

/* Id 0 is the idle task; in a container, it is also everything outside. */
static void describe_id_zero(struct description *description)
{
	struct memprof_record_fork thread = {
		new_record(description, SESSION_RECORD_THREAD, sizeof(thread), 0, 0),
	};
	struct stat namespace;
	bool contained = !stat("/proc/self/ns/pid", &namespace) &&
			 namespace.st_ino != INITIAL_PID_NAMESPACE;

	snprintf(thread.comm, sizeof(thread.comm), "%s", contained ? "[outside]" : "swapper");
	collect_made_up(description->collector, &thread.record);
}

void describe_everything(struct description *description)
{
	struct id_list pids = {};

	describe_id_zero(description);
	proc_list(0, &pids);
	vec_for_each(pid, &pids)
		describe_process(description, *pid);
	vec_free(&pids);
}
