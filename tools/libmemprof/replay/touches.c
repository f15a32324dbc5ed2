// SPDX-License-Identifier: GPL-2.0
/*
 * First touches. A page is known by its place in its mapping, not by its address, so its touch
 * follows it through mremap() and does not pass to a later mapping at the same address.
 */
#include "replay/state.h"

#define SMALLEST_SHIFT	12
#define PAGE_BITS	36
#define SHIFT_BITS	6
/* Set in a subkey that is a shared_identity(), not a process. */
#define SHARED_OWNER	BIT(31)

static bool is_shared(const struct space_range *range)
{
	return range && range->map.flags & TRACE_MAP_SHARED;
}

static u64 page_key(const struct space_range *range, u64 addr, u32 shift)
{
	u64 place = addr >> shift << shift, serial = 0;

	if (range) {
		place += range->offset - range->start;
		serial = is_shared(range) ? 0 : range->serial;
	}
	place = (place >> SMALLEST_SHIFT) % BIT(PAGE_BITS);
	return (serial << SHIFT_BITS | shift) << PAGE_BITS | place;
}

void touch_apply(struct replay *replay, const struct trace_event *event)
{
	struct task_thread *thread = tasks_thread(&replay->tasks, event->pid, event->tid);
	struct space_range *range = space_find(&thread->process->space, event->touch.addr);
	const struct trace_machine *machine = &replay_info(replay)->machine;
	u32 shift = min(max((u32)event->touch.page_shift, (u32)SMALLEST_SHIFT), 63U);
	u32 owner = is_shared(range) ? shared_identity(replay, range) | SHARED_OWNER :
				       thread->process->id;
	struct pass *pass = &replay->pass;

	hashmap_set(&pass->pages, page_key(range, event->touch.addr, shift), owner,
		    pass->touches.count);
	pass->page_shifts |= BIT(shift);
	vec_push(&pass->touches, {
		.time = event->time,
		.thread = thread->id,
		.line = code_find(replay, thread->process, event->touch.ip)->line,
		.cpu = event->cpu,
		.cpu_node = event->cpu < machine->nr_cpus ? machine->cpu_nodes[event->cpu] :
							    TRACE_NO_NODE,
		.mem_node = event->touch.node,
	});
}

/* Of the touches of any page size that hold @addr, the latest that is no later than @limit. */
static u32 latest(const struct pass *pass, const struct space_range *range, u64 addr, u32 owner,
		  u64 limit)
{
	u32 best = 0;

	for (u64 shifts = pass->page_shifts; shifts; shifts &= shifts - 1) {
		u32 id = hashmap_get(&pass->pages, page_key(range, addr, __builtin_ctzll(shifts)),
				     owner);

		if (id > best && (limit == U64_MAX || pass->touches.items[id].time <= limit))
			best = id;
	}
	return best;
}

u32 touch_find(struct replay *replay, const struct task_process *process,
	       struct space_range *range, u64 addr)
{
	const struct pass *pass = &replay->pass;
	u32 id;

	if (!pass->page_shifts || !addr)
		return 0;
	if (is_shared(range))
		return latest(pass, range, addr, shared_identity(replay, range) | SHARED_OWNER,
			      U64_MAX);
	id = latest(pass, range, addr, process->id, U64_MAX);
	/* A child has its parent's pages until it writes to them. */
	for (; !id && process->parent && range && range->time <= process->fork_time;
	     process = process->parent)
		id = latest(pass, range, addr, process->parent->id, process->fork_time);
	return id;
}

void touch_offer(struct replay *replay, const struct replay_sample *sample)
{
	struct replay_object *object = &replay->pass.objects.items[sample->object];
	const struct replay_touch *touches = replay->pass.touches.items;
	bool had_own, own;

	if (!sample->object || !sample->touch || sample->touch == object->touch)
		return;
	had_own = touches[object->touch].time >= object->alloc_time;
	own = touches[sample->touch].time >= object->alloc_time;
	if (!object->touch || own > had_own || (own == had_own && sample->touch < object->touch))
		object->touch = sample->touch;
}
