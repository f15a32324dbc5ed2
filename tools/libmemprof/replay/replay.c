// SPDX-License-Identifier: GPL-2.0
/* A pass: applies events and resolves samples in step with each other, a batch at a time. */
#include "replay/state.h"

#define EVENTS_AHEAD	64
#define MANY_THREADS	512
#define MAX_FREED	1024

#define NEEDS_RANGE	(REPLAY_MAPPING | REPLAY_OBJECT | REPLAY_TOUCH)
#define NEEDS_SYMBOLS	(REPLAY_FUNCTION | NEEDS_RANGE)

/* Gives every table its entry 0. */
static void reset_pass(struct replay *replay)
{
	struct pass *pass = &replay->pass;

	memset(pass, 0, sizeof(*pass));
	vec_push(&pass->threads, { .pid = TRACE_NO_ID, .tid = TRACE_NO_ID });
	vec_push(&pass->processes, { .pid = TRACE_NO_ID });
	vec_add(&pass->mappings);
	vec_push(&pass->objects, { .cpu = -1 });
	vec_push(&pass->touches, {
		.cpu = TRACE_NO_ID, .cpu_node = TRACE_NO_NODE, .mem_node = TRACE_NO_NODE
	});
}

struct replay *replay_new(struct trace_reader *reader)
{
	struct replay *replay = xcalloc(1, sizeof(*replay));

	replay->reader = reader;
	vec_add(&replay->functions);
	vec_add(&replay->lines);
	vec_add(&replay->locations);
	vec_add(&replay->stacks);
	vec_add(&replay->sites);
	vec_add(&replay->origins);
	reset_pass(replay);
	return replay;
}

static void end_pass(struct replay *replay)
{
	struct strtab strings = replay->tasks.strings;
	struct pass *pass = &replay->pass;

	replay_free(pass->blocks);
	trace_samples_close(pass->samples);
	trace_events_close(pass->events);
	vec_for_each(process, &replay->tasks.processes) {
		if ((*process)->heap)
			heap_free((*process)->heap);
		free((*process)->heap);
	}
	replay->tasks.strings = (struct strtab){};
	tasks_free(&replay->tasks);
	replay->tasks.strings = strings;

	vec_free(&pass->threads);
	vec_free(&pass->processes);
	vec_free(&pass->mappings);
	vec_free(&pass->objects);
	vec_free(&pass->touches);
	vec_free(&pass->freed);
	hashmap_free(&pass->mapping_ids);
	hashmap_free(&pass->object_ids);
	hashmap_free(&pass->pages);
	hashmap_free(&pass->chain_origins);
	hashmap_free(&pass->chain_stacks);
	block_store_free(&pass->store);
}

void replay_free(struct replay *replay)
{
	if (!replay)
		return;
	end_pass(replay);
	tasks_free(&replay->tasks);
	symtab_free(&replay->symtab);
	vec_for_each(stack, &replay->stacks)
		free((void *)stack->frames);
	vec_free(&replay->functions);
	vec_free(&replay->lines);
	vec_free(&replay->locations);
	vec_free(&replay->stacks);
	vec_free(&replay->sites);
	vec_free(&replay->origins);
	vec_free(&replay->shared_paths);
	strtab_free(&replay->function_keys);
	strtab_free(&replay->line_keys);
	strtab_free(&replay->stack_keys);
	strtab_free(&replay->site_keys);
	strtab_free(&replay->shared_keys);
	hashmap_free(&replay->location_ids);
	hashmap_free(&replay->origin_ids);
	free(replay);
}

static int start_events(struct replay *replay, u32 streams, u64 from, struct error *error)
{
	struct pass *pass = &replay->pass;

	pass->events = trace_events_open(replay->reader, streams, from, error);
	if (!pass->events)
		return -1;
	return min(trace_events_next(pass->events, &pass->event, error), 0);
}

int replay_start(struct replay *replay, u32 wants, u64 from, u64 to, struct error *error)
{
	struct pass *pass = &replay->pass;
	u32 streams = TRACE_STREAM_TASKS;

	end_pass(replay);
	reset_pass(replay);
	if (wants & NEEDS_SYMBOLS) {
		if (symtab_load(&replay->symtab, replay->reader, error))
			return -1;
		for (size_t i = 0; i < replay->symtab.all->nr_modules; i++)
			tasks_add_module(&replay->tasks, &replay->symtab.all->modules[i]);
	}
	vec_for_each(site, &replay->sites) {
		site->allocations = 0;
		site->bytes = 0;
	}
	wants |= wants & REPLAY_FUNCTION ? TRACE_FIELD_IP : 0;
	wants |= wants & NEEDS_RANGE ? TRACE_FIELD_ADDR : 0;
	streams |= wants & REPLAY_OBJECT ? TRACE_STREAM_STACKS | TRACE_STREAM_HEAP : 0;
	streams |= wants & REPLAY_TOUCH ? TRACE_STREAM_TOUCHES : 0;
	pass->wants = wants;
	pass->from = from;
	pass->to = to;
	for (u32 i = 0; i < BATCH_SIZE; i++)
		pass->batch[i].raw = (struct trace_sample)TRACE_SAMPLE_INIT;

	pass->samples = trace_samples_open(replay->reader, wants & TRACE_ALL_FIELDS, from, to,
					   error);
	return pass->samples ? start_events(replay, streams, from, error) : -1;
}

/* Reads the blocks that samples were found in, all together so that the misses overlap. */
static void finish_samples(struct replay *replay)
{
	struct pass *pass = &replay->pass;

	for (u32 i = 0; i < pass->nr_unfinished; i++)
		heap_prefetch_block(&pass->store, pass->batch[pass->unfinished[i]].object);
	for (u32 i = 0; i < pass->nr_unfinished; i++)
		object_finish_block(replay, &pass->batch[pass->unfinished[i]]);
	pass->nr_unfinished = 0;
	vec_for_each(freed, &pass->freed) {
		u32 object = pass->store.blocks.items[freed->block].object;

		if (object)
			pass->objects.items[object].free_time = freed->time;
		heap_release(&pass->store, freed->block);
	}
	pass->freed.count = 0;
}

static void apply_alloc(struct replay *replay, const struct trace_event *event)
{
	struct task_thread *thread = tasks_thread(&replay->tasks, event->pid, event->tid);
	struct task_process *process = thread->process;
	struct block block = {
		.start = event->heap.addr,
		.size = event->heap.size,
		.serial = event->heap.serial,
		.time = event->time,
		.origin = replay->pass.wants & REPLAY_OBJECT ?
			  origin_of_allocation(replay, process, event) : 0,
		.thread = thread->id,
		.cpu = event->cpu == TRACE_NO_ID ? TRACE_MAX_CPUS : event->cpu,
		.pool = event->heap.pool,
	};

	if (event->time >= replay->pass.from) {
		u32 site = replay->origins.items[block.origin].site;

		replay->sites.items[site].allocations++;
		replay->sites.items[site].bytes += block.size;
	}
	if (unlikely(!process->heap))
		process->heap = xcalloc(1, sizeof(*process->heap));
	if (block.size)
		heap_add(&replay->pass.store, process->heap, &block);
}

static void apply_free(struct replay *replay, const struct trace_event *event)
{
	struct heap *heap = tasks_process(&replay->tasks, event->pid)->heap;
	struct pass *pass = &replay->pass;
	u32 block = heap ? heap_remove(&pass->store, heap, event->heap.addr, event->heap.pool) : 0;

	if (block)
		vec_push(&pass->freed, { event->time, block });
	if (pass->freed.count == MAX_FREED)
		finish_samples(replay);
}

static void drop_heap(struct replay *replay, struct task_process *process)
{
	if (!process->heap)
		return;
	heap_clear(&replay->pass.store, process->heap);
	free(process->heap);
	process->heap = NULL;
}

static void apply_task_event(struct replay *replay, const struct trace_event *event)
{
	struct tasks *tasks = &replay->tasks;
	bool forks = event->type == TRACE_FORK && event->pid == event->tid;
	u32 before = forks ? hashmap_get(&tasks->by_pid, event->pid, 0) : 0;
	struct task_process *process;

	tasks_apply(tasks, event);
	if (event->type == TRACE_MAP && replay->pass.wants & (REPLAY_OBJECT | REPLAY_TOUCH))
		shared_note_map(replay, event);
	if (!forks && event->type != TRACE_EXEC && event->type != TRACE_EXIT)
		return;
	if (before)
		drop_heap(replay, tasks->processes.items[before - 1]);
	process = tasks_process(tasks, event->pid);
	if (event->type == TRACE_EXEC || (process->leader_exited && !process->live_threads))
		drop_heap(replay, process);
	if (forks && process->parent && process->parent->heap) {
		process->heap = xcalloc(1, sizeof(*process->heap));
		heap_fork(&replay->pass.store, process->heap, process->parent->heap);
	}
}

/* The heap that a process has now is a good guess at the one that it will have shortly. */
static inline u32 add_probe(struct replay *replay, struct heap_probe *probe, u32 pid, u64 addr)
{
	struct pass *pass = &replay->pass;

	if (!pass->probed || pass->probed->pid != pid || pass->probed->replaced) {
		u32 id = hashmap_get(&replay->tasks.by_pid, pid, 0);

		if (!id)
			return 0;
		pass->probed = replay->tasks.processes.items[id - 1];
	}
	*probe = (struct heap_probe){ pass->probed->heap, addr };
	return !!probe->heap;
}

static void prefetch_threads(const struct replay *replay)
{
	const struct tasks *tasks = &replay->tasks;
	const struct pass *pass = &replay->pass;

	for (u32 i = 0; i < pass->filled; i++) {
		u32 id = tasks_thread_id(tasks, pass->batch[i].raw.pid, pass->batch[i].raw.tid);

		if (id)
			preload(&tasks->threads.items[id - 1]->process);
	}
}

static void prefetch_for_samples(struct replay *replay)
{
	struct heap_probe probes[BATCH_SIZE];
	struct pass *pass = &replay->pass;
	u32 count = 0;

	for (u32 i = 0; i < pass->filled; i++)
		count += add_probe(replay, &probes[count], pass->batch[i].raw.pid,
				   pass->batch[i].raw.addr);
	heap_prefetch(&pass->store, probes, count);
}

/* At one heap event, for it and a run of those after it. */
static void prefetch_for_heap_events(struct replay *replay)
{
	struct heap_probe probes[EVENTS_AHEAD], frees[EVENTS_AHEAD];
	struct pass *pass = &replay->pass;
	u32 count = 0, nr_frees = 0;

	pass->prefetched = min_t(u32, trace_events_run(pass->events), EVENTS_AHEAD);
	for (u32 i = 0; i < pass->prefetched; i++) {
		const struct trace_event *event = &pass->event[i];

		if (!add_probe(replay, &probes[count], event->pid, event->heap.addr))
			continue;
		frees[nr_frees] = probes[count++];
		nr_frees += event->type == TRACE_FREE;
	}
	heap_prefetch(&pass->store, probes, count);
	heap_prefetch_blocks(&pass->store, frees, nr_frees);
}

static void apply_heap_event(struct replay *replay, const struct trace_event *event)
{
	if (!replay->pass.prefetched)
		prefetch_for_heap_events(replay);
	replay->pass.prefetched--;
	if (event->type == TRACE_ALLOC)
		apply_alloc(replay, event);
	else
		apply_free(replay, event);
}

/*
 * Applies the events up to @time. If @holding samples that the caller has yet to see, it stops
 * with 0 at an event that may change what their addresses of code mean, for replay_stack()'s sake.
 */
static int advance(struct replay *replay, u64 time, bool holding, struct error *error)
{
	struct pass *pass = &replay->pass;

	while (pass->event && pass->event->time <= time) {
		const struct trace_event *event = pass->event;

		if (event->type == TRACE_ALLOC || event->type == TRACE_FREE)
			apply_heap_event(replay, event);
		else if (event->type == TRACE_TOUCH)
			touch_apply(replay, event);
		else if (!holding)
			apply_task_event(replay, event);
		else
			return 0;
		if (trace_events_next(pass->events, &pass->event, error) < 0) {
			pass->event = NULL;
			return -1;
		}
	}
	return 1;
}

/*
 * For a pass that wants no objects, and so has no heap. A block lies outside every mapping only if
 * the trace lacks mappings, so the heap is played by a second replay, and no further than it is
 * asked about. Returns 1, 0 or -1.
 */
static int is_in_block(struct replay *replay, const struct trace_sample *sample,
		       struct error *error)
{
	struct replay *blocks = replay->pass.blocks;
	struct heap *heap;

	if (!blocks) {
		blocks = replay_new(replay->reader);
		replay->pass.blocks = blocks;
		if (start_events(blocks, TRACE_STREAM_TASKS | TRACE_STREAM_HEAP, sample->time,
				 error))
			return -1;
	}
	if (advance(blocks, sample->time, false, error) < 0)
		return -1;
	heap = tasks_process(&blocks->tasks, sample->pid)->heap;
	return heap && heap_find(&blocks->pass.store, heap, sample->addr);
}

/* For a sample in no mapping, so that a pass without objects counts as one with them does. */
static int attribute_unmapped(struct replay *replay, struct task_process *process,
			      struct replay_sample *sample, struct error *error)
{
	u64 addr = sample->raw.addr;
	int held = addr && is_in_symbol(replay, process, addr);

	if (!held && addr && !is_kernel_address(addr) && !process->exit_time &&
	    replay_info(replay)->heap_events)
		held = is_in_block(replay, &sample->raw, error);
	sample->unattributed = !held;
	return min(held, 0);
}

static inline int resolve_data(struct replay *replay, struct task_process *process, u32 index,
			       struct error *error)
{
	struct pass *pass = &replay->pass;
	struct replay_sample *sample = &pass->batch[index];
	struct space_range *range = space_find_near(&process->space, sample->raw.addr);
	struct heap *heap = process->heap;

	sample->mapping = range ? range->mapping ?: mapping_of(replay, process, range) : 0;
	if (pass->wants & REPLAY_TOUCH)
		sample->touch = touch_find(replay, process, range, sample->raw.addr);
	sample->unattributed = false;
	if (!(pass->wants & REPLAY_OBJECT))
		return likely(range) ? 0 : attribute_unmapped(replay, process, sample, error);
	if (heap) {
		sample->object = heap_find(&pass->store, heap, sample->raw.addr);
		if (sample->object) {
			pass->unfinished[pass->nr_unfinished++] = index;
			return 0;
		}
	}
	object_resolve(replay, process, range, sample);
	return 0;
}

/* Resolves samples from pass->handed on, and returns where it stopped, or -1. */
static int resolve(struct replay *replay, struct error *error)
{
	struct pass *pass = &replay->pass;
	u32 wants = pass->wants, index;

	for (index = pass->handed; index < pass->filled; index++) {
		struct replay_sample *sample = &pass->batch[index];
		struct task_thread *thread;

		if (pass->event && pass->event->time <= sample->raw.time) {
			int result = advance(replay, sample->raw.time, index > pass->handed, error);

			if (result <= 0)
				return result ?: (int)index;
		}
		thread = tasks_thread(&replay->tasks, sample->raw.pid, sample->raw.tid);
		sample->comm = thread->comm;
		sample->thread = thread->id;
		sample->process = thread->process->id;
		if (wants & REPLAY_FUNCTION) {
			const struct cached_ip *code = code_find(replay, thread->process,
								 sample->raw.ip);

			sample->function = code->function;
			sample->line = code->line;
		}
		if (wants & NEEDS_RANGE && resolve_data(replay, thread->process, index, error))
			return -1;
	}
	return index;
}

int replay_next(struct replay *replay, struct replay_sample **samples, struct error *error)
{
	struct pass *pass = &replay->pass;
	int count = 0, end;

	if (pass->handed == pass->filled && !pass->samples_ended) {
		count = trace_samples_read(pass->samples, &pass->batch[0].raw, sizeof(*pass->batch),
					   BATCH_SIZE, error);
		if (count < 0)
			return -1;
		pass->handed = 0;
		pass->filled = count;
		pass->samples_ended = !count;
		if (pass->store.cells.count)
			prefetch_for_samples(replay);
		if (replay->tasks.threads.count > MANY_THREADS)
			prefetch_threads(replay);
	}
	/* What follows the last sample still says when blocks were freed and tasks ended. */
	if (pass->samples_ended && advance(replay, pass->to, false, error) < 0)
		return -1;
	end = resolve(replay, error);
	if (end < 0)
		return -1;
	finish_samples(replay);
	*samples = &pass->batch[pass->handed];
	count = end - pass->handed;
	pass->handed = end;
	if (pass->page_shifts)
		for (int i = 0; i < count; i++)
			touch_offer(replay, *samples + i);
	vec_at(&pass->threads, replay->tasks.threads.count);
	vec_at(&pass->processes, replay->tasks.processes.count);
	return count;
}
