// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "session/proc.h"
#include "stat/cgroups.h"

#define VERSION_2 "0::"

static u32 look_up(struct cgroups *cgroups, u32 tid)
{
	char *path = xasprintf("/proc/%u/cgroup", tid), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t room = 0;
	u32 id = 0;

	while (file && !id && getline(&line, &room, file) > 0) {
		line[strcspn(line, "\n")] = '\0';
		if (!strncmp(line, VERSION_2, strlen(VERSION_2)))
			id = strtab_add(&cgroups->paths, line + strlen(VERSION_2));
	}
	if (file)
		fclose(file);
	free(line);
	free(path);
	if (id)
		hashmap_set(&cgroups->by_tid, tid, 0, id);
	return id;
}

void cgroups_survey(struct cgroups *cgroups)
{
	struct id_list pids = {}, tids = {};

	proc_list(0, &pids);
	vec_for_each(pid, &pids)
		proc_list(*pid, &tids);
	vec_for_each(tid, &tids)
		look_up(cgroups, *tid);
	vec_free(&pids);
	vec_free(&tids);
}

void cgroups_preview(struct cgroups *cgroups, const struct memprof_record *record)
{
	const struct memprof_record_fork *fork = (const void *)record;
	u32 id;

	if (record->header.type == MEMPROF_RECORD_EXEC)
		look_up(cgroups, record->tid);
	if (record->header.type != MEMPROF_RECORD_FORK || look_up(cgroups, record->tid))
		return;
	id = cgroups_find(cgroups, fork->parent_tid);
	if (id)
		hashmap_set(&cgroups->by_tid, record->tid, 0, id);
	else
		hashmap_remove(&cgroups->by_tid, record->tid, 0);
}

void cgroups_begin_round(struct cgroups *cgroups)
{
	hashmap_clear(&cgroups->fresh);
}

u32 cgroups_find(struct cgroups *cgroups, u32 tid)
{
	if (!hashmap_get(&cgroups->fresh, tid, 0)) {
		hashmap_set(&cgroups->fresh, tid, 0, 1);
		look_up(cgroups, tid);
	}
	return hashmap_get(&cgroups->by_tid, tid, 0);
}

void cgroups_free(struct cgroups *cgroups)
{
	strtab_free(&cgroups->paths);
	hashmap_free(&cgroups->by_tid);
	hashmap_free(&cgroups->fresh);
}
