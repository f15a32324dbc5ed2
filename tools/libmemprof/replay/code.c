// SPDX-License-Identifier: GPL-2.0
/* From an address of code to its function, its source line and its frames. */
#include "replay/state.h"

/* Set in the subkey of a location that no module holds, whose function is there instead. */
#define NO_SCOPE BIT(31)

const char *keep_string(struct replay *replay, char *text)
{
	const char *kept = strtab_keep(&replay->tasks.strings, text);

	free(text);
	return kept;
}

static u32 function_id(struct replay *replay, const char *name, const char *module, bool named)
{
	struct strtab *strings = &replay->tasks.strings;
	u32 key[] = { strtab_add(strings, name), strtab_add(strings, module) };
	u32 id = strtab_add_bytes(&replay->function_keys, key, sizeof(key));

	*vec_at(&replay->functions, id) = (struct replay_function){
		strtab_get(strings, key[0]), strtab_get(strings, key[1]), named
	};
	return id;
}

static u32 unnamed_function(struct replay *replay, const char *path)
{
	const char *name = path;

	if (*path != '[')
		name = keep_string(replay, xasprintf("[%s]", base_name(path)));
	return function_id(replay, name, path, false);
}

/* The reader keeps one copy of each name, so pointers will do as a key. */
static u32 line_id(struct replay *replay, u32 function, const struct trace_line *source)
{
	struct replay_line line = { .function = function };
	u64 key[3] = {};
	u32 id;

	if (source && source->frames[0].file) {
		line.file = source->frames[0].file;
		line.line = source->frames[0].line;
		line.inlined = source->nr_frames > 1 ? source->frames[0].function : NULL;
	}
	key[0] = (uintptr_t)line.file;
	key[1] = (uintptr_t)line.inlined;
	key[2] = (u64)function << 32 | line.line;
	id = strtab_add_bytes(&replay->line_keys, key, sizeof(key));
	*vec_at(&replay->lines, id) = line;
	return id;
}

static u32 scope_location(struct replay *replay, u32 scope, u64 addr)
{
	const struct trace_module *module = replay->symtab.scopes.items[scope].module;
	u32 id = hashmap_intern(&replay->location_ids, addr, scope);
	struct location location = { .addr = addr };
	const struct trace_symbol *symbol;

	if (id < replay->locations.count)
		return id;
	symbol = symtab_symbol(&replay->symtab, scope, TRACE_SYMBOL_FUNCTION, addr);
	if (symbol) {
		location.function = function_id(replay, symbol->name,
						symtab_module_path(&replay->symtab, symbol->module),
						true);
	} else {
		location.function = unnamed_function(replay, scope == SYMTAB_KERNEL ? "[kernel]" :
							     module->path ?: "[unknown]");
	}
	location.source = symtab_line(&replay->symtab, scope, addr);
	location.line = line_id(replay, location.function, location.source);
	vec_push(&replay->locations, location);
	return id;
}

static u32 bare_location(struct replay *replay, const char *path, u64 addr)
{
	u32 function = unnamed_function(replay, path);
	u32 id = hashmap_intern(&replay->location_ids, addr, function | NO_SCOPE);

	if (id == replay->locations.count)
		vec_push(&replay->locations, {
			.addr = addr, .function = function, .line = line_id(replay, function, NULL)
		});
	return id;
}

static u32 find_location(struct replay *replay, const struct task_process *process, u64 ip)
{
	const struct space_range *range;
	u32 scope;
	u64 addr;

	if (is_kernel_address(ip))
		return scope_location(replay, SYMTAB_KERNEL, ip);
	scope = symtab_scope_of(&replay->symtab, space_locate(&process->space, ip, &addr));
	if (scope)
		return scope_location(replay, scope, addr);
	scope = symtab_jit_scope(&replay->symtab, process->pid, process->fork_time, ip);
	if (scope)
		return scope_location(replay, scope, ip);

	/* A mapping that is not executable may come and go without a new code epoch. */
	range = space_find(&process->space, ip);
	if (!range || !(range->map.flags & TRACE_MAP_EXEC))
		return 0;
	if (!range->map.path)
		return bare_location(replay, "[jit]", ip);
	return bare_location(replay, range->map.path, range->offset + (ip - range->start));
}

void code_cache_miss(struct replay *replay, struct task_process *process, u64 ip,
		     struct cached_ip *entry)
{
	u32 id = ip ? find_location(replay, process, ip) : 0;
	const struct location *location = &replay->locations.items[id];

	*entry = (struct cached_ip){
		ip, process->code_epoch, id, location->function, location->line
	};
}

static struct replay_stack expand(const struct replay *replay, const u32 *locations, u32 count)
{
	DECLARE_VEC(struct replay_frame, frames) = {};

	for (u32 i = 0; i < count; i++) {
		const struct location *location = &replay->locations.items[locations[i]];
		const struct replay_function *function;
		u32 depth = location->source ? location->source->nr_frames : 1;

		function = replay_function(replay, location->function);
		for (u32 level = 0; level < depth; level++) {
			struct trace_frame source = {};
			bool inlined = level + 1 < depth;

			if (location->source)
				source = location->source->frames[level];
			if (!source.function || (!inlined && function->named))
				source.function = function->name;
			vec_push(&frames, {
				source.function, source.file, source.line, inlined,
				function->module, location->addr
			});
		}
	}
	return (struct replay_stack){ frames.items, frames.count };
}

u32 code_stack(struct replay *replay, struct task_process *process, u64 ip,
	       const struct trace_chain *chain)
{
	u32 locations[TRACE_MAX_CHAIN + 1], count = 0, id;

	if (ip)
		locations[count++] = code_find(replay, process, ip)->location;
	/* A return address may belong to the line, or the function, after the call. */
	for (u32 i = 0; i < chain->depth; i++)
		locations[count++] = code_find(replay, process, (chain->ips[i] ?: 1) - 1)->location;
	if (!count)
		return 0;
	id = strtab_add_bytes(&replay->stack_keys, locations, count * sizeof(*locations));
	if (id == replay->stacks.count)
		vec_push(&replay->stacks, expand(replay, locations, count));
	return id;
}

u32 replay_stack(struct replay *replay, const struct replay_sample *sample)
{
	struct task_process *process = replay->tasks.processes.items[sample->process - 1];
	const struct cached_ip *code = code_find(replay, process, sample->raw.ip);
	u64 key = (u64)code->location << 32 | sample->raw.chain.id;
	struct hashmap *cache = &replay->pass.chain_stacks;
	u32 id = hashmap_get(cache, key, process->code_epoch);

	if (id)
		return id;
	id = code_stack(replay, process, sample->raw.ip, &sample->raw.chain);
	if (cache->count >= MAX_CACHED)
		hashmap_clear(cache);
	if (id)
		hashmap_set(cache, key, process->code_epoch, id);
	return id;
}
