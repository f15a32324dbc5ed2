/* SPDX-License-Identifier: GPL-2.0 */
/* What replay's own files share. Nothing outside this folder includes it. */
#ifndef REPLAY_STATE_H
#define REPLAY_STATE_H

#include "replay/heap.h"
#include "replay/replay.h"
#include "replay/symtab.h"
#include "replay/tasks.h"

#define BATCH_SIZE	HEAP_MAX_PROBES
#define IP_CACHE_BITS	15
/* Caches that would otherwise grow with the number of processes are emptied at this size. */
#define MAX_CACHED	(256 * 1024)

/* One address of code, in terms that do not depend on where it was loaded. */
struct location {
	u64 addr;			/* in the module */
	const struct trace_line *source;
	u32 function, line;
};

struct cached_ip {
	u64 ip;
	u32 code_epoch;
	u32 location;
	u32 function, line;
};

/* One id for the pair keeps a block small. */
struct origin {
	u32 site;
	struct replay_stack stack;
};

struct freed_block {
	u64 time;
	u32 block;
};

/* What starts afresh with each pass. */
struct pass {
	u32 wants;
	u64 from, to;
	struct trace_samples *samples;
	struct trace_events *events;
	const struct trace_event *event;	/* the next to apply, or NULL */
	u32 prefetched;				/* heap events, from that one on */
	const struct task_process *probed;	/* the latest to be prefetched for */
	bool samples_ended;
	u32 handed, filled;			/* of the batch */

	DECLARE_VEC(struct replay_thread, threads);	/* filled in from tasks on demand */
	DECLARE_VEC(struct replay_process, processes);
	DECLARE_VEC(struct replay_mapping, mappings);
	DECLARE_VEC(struct replay_object, objects);
	DECLARE_VEC(struct replay_touch, touches);
	struct hashmap mapping_ids, object_ids, pages;
	u64 page_shifts;			/* a bit for each that a touch has had */

	struct block_store store;
	/* The ids of freed blocks are held back while samples that name them are unfinished. */
	DECLARE_VEC(struct freed_block, freed);
	u32 unfinished[BATCH_SIZE], nr_unfinished;

	struct hashmap chain_origins, chain_stacks;
	struct replay *blocks;			/* see is_in_block() */
	struct replay_sample batch[BATCH_SIZE];
};

struct replay {
	struct trace_reader *reader;
	struct symtab symtab;
	struct tasks tasks;		/* its strings outlast the pass, and hold all of replay's */

	DECLARE_VEC(struct replay_function, functions);
	DECLARE_VEC(struct replay_line, lines);
	DECLARE_VEC(struct location, locations);
	DECLARE_VEC(struct replay_stack, stacks);
	DECLARE_VEC(struct replay_site, sites);
	DECLARE_VEC(struct origin, origins);
	DECLARE_VEC(const char *, shared_paths);	/* by shared_identity() */
	struct strtab function_keys, line_keys, stack_keys, site_keys, shared_keys;
	struct hashmap location_ids, origin_ids;

	u32 code_epochs;
	struct cached_ip ips[1 << IP_CACHE_BITS];
	struct pass pass;
};

static inline const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

/* code.c */

/* Takes @text, which was allocated, and returns replay's copy. */
const char *keep_string(struct replay *replay, char *text);
void code_cache_miss(struct replay *replay, struct task_process *process, u64 ip,
		     struct cached_ip *entry);
/* The stack of @ip, unless that is 0, and then of the return addresses of @chain. */
u32 code_stack(struct replay *replay, struct task_process *process, u64 ip,
	       const struct trace_chain *chain);

/* A number that is new whenever an address of code in the process may mean something else. */
static inline u32 code_epoch(struct replay *replay, struct task_process *process)
{
	if (unlikely(process->space.code_changed)) {
		process->space.code_changed = false;
		process->code_epoch = ++replay->code_epochs;
	}
	return process->code_epoch;
}

static inline const struct cached_ip *code_find(struct replay *replay,
						struct task_process *process, u64 ip)
{
	u32 epoch = code_epoch(replay, process);
	u64 hash = (ip + ((u64)epoch << 24)) * 0x9e3779b97f4a7c15ULL;
	struct cached_ip *entry = &replay->ips[hash >> (64 - IP_CACHE_BITS)];

	if (unlikely(entry->ip != ip || entry->code_epoch != epoch))
		code_cache_miss(replay, process, ip, entry);
	return entry;
}

/* sites.c */
u32 origin_of_allocation(struct replay *replay, struct task_process *process,
			 const struct trace_event *event);
/* Adds @site unless one has its key, which is allocated and is taken. */
u32 site_intern(struct replay *replay, char *key, struct replay_site site);

/* shared.c */
void shared_note_map(struct replay *replay, const struct trace_event *event);
u32 shared_identify(struct replay *replay, struct space_range *range);

/* The same for every mapping of one piece of shared memory. */
static inline u32 shared_identity(struct replay *replay, struct space_range *range)
{
	return range->shared ?: shared_identify(replay, range);
}

/* objects.c */
u32 mapping_of(struct replay *replay, const struct task_process *process,
	       struct space_range *range);
/* Whether a variable or a section holds @addr. */
bool is_in_symbol(struct replay *replay, struct task_process *process, u64 addr);
/* For an address that no heap block holds. @range may be NULL. */
void object_resolve(struct replay *replay, struct task_process *process,
		    struct space_range *range, struct replay_sample *sample);
/* For a sample whose object is, so far, the id of a block. */
void object_finish_block(struct replay *replay, struct replay_sample *sample);

/* touches.c */
void touch_apply(struct replay *replay, const struct trace_event *event);
u32 touch_find(struct replay *replay, const struct task_process *process,
	       struct space_range *range, u64 addr);
/* Lets the object of a resolved sample have its touch, if that is the better one. */
void touch_offer(struct replay *replay, const struct replay_sample *sample);

#endif
