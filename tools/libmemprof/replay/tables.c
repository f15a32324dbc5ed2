// SPDX-License-Identifier: GPL-2.0
/* What replay's ids stand for. */
#include "replay/state.h"

const struct trace_info *replay_info(const struct replay *replay)
{
	return trace_reader_info(replay->reader);
}

u32 replay_count(const struct replay *replay, enum replay_table table)
{
	const size_t counts[] = {
		[REPLAY_FUNCTIONS]	= replay->functions.count,
		[REPLAY_LINES]		= replay->lines.count,
		[REPLAY_THREADS]	= replay->pass.threads.count,
		[REPLAY_PROCESSES]	= replay->pass.processes.count,
		[REPLAY_MAPPINGS]	= replay->pass.mappings.count,
		[REPLAY_OBJECTS]	= replay->pass.objects.count,
		[REPLAY_SITES]		= replay->sites.count,
		[REPLAY_ORIGINS]	= replay->origins.count,
		[REPLAY_TOUCHES]	= replay->pass.touches.count,
	};

	return counts[table];
}

const struct replay_function *replay_function(const struct replay *replay, u32 id)
{
	return &replay->functions.items[id];
}

const struct replay_line *replay_line(const struct replay *replay, u32 id)
{
	return &replay->lines.items[id];
}

const struct replay_thread *replay_thread(const struct replay *replay, u32 id)
{
	struct replay_thread *entry = &replay->pass.threads.items[id];
	const struct task_thread *thread = id ? replay->tasks.threads.items[id - 1] : NULL;

	if (thread)
		*entry = (struct replay_thread){
			.pid = thread->process->pid,
			.tid = thread->tid,
			.process = thread->process->id,
			.comm = thread->comm,
			.fork_time = thread->fork_time,
			.exit_time = thread->exit_time,
		};
	return entry;
}

const struct replay_process *replay_process(const struct replay *replay, u32 id)
{
	struct replay_process *entry = &replay->pass.processes.items[id];
	const struct task_process *process = id ? replay->tasks.processes.items[id - 1] : NULL;

	if (process)
		*entry = (struct replay_process){
			.pid = process->pid,
			.parent = process->parent ? process->parent->id : 0,
			.comm = process->comm,
			.path = process->path,
			.start_time = process->start_time,
			.fork_time = process->fork_time,
			.exit_time = process->exit_time,
		};
	return entry;
}

const struct replay_mapping *replay_mapping(const struct replay *replay, u32 id)
{
	return &replay->pass.mappings.items[id];
}

const struct replay_object *replay_object(const struct replay *replay, u32 id)
{
	return &replay->pass.objects.items[id];
}

const struct replay_site *replay_site(const struct replay *replay, u32 id)
{
	return &replay->sites.items[id];
}

struct replay_stack replay_origin(const struct replay *replay, u32 id)
{
	return replay->origins.items[id].stack;
}

const struct replay_touch *replay_touch(const struct replay *replay, u32 id)
{
	return &replay->pass.touches.items[id];
}

struct replay_stack replay_frames(const struct replay *replay, u32 stack)
{
	return replay->stacks.items[stack];
}

const char **stack_functions(struct replay_stack stack, const char *unknown)
{
	const char **names = xcalloc(stack.depth + 1, sizeof(*names));

	for (u32 i = 0; i < stack.depth; i++)
		names[i] = stack.frames[i].function ?: unknown;
	return names;
}
