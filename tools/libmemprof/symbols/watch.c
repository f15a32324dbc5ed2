// SPDX-License-Identifier: GPL-2.0
#include <xxhash.h>

#include "symbols/modules.h"
#include "symbols/worker.h"

#define RECENT_BITS 14
/* The kernel's image and its modules on x86-64. Its other data has no symbols. */
#define KERNEL_IMAGE 0xffffffff80000000ULL
#define KERNEL_VIEW U64_MAX

/* What a key of the cache stands for. */
enum seen_kind {
	SEEN_CODE,
	SEEN_DATA,
	SEEN_CHAIN,
	NR_SEEN_KINDS
};

struct symbol_watch {
	struct tasks tasks;
	struct modules modules;
	struct symbol_worker *worker;
	struct hashmap asked;		/* address in a module; twice the module, plus 1 for data */

	/*
	 * A view is one process's code and modules, between two changes to them. An address that
	 * has been seen in a view needs nothing more.
	 */
	DECLARE_VEC(u64, views);	/* by process id; 0 if it is yet to be numbered */
	u64 last_view;
	struct {
		u64 key, view;
	} recent[1 << RECENT_BITS];

	/* The process of the last record, or NULL, and its view. */
	struct task_process *process;
	u64 view;
};

struct symbol_watch *symbol_watch_new(struct trace_writer *writer,
				      const struct symbol_options *options)
{
	struct symbol_watch *watch = xcalloc(1, sizeof(*watch));

	watch->modules = (struct modules){ writer, *options, &watch->tasks };
	watch->worker = symbol_worker_new(writer);
	return watch;
}

void symbol_watch_expect(struct symbol_watch *watch, const char *path, const u8 *build_id,
			 u32 size)
{
	modules_expect(&watch->modules, path, build_id_from(build_id, size));
}

static inline void select_process(struct symbol_watch *watch, u32 pid)
{
	u64 *view;

	if (likely(watch->process && watch->process->pid == pid))
		return;
	watch->process = tasks_process(&watch->tasks, pid);
	view = vec_at(&watch->views, watch->process->id);
	if (!*view) {
		watch->last_view += NR_SEEN_KINDS;
		*view = watch->last_view;
	}
	watch->view = *view;
}

/* Whether the cache had it. It has it now. */
static inline bool was_seen(struct symbol_watch *watch, u64 key, u64 view, enum seen_kind kind)
{
	size_t slot = (key + (view << 20)) * 0x9e3779b97f4a7c15ULL >> (64 - RECENT_BITS);

	view -= kind;
	if (likely(watch->recent[slot].key == key && watch->recent[slot].view == view))
		return true;
	watch->recent[slot].key = key;
	watch->recent[slot].view = view;
	return false;
}

static void ask(struct symbol_watch *watch, u32 module, u64 addr, bool data)
{
	struct symbol_request request = { .addr = addr, .data = data };

	if (!module || hashmap_get(&watch->asked, addr, 2 * module + data))
		return;
	hashmap_set(&watch->asked, addr, 2 * module + data, 1);
	request.resolver = modules_resolver(&watch->modules, module);
	symbol_worker_ask(watch->worker, request);
}

/* Memory that a program writes code into is anonymous, or a file that is shared or writable. */
static bool may_hold_jit_code(const struct space_range *range)
{
	const char *path = range->map.path;

	return !path || path[0] != '/' || !strncmp(path, "//anon", 6) ||
	       range->map.flags & (TRACE_MAP_SHARED | TRACE_MAP_WRITE);
}

static void ask_code(struct symbol_watch *watch, u64 addr, u64 time)
{
	const struct space *space = &watch->process->space;
	const struct space_range *range;
	u64 module_addr;
	u32 module;

	if (is_kernel_address(addr)) {
		ask(watch, modules_for_kernel(&watch->modules), addr, false);
		return;
	}
	module = space_locate(space, addr, &module_addr);
	if (module) {
		ask(watch, module, module_addr, false);
		return;
	}
	range = space_find(space, addr);
	if (!range)
		return;
	modules_miss(&watch->modules, range->map.path);
	if (may_hold_jit_code(range))
		ask(watch, modules_for_jit(&watch->modules, watch->process, time), addr, false);
}

static inline void see_code(struct symbol_watch *watch, u64 addr, u64 time)
{
	u64 view = is_kernel_address(addr) ? KERNEL_VIEW : watch->view;

	if (addr && !was_seen(watch, addr, view, SEEN_CODE))
		ask_code(watch, addr, time);
}

static inline void see_data(struct symbol_watch *watch, u64 addr)
{
	u64 block = addr & -DATA_BLOCK;
	const struct space_image *image;
	const struct space_range *range;

	if (is_kernel_address(addr)) {
		if (addr >= KERNEL_IMAGE && !was_seen(watch, block, KERNEL_VIEW, SEEN_DATA))
			ask(watch, modules_for_kernel(&watch->modules), block, true);
		return;
	}
	/* Most data is in no module, and would only push the code out of the cache. */
	image = space_find_image(&watch->process->space, addr);
	if (image && !was_seen(watch, block, watch->view, SEEN_DATA))
		ask(watch, image->module, (addr - image->bias) & -DATA_BLOCK, true);
	if (image || likely(!watch->modules.failures.count))
		return;
	range = space_find_near(&watch->process->space, addr);
	if (range && range->map.path)
		modules_miss(&watch->modules, range->map.path);
}

static void see_chain(struct symbol_watch *watch, const struct trace_chain *chain, u64 time)
{
	u64 hash = XXH3_64bits(chain->ips, chain->depth * sizeof(*chain->ips));

	if (was_seen(watch, hash, watch->view, SEEN_CHAIN))
		return;
	for (u32 i = 0; i < chain->depth; i++) {
		if (chain->ips[i])
			see_code(watch, chain->ips[i] - 1, time);
	}
}

void symbol_watch_sample(struct symbol_watch *watch, const struct trace_sample *sample)
{
	select_process(watch, sample->pid);
	see_code(watch, sample->ip, sample->time);
	if (sample->addr)
		see_data(watch, sample->addr);
	if (sample->chain.depth)
		see_chain(watch, &sample->chain, sample->time);
}

void symbol_watch_preview(struct symbol_watch *watch, const struct trace_event *event)
{
	if (event->type == TRACE_MAP)
		modules_preview(&watch->modules, event);
}

/* Taking code away needs no new view: whatever takes its place comes with an event of its own. */
static bool brings_code(struct symbol_watch *watch, const struct trace_event *event)
{
	const struct space_range *range;

	switch (event->type) {
	case TRACE_MAP:
		return event->map.module || event->map.flags & TRACE_MAP_EXEC;
	case TRACE_REMAP:
		select_process(watch, event->pid);
		range = space_find(&watch->process->space, event->remap.start);
		return range && range->map.flags & TRACE_MAP_EXEC;
	}
	return event->type == TRACE_EXEC;
}

/* A program may fork without end. */
static void forget_the_dead(struct symbol_watch *watch)
{
	if (likely(!tasks_need_sweep(&watch->tasks)))
		return;
	tasks_sweep(&watch->tasks);
	vec_free(&watch->views);
	watch->process = NULL;
}

void symbol_watch_event(struct symbol_watch *watch, struct trace_event *event)
{
	forget_the_dead(watch);
	switch (event->type) {
	case TRACE_ALLOC:
		select_process(watch, event->pid);
		if (event->heap.chain.depth)
			see_chain(watch, &event->heap.chain, event->time);
		return;
	case TRACE_TOUCH:
		select_process(watch, event->pid);
		see_code(watch, event->touch.ip, event->time);
		return;
	case TRACE_FREE:
		return;
	case TRACE_MAP:
		event->map.module = modules_for_map(&watch->modules, event);
		break;
	}
	tasks_apply(&watch->tasks, event);
	watch->process = NULL;
	if (brings_code(watch, event)) {
		*vec_at(&watch->views, tasks_process(&watch->tasks, event->pid)->id) = 0;
		watch->process = NULL;
	}
}

void symbol_watch_write(struct symbol_watch *watch)
{
	symbol_worker_exchange(watch->worker);
}

void symbol_watch_close(struct symbol_watch *watch)
{
	symbol_worker_close(watch->worker);
	modules_free(&watch->modules);
	tasks_free(&watch->tasks);
	hashmap_free(&watch->asked);
	vec_free(&watch->views);
	free(watch);
}
