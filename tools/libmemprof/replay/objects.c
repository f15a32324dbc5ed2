// SPDX-License-Identifier: GPL-2.0
/* Finds the object that holds an address, and describes it when it has its first sample. */
#include "replay/state.h"
#include "util/text.h"

/* In object_ids, a key is a serial and one of these or a symbol's index; the subkey a process. */
#define PART_MAPPING	U32_MAX
#define PART_STACK	BIT(31)		/* with the thread */
#define ANY_PROCESS	0

const char *replay_kind_name(enum replay_kind kind)
{
	static const char *const names[REPLAY_NR_KINDS] = {
		[REPLAY_HEAP]		= "heap",
		[REPLAY_POOL]		= "pool",
		[REPLAY_STATIC]		= "static",
		[REPLAY_STACK]		= "stack",
		[REPLAY_SECTION]	= "section",
		[REPLAY_FILE]		= "file",
		[REPLAY_ANON]		= "anon",
		[REPLAY_SHARED]		= "shared",
	};

	return kind < REPLAY_NR_KINDS ? names[kind] : NULL;
}

u32 mapping_of(struct replay *replay, const struct task_process *process, struct space_range *range)
{
	struct pass *pass = &replay->pass;

	range->mapping = hashmap_intern(&pass->mapping_ids, range->serial, process->id);
	*vec_at(&pass->mappings, range->mapping) = (struct replay_mapping){
		.name = range->map.path ?: "[anon]",
		.process = process->id,
		.flags = range->map.flags & ~TRACE_MAP_MERGED,
		.start = range->map.start,
		.size = range->map.size,
		.offset = range->map.offset,
		.time = range->time,
	};
	return range->mapping;
}

/* Returns the object's id. If it is new, it has no kind yet. */
static u32 object_id(struct pass *pass, u64 serial, u32 part, u32 process)
{
	u32 id = hashmap_get(&pass->object_ids, serial << 32 | part, process);

	if (likely(id))
		return id;
	id = pass->objects.count;
	vec_add(&pass->objects)->cpu = -1;
	hashmap_set(&pass->object_ids, serial << 32 | part, process, id);
	return id;
}

static void describe_symbol(struct replay *replay, struct replay_object *object,
			    const struct trace_symbol *symbol)
{
	const char *module = symtab_module_path(&replay->symtab, symbol->module);
	const char *binary = module ? base_name(module) : "[unknown]";
	struct replay_site site = { .file = symbol->file, .line = symbol->line, .module = module };
	char *key;

	if (symbol->kind == TRACE_SYMBOL_DATA) {
		site.kind = REPLAY_STATIC;
		site.name = symbol->name;
	} else {
		site.kind = REPLAY_SECTION;
		site.name = keep_string(replay, xasprintf("%s:%s", binary, symbol->name));
	}
	object->name = site.name;
	object->kind = site.kind;
	object->size = symbol->size;
	key = xasprintf("%s %s:%s", replay_kind_name(site.kind), binary, symbol->name);
	object->site = site_intern(replay, key, site);
}

static inline const struct space_image *image_at(struct task_process *process, u64 addr)
{
	static const struct space_image kernel;

	return is_kernel_address(addr) ? &kernel : space_find_image(&process->space, addr);
}

static const struct trace_symbol *symbol_at(const struct symtab *symtab,
					    const struct space_image *image, u64 addr)
{
	u32 scope = is_kernel_address(addr) ? SYMTAB_KERNEL :
					      symtab_scope_of(symtab, image->module);

	return symtab_symbol(symtab, scope, TRACE_SYMBOL_DATA, addr - image->bias) ?:
	       symtab_symbol(symtab, scope, TRACE_SYMBOL_SECTION, addr - image->bias);
}

bool is_in_symbol(struct replay *replay, struct task_process *process, u64 addr)
{
	const struct space_image *image = image_at(process, addr);

	return image && symbol_at(&replay->symtab, image, addr);
}

static u32 static_object(struct replay *replay, struct task_process *process, u64 addr)
{
	const struct space_image *image = image_at(process, addr);
	const struct trace_symbol *symbol = image ? symbol_at(&replay->symtab, image, addr) : NULL;
	struct replay_object *object;
	u32 id, owner;

	if (!symbol)
		return 0;
	owner = is_kernel_address(addr) ? ANY_PROCESS : process->id;
	id = object_id(&replay->pass, image->serial, symbol - replay->symtab.all->symbols, owner);
	object = &replay->pass.objects.items[id];
	if (unlikely(!object->kind)) {
		describe_symbol(replay, object, symbol);
		object->start = symbol->start + image->bias;
		object->alloc_time = image->time;
		object->process = owner;
	}
	return id;
}

static bool is_shared_memory(const char *path)
{
	static const char *const prefixes[] = {
		"/dev/shm/", "/dev/zero", "/SYSV", "/memfd:", "/anon_hugepage", "/dev/hugepages/",
		"/run/shm/", "[anon_shmem:", NULL
	};

	return !path || has_any_prefix(path, prefixes);
}

static enum replay_kind kind_of(const struct space_range *range, const char *path)
{
	if (range->stack_of)
		return REPLAY_STACK;
	if (range->map.flags & TRACE_MAP_SHARED)
		return is_shared_memory(path) ? REPLAY_SHARED : REPLAY_FILE;
	if (!path || *path == '[' || !strncmp(path, "/anon_hugepage", 14) ||
	    !strncmp(path, "/dev/zero", 9))
		return REPLAY_ANON;
	return REPLAY_FILE;
}

static void describe_range(struct replay *replay, struct replay_object *object,
			   const struct space_range *range, const char *path)
{
	struct replay_site site = { .kind = kind_of(range, path) };
	const char *kind = replay_kind_name(site.kind);
	char *key;

	object->kind = site.kind;
	object->alloc_time = range->time;
	object->thread = range->stack_of ?: range->thread;
	object->name = path ?: site.kind == REPLAY_SHARED ? "[shared]" : "[anon]";
	site.name = object->name;
	if (range->stack_of) {
		u32 tid = replay->tasks.threads.items[range->stack_of - 1]->tid;

		object->name = keep_string(replay, xasprintf("stack of %u", tid));
		site.name = "[stack]";
		key = xstrdup(kind);
	} else if (!path || !strncmp(path, "/dev/zero", 9)) {
		key = xasprintf("%s %llu", kind, range->first_size);
	} else {
		key = xasprintf("%s %s", kind, path);
	}
	object->site = site_intern(replay, key, site);
}

static inline u64 private_start(const struct space_range *range)
{
	return range->stack_is_part ? range->start : range->map.start;
}

static u32 range_object(struct replay *replay, const struct task_process *process,
			struct space_range *range)
{
	const struct trace_map *map = &range->map;
	bool shared = map->flags & TRACE_MAP_SHARED && !range->stack_of;
	struct pass *pass = &replay->pass;
	struct replay_object *object;
	u32 id;

	if (shared)
		id = object_id(pass, shared_identity(replay, range), PART_MAPPING, ANY_PROCESS);
	else
		id = object_id(pass, range->serial,
			       range->stack_of ? PART_STACK | range->stack_of : PART_MAPPING,
			       process->id);
	object = &pass->objects.items[id];
	if (!object->kind) {
		describe_range(replay, object, range,
			       shared ? replay->shared_paths.items[range->shared] : map->path);
		object->process = process->id;
		object->start = map->start - (shared ? map->offset : 0);
	}
	/* It may have moved or grown since it was last seen. */
	if (!shared)
		object->start = private_start(range);
	if (range->stack_is_part)
		object->size = range->end - range->start;
	else
		object->size = max(object->size, range_end(shared ? map->offset : 0, map->size));
	return id;
}

void object_resolve(struct replay *replay, struct task_process *process,
		    struct space_range *range, struct replay_sample *sample)
{
	u64 addr = sample->raw.addr;
	u32 id = addr ? static_object(replay, process, addr) : 0;
	const struct replay_object *object;

	sample->offset = id ? addr - replay->pass.objects.items[id].start : 0;
	if (!id && range) {
		if (unlikely(!range->object))
			range->object = range_object(replay, process, range);
		id = range->object;
		if (range->map.flags & TRACE_MAP_SHARED)
			sample->offset = range->offset + (addr - range->start);
		else
			sample->offset = addr - min(addr, private_start(range));
	}
	object = &replay->pass.objects.items[id];
	sample->object = id;
	sample->site = object->site;
	sample->kind = object->kind;
	sample->unattributed = !id;
}

static u32 block_object(struct replay *replay, const struct block *block, u32 process)
{
	u32 id = replay->origins.items[block->origin].site;
	const struct replay_site *site = &replay->sites.items[id];

	vec_push(&replay->pass.objects, {
		.name = site->pool ?: site->name,
		.start = block->start,
		.size = block->size,
		.serial = block->serial,
		.alloc_time = block->time,
		.site = id,
		.origin = block->origin,
		.process = process,
		.thread = block->thread,
		.cpu = block->cpu < TRACE_MAX_CPUS ? (s32)block->cpu : -1,
		.kind = site->kind,
	});
	return replay->pass.objects.count - 1;
}

void object_finish_block(struct replay *replay, struct replay_sample *sample)
{
	struct block *block = &replay->pass.store.blocks.items[sample->object];

	if (!block->object)
		block->object = block_object(replay, block, sample->process);
	sample->object = block->object;
	sample->site = replay->origins.items[block->origin].site;
	sample->kind = block->pool ? REPLAY_POOL : REPLAY_HEAP;
	sample->offset = sample->raw.addr - block->start;
}
