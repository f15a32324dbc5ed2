// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing but the main stack is labelled as one, and a stack pointer alone proves little: Go and
 * coroutine libraries carve stacks from arenas that hold data too. So a mapping must also have a
 * stack's shape. In doubt it stays a mapping, which hides nothing from --no-stack.
 */
#include "replay/stacks.h"

#define MAX_GUARD	(256 << 10)
/* Thread-local variables and the first frames. */
#define NEAR_TOP	(256 << 10)

/* What C libraries make: one mapping, but for the guard. */
static bool is_whole(const struct space_range *range)
{
	return range->start - range->map.start <= MAX_GUARD &&
	       range->end == range_end(range->map.start, range->map.size);
}

static bool is_guarded(const struct space *space, const struct space_range *range)
{
	const struct space_range *below = range - 1;

	return range != space->ranges.items && is_whole(range) && below->end == range->start &&
	       below->end - below->start <= MAX_GUARD && !below->map.path &&
	       !(below->map.flags & TRACE_MAP_WRITE);
}

/* Its stack was there before the recording, and may have been merged with its neighbours. */
static bool was_found(const struct task_thread *thread)
{
	return !thread->fork_time;
}

static bool is_leader(const struct task_thread *thread)
{
	return thread->tid == thread->process->pid;
}

/* A forked child goes on in the stack of the thread that forked; any other leader in "[stack]". */
static bool has_main_stack(const struct task_thread *thread)
{
	return is_leader(thread) && (!thread->process->parent || thread->process->execs);
}

/* The top of the stack that begins at a guard. Most stacks' sizes are powers of two. */
static u64 guarded_top(const struct task_thread *thread, const struct space_range *range, u64 sp)
{
	u64 size = USUAL_STACK_SIZE;

	if (!was_found(thread) || range->start != range->map.start)
		return range->end;
	while (size <= sp - range->start && size < BIT(63))
		size *= 2;
	return min(range->end, range_end(range->start, size));
}

/* Whether a stack without a guard could be all of @range. */
static bool could_fill(const struct space_range *range, u64 sp)
{
	return range->end - sp <= NEAR_TOP ||
	       range->end - range->start - USUAL_STACK_SIZE <= MAX_GUARD;
}

static void give(struct space_range *range, const struct task_thread *thread, u64 time)
{
	range->stack_of = thread->id;
	range->stack_since = time;
	range->stack_is_part = !range->map.path && !is_whole(range);
	range->object = 0;
}

static void make_arena(struct space_range *range)
{
	range->stack_of = 0;
	range->stack_is_part = false;
	range->arena = true;
	range->object = 0;
}

/* C libraries give an ended thread's stack to a new one. The exit may be seen late, or never. */
static bool has_inherited(const struct task_thread *thread, const struct task_thread *owner,
			  const struct space_range *range)
{
	return !range->map.path && (owner->exited || thread->fork_time > range->stack_since);
}

static void note_unguarded(struct task_thread *thread, struct space_range *range, u64 sp, u64 time)
{
	u64 depth = (range->end - 1 - sp) % USUAL_STACK_SIZE, top = sp + 1 + depth;

	/* A thread's own stack is the first that it is seen on, unless it runs coroutines. */
	if (range->arena || thread->seen_on_stack || is_leader(thread))
		make_arena(range);
	else if (was_found(thread) && depth < NEAR_TOP && top - range->start >= USUAL_STACK_SIZE)
		give(space_carve(&thread->process->space, top - USUAL_STACK_SIZE, top), thread,
		     time);
	else if (could_fill(range, sp))
		give(range, thread, time);
	else
		make_arena(range);
}

static void note_range(const struct tasks *tasks, struct task_thread *thread,
		       struct space_range *range, u64 sp, u64 time)
{
	const struct task_thread *owner = NULL;
	struct space *space = &thread->process->space;
	bool guarded = is_guarded(space, range);

	if (range->stack_of)
		owner = tasks->threads.items[range->stack_of - 1];
	if (owner && owner->process != thread->process && is_leader(thread)) {
		give(range, thread, time);
	} else if (owner && owner->process == thread->process &&
		   !has_inherited(thread, owner, range)) {
		/* Two threads at once: one coroutine's stack if it has a guard, else many. */
		if (!guarded && !range->map.path)
			make_arena(range);
	} else if (range->map.path) {
		/* A stack in the heap or in a file does not make all of that a stack. */
	} else if (!guarded) {
		note_unguarded(thread, range, sp, time);
	} else if (!has_main_stack(thread)) {
		give(space_carve(space, range->start, guarded_top(thread, range, sp)), thread,
		     time);
	}
}

void stacks_note(const struct tasks *tasks, struct task_thread *thread, u64 sp, u64 time)
{
	struct space_range *range = space_find(&thread->process->space, sp);

	if (!range)
		return;
	if (range->stack_of != thread->id && !(range->map.flags & TRACE_MAP_SHARED))
		note_range(tasks, thread, range, sp, time);
	thread->seen_on_stack = true;
}
