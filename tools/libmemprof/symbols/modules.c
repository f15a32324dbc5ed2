// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <gelf.h>

#include "symbols/binary.h"
#include "symbols/kallsyms.h"
#include "symbols/locate.h"
#include "symbols/modules.h"
#include "util/clock.h"
#include "util/text.h"

/* Each file takes up to three mappings, of the 65,530 that a process may have by default. */
#define MAX_FILES 16384
#define DELETED " (deleted)"
/* In by_file: a recording that is not live has a file that is not to be had. */
#define ABSENT U32_MAX
/* In failures: the trace has the note. */
#define NOTED U32_MAX

static u32 next_id(const struct modules *modules)
{
	return modules->list.count + 1;
}

static u32 add_module(struct modules *modules, const struct trace_module *record,
		      struct module module)
{
	vec_push(&modules->list, module);
	trace_write_module(modules->writer, record);
	tasks_add_module(modules->tasks, record);
	return record->id;
}

static u32 read_segments(const struct image *image, struct trace_segment *segments)
{
	Elf *elf = image_elf(image);
	GElf_Phdr header;
	u32 count = 0;

	for (int i = 0; count < TRACE_MAX_SEGMENTS && gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		segments[count++] = (struct trace_segment){
			.offset = header.p_offset,
			.addr = header.p_vaddr,
			.file_size = header.p_filesz,
			.memory_size = header.p_memsz,
			.flags = (header.p_flags & PF_R ? TRACE_MAP_READ : 0) |
				 (header.p_flags & PF_W ? TRACE_MAP_WRITE : 0) |
				 (header.p_flags & PF_X ? TRACE_MAP_EXEC : 0),
		};
	}
	elf_end(elf);
	return count;
}

static u32 add_binary(struct modules *modules, const char *name, const struct located *file)
{
	struct trace_segment segments[TRACE_MAX_SEGMENTS];
	struct build_id id = image_build_id(&file->image);
	struct trace_module record = {
		.id = next_id(modules),
		.kind = TRACE_MODULE_ELF,
		.path = name,
		.build_id_size = id.size,
		.build_id = id.bytes,
		.nr_segments = read_segments(&file->image, segments),
		.segments = segments,
		.pid = TRACE_NO_ID,
	};
	struct resolver *resolver = binary_resolver(record.id, file->image, file->root, file->path);

	modules->nr_files++;
	return add_module(modules, &record, (struct module){ resolver, file->image });
}

/* Ours is that of every 64-bit process. A 32-bit process has another, in its low addresses. */
static u32 vdso_module(struct modules *modules, const struct trace_map *map)
{
	struct located file = { .root = "", .path = "[vdso]" };

	if (!modules->options.live || map->start <= U32_MAX)
		return 0;
	if (!modules->vdso && image_copy_vdso(&file.image))
		modules->vdso = add_binary(modules, file.path, &file);
	return modules->vdso;
}

/* A time of the recording's, as nanoseconds since 1970. It errs late, by the time that it takes. */
static u64 real_time(const struct modules *modules, u64 time)
{
	u64 now = clock_ns(modules->options.clock);

	return clock_ns(CLOCK_REALTIME) - (time && time < now ? now - time : 0);
}

/* A short-lived process of a container may be gone already, but its parent has the same root. */
static void add_relatives(struct modules *modules, struct locate_query *query, u32 pid)
{
	u32 id = hashmap_get(&modules->tasks->by_pid, pid, 0);
	const struct task_process *process = id ? modules->tasks->processes.items[id - 1] : NULL;

	query->pids[query->nr_pids++] = pid;
	for (; process && process->parent && query->nr_pids < LOCATE_MAX_PIDS;
	     process = process->parent)
		query->pids[query->nr_pids++] = process->parent->pid;
}

static u32 open_file(struct modules *modules, const struct trace_event *event, struct error *error)
{
	u32 path_id = strtab_add(&modules->paths, event->map.path), id = 0;
	struct locate_query query = { .map = &event->map };
	size_t length = strlen(event->map.path);
	struct located file;
	char *path;

	if (modules->nr_files >= MAX_FILES) {
		error_set(error, "the recording has over %d binaries", MAX_FILES);
		return 0;
	}
	path = xstrdup(event->map.path);
	if (length > strlen(DELETED) && !strcmp(path + length - strlen(DELETED), DELETED))
		path[length - strlen(DELETED)] = '\0';
	query.path = path;
	if (path_id < modules->expected.count && modules->expected.items[path_id].size)
		query.build_id = &modules->expected.items[path_id];
	if (modules->options.live) {
		add_relatives(modules, &query, event->pid);
		query.mapped = real_time(modules, event->time);
	} else {
		query.folder = modules->options.folder;
	}
	if (!locate_file(&query, &file, error)) {
		id = add_binary(modules, path, &file);
		free(file.root);
		free(file.path);
	}
	free(path);
	return id;
}

/* Such memory has a path, but what runs there is a JIT's code. */
static bool is_memory(const char *path)
{
	static const char *const prefixes[] = {
		"//anon", "/memfd:", "/SYSV", "/dev/zero", "/anon_hugepage", NULL
	};

	return has_any_prefix(path, prefixes);
}

/* Most of what is mapped is never sampled, so the note waits for modules_miss(). */
static void keep_failure(struct modules *modules, const char *path, const struct error *error)
{
	struct strtab *strings = &modules->tasks->strings;
	uintptr_t key = (uintptr_t)strtab_keep(strings, path);

	if (error->code != ENOEXEC && !is_memory(path) && !hashmap_get(&modules->failures, key, 0))
		hashmap_set(&modules->failures, key, 0, strtab_add(strings, error->text));
}

void modules_miss(struct modules *modules, const char *path)
{
	const char *remedy = "import with the recorded binary there, or in --binaries FOLDER";
	const struct strtab *strings = &modules->tasks->strings;
	u32 cause = hashmap_get(&modules->failures, (uintptr_t)path, 0);
	char *lack;

	if (!cause || cause == NOTED)
		return;
	hashmap_set(&modules->failures, (uintptr_t)path, 0, NOTED);
	if (modules->options.live)
		remedy = "record again, and keep the file readable and in place meanwhile";
	lack = xasprintf("%s has no symbols: %s", path, strtab_get(strings, cause));
	trace_write_note(modules->writer, lack, remedy);
	free(lack);
}

static u32 find_module(struct modules *modules, const struct trace_event *event, bool final)
{
	const struct trace_map *map = &event->map;
	bool code = map->flags & TRACE_MAP_EXEC, live = modules->options.live;
	struct error error;
	u32 subkey, id;
	u64 key;

	if (map->path && !strcmp(map->path, "[vdso]"))
		return vdso_module(modules, map);
	if (!map->path || map->path[0] != '/')
		return 0;
	/* The kernel's own device numbers have 32 bits, and no file is on device 0. */
	key = live && map->inode ? map->inode : strtab_add(&modules->paths, map->path);
	subkey = live && map->inode ? map->device ^ map->device >> 32 : 0;
	id = hashmap_get(&modules->by_file, key, subkey);
	if (id == ABSENT)
		return 0;
	if (id && !(live && image_changed(&modules->list.items[id - 1].image)))
		return id;
	if (!code)
		return 0;

	id = open_file(modules, event, &error);
	if (!id && final)
		keep_failure(modules, map->path, &error);
	/* While recording, another process may yet give access to the file. */
	if (id || !live)
		hashmap_set(&modules->by_file, key, subkey, id ?: ABSENT);
	return id;
}

u32 modules_for_map(struct modules *modules, const struct trace_event *event)
{
	return find_module(modules, event, true);
}

void modules_preview(struct modules *modules, const struct trace_event *event)
{
	find_module(modules, event, false);
}

void modules_expect(struct modules *modules, const char *path, struct build_id id)
{
	u32 path_id = strtab_add(&modules->paths, path);
	struct build_id *expected = vec_at(&modules->expected, path_id);

	if (!build_id_equal(expected, &id))
		hashmap_remove(&modules->by_file, path_id, 0);
	*expected = id;
}

u32 modules_for_kernel(struct modules *modules)
{
	const char *path = modules->options.live ? "/proc/kallsyms" : modules->options.kallsyms;
	struct trace_module record = { next_id(modules), TRACE_MODULE_KERNEL, "[kernel]" };
	struct build_id id = {};

	if (modules->kernel || !path)
		return modules->kernel;
	if (modules->options.live)
		id = running_kernel_build_id();
	record.build_id = id.bytes;
	record.build_id_size = id.size;
	record.pid = TRACE_NO_ID;
	modules->kernel = add_module(modules, &record,
				     (struct module){ kallsyms_resolver(record.id, path) });
	return modules->kernel;
}

u32 modules_for_jit(struct modules *modules, const struct task_process *process, u64 time)
{
	struct trace_module record = { next_id(modules), TRACE_MODULE_JIT, "[jit]" };
	u32 id = hashmap_get(&modules->jit_by_process, process->fork_time, process->pid);
	bool live = modules->options.live;
	struct resolver *resolver;
	u64 born = 0;

	if (id)
		return id;
	if (live && process->fork_time)
		born = real_time(modules, process->fork_time);
	resolver = jit_resolver(record.id, process->pid, born, live ? &modules->jit_folders : NULL);
	record.pid = process->pid;
	record.time = time;
	hashmap_set(&modules->jit_by_process, process->fork_time, process->pid, record.id);
	return add_module(modules, &record, (struct module){ resolver });
}

void modules_free(struct modules *modules)
{
	vec_for_each(module, &modules->list)
		module->resolver->ops->free(module->resolver);
	vec_free(&modules->list);
	vec_free(&modules->expected);
	hashmap_free(&modules->by_file);
	hashmap_free(&modules->jit_by_process);
	hashmap_free(&modules->failures);
	strtab_free(&modules->paths);
	jit_folders_close(&modules->jit_folders);
}
