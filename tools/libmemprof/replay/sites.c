// SPDX-License-Identifier: GPL-2.0
/* Allocation sites, named so that they are the same in every process and every run. */
#include "replay/state.h"
#include "replay/wrappers.h"

u32 site_intern(struct replay *replay, char *key, struct replay_site site)
{
	u32 id = strtab_add(&replay->site_keys, key);

	free(key);
	site.key = strtab_get(&replay->site_keys, id);
	if (id == replay->sites.count)
		vec_push(&replay->sites, site);
	return id;
}

/* Drops the allocator's frames, unless there are no others. */
static struct replay_stack from_caller(struct replay_stack stack)
{
	for (u32 i = 0; i < stack.depth; i++)
		if (!is_allocator_frame(&stack.frames[i]))
			return (struct replay_stack){ stack.frames + i, stack.depth - i };
	return stack;
}

/* Folders are left out, since two builds of a program are seldom in the same one. */
static char *call_key(const struct replay_frame *call)
{
	if (!call->function)
		return xstrdup("");
	if (call->file)
		return xasprintf("%s %s:%u", call->function, base_name(call->file), call->line);
	return xasprintf("%s +%#llx", call->function, call->addr);
}

static u32 find_site(struct replay *replay, struct replay_stack stack,
		     const struct trace_event *event)
{
	struct replay_site site = { .kind = event->heap.pool ? REPLAY_POOL : REPLAY_HEAP };
	struct replay_frame call = stack.depth ? *stack.frames : (struct replay_frame){};
	const char *pool = event->heap.name;
	char *where = call_key(&call), *key;

	site.function = call.function;
	site.file = call.file;
	site.line = call.line;
	site.module = call.module;
	site.call = call.addr;
	site.pool = pool;
	site.name = call.function ?: pool ?: "[unknown caller]";
	key = xasprintf("%s %s%s%s", replay_kind_name(site.kind), pool ?: "", pool ? " " : "",
			where);
	free(where);
	return site_intern(replay, key, site);
}

static u32 find_origin(struct replay *replay, struct task_process *process,
		       const struct trace_event *event)
{
	u32 whole = code_stack(replay, process, 0, &event->heap.chain);
	struct replay_stack stack = from_caller(replay_frames(replay, whole));
	u32 site = find_site(replay, stack, event);
	u32 id = hashmap_intern(&replay->origin_ids, whole, site);

	*vec_at(&replay->origins, id) = (struct origin){ site, stack };
	return id;
}

u32 origin_of_allocation(struct replay *replay, struct task_process *process,
			 const struct trace_event *event)
{
	u64 key = (u64)event->heap.chain.id << 1 | event->heap.pool;
	struct hashmap *cache = &replay->pass.chain_origins;
	u32 epoch = code_epoch(replay, process), id = hashmap_get(cache, key, epoch);

	if (likely(id))
		return id;
	id = find_origin(replay, process, event);
	if (cache->count >= MAX_CACHED)
		hashmap_clear(cache);
	hashmap_set(cache, key, epoch, id);
	return id;
}
