// SPDX-License-Identifier: GPL-2.0
#include "replay/stacks.h"
#include "replay/tasks.h"

static struct task_process *add_process(struct tasks *tasks, u32 pid)
{
	struct task_process *process = xcalloc(1, sizeof(*process));

	vec_push(&tasks->processes, process);
	process->id = tasks->processes.count;
	process->pid = pid;
	process->space.code_changed = true;
	hashmap_set(&tasks->by_pid, pid, 0, process->id);
	return process;
}

static struct task_process *find_process(const struct tasks *tasks, u32 pid)
{
	u32 id = hashmap_get(&tasks->by_pid, pid, 0);

	return id ? tasks->processes.items[id - 1] : NULL;
}

struct task_process *tasks_process(struct tasks *tasks, u32 pid)
{
	return find_process(tasks, pid) ?: add_process(tasks, pid);
}

struct task_thread *tasks_add_thread(struct tasks *tasks, u32 pid, u32 tid)
{
	struct task_thread *thread = xcalloc(1, sizeof(*thread));

	vec_push(&tasks->threads, thread);
	thread->id = tasks->threads.count;
	thread->tid = tid;
	thread->process = tasks_process(tasks, pid);
	hashmap_set(&tasks->by_tid, tid, pid, thread->id);
	return thread;
}

/*
 * Only threads that an event introduced are counted. One that a sample revealed would be known to
 * a whole pass and not to a window, and the two must agree on when a process ends.
 */
static void count_as_live(struct task_thread *thread)
{
	struct task_process *process = thread->process;

	if (thread->exited || thread->counted == process->execs + 1)
		return;
	thread->counted = process->execs + 1;
	process->live_threads++;
}

static void introduce(struct tasks *tasks, struct task_thread *thread,
		      const struct trace_event *event)
{
	struct task_process *process = thread->process;

	count_as_live(thread);
	thread->comm = strtab_keep(&tasks->strings, event->task.comm) ?: thread->comm;
	if (thread->tid == process->pid) {
		process->comm = thread->comm;
		process->start_time = event->task.start_time ?: process->start_time;
	}
	process->path = strtab_keep(&tasks->strings, event->task.path) ?: process->path;
}

static void fork_process(struct tasks *tasks, const struct trace_event *event)
{
	struct task_process *parent = find_process(tasks, event->task.parent_pid);
	struct task_process *old = find_process(tasks, event->pid);
	struct task_process *child = add_process(tasks, event->pid);

	child->fork_time = event->time;
	if (old) {
		old->replaced = true;
		space_free(&old->space);
	}
	if (parent && parent != old) {
		child->parent = parent;
		child->path = parent->path;
		space_copy(&child->space, &parent->space);
	}
}

static void apply_fork(struct tasks *tasks, const struct trace_event *event)
{
	u32 parent = tasks_thread_id(tasks, event->task.parent_pid, event->task.parent_tid);
	struct task_thread *thread;

	if (event->pid == event->tid)
		fork_process(tasks, event);
	thread = tasks_add_thread(tasks, event->pid, event->tid);
	thread->fork_time = event->time;
	if (parent && !tasks->threads.items[parent - 1]->process->replaced)
		thread->comm = tasks->threads.items[parent - 1]->comm;
	introduce(tasks, thread, event);
}

/* The thread that calls exec takes the leader's tid, and no other survives. */
static void apply_exec(struct tasks *tasks, const struct trace_event *event)
{
	struct task_thread *thread = tasks_thread(tasks, event->pid, event->pid);
	struct task_process *process = thread->process;

	space_free(&process->space);
	process->execs++;
	process->path = NULL;
	process->live_threads = 0;
	process->leader_exited = false;
	process->exit_time = 0;
	thread->exited = false;
	thread->exit_time = 0;
	introduce(tasks, thread, event);
}

static void apply_exit(struct task_thread *thread, u64 time)
{
	struct task_process *process = thread->process;

	if (thread->counted == process->execs + 1)
		process->live_threads--;
	thread->counted = 0;
	thread->exited = true;
	thread->exit_time = time;
	process->leader_exited |= thread->tid == process->pid;
	if (process->leader_exited && !process->live_threads) {
		process->exit_time = time;
		space_free(&process->space);
	}
}

static void apply_map(struct tasks *tasks, const struct trace_event *event)
{
	struct task_thread *thread = tasks_thread(tasks, event->pid, event->tid);
	u32 module = hashmap_get(&tasks->by_module, event->map.module, 0);
	struct task_process *process = thread->process;
	struct trace_map map = event->map;

	map.path = map.path && *map.path ? strtab_keep(&tasks->strings, map.path) : NULL;
	if (map.path && !strcmp(map.path, "[stack]"))
		thread = tasks_thread(tasks, event->pid, event->pid);
	/* The program is mapped before its interpreter, and lies below the libraries. */
	if (!process->path && map.flags & TRACE_MAP_EXEC && map.path && *map.path == '/')
		process->path = map.path;
	space_map(&process->space, &map, module ? &tasks->modules.items[module - 1] : NULL,
		  event->time, thread->id);
}

void tasks_apply(struct tasks *tasks, const struct trace_event *event)
{
	switch (event->type) {
	case TRACE_MAP:
		apply_map(tasks, event);
		break;
	case TRACE_UNMAP:
		space_unmap(&tasks_process(tasks, event->pid)->space, event->map.start,
			    event->map.size);
		break;
	case TRACE_REMAP:
		space_remap(&tasks_process(tasks, event->pid)->space, event->remap.old_start,
			    event->remap.old_size, event->remap.start, event->remap.size);
		break;
	case TRACE_COMM:
		introduce(tasks, tasks_thread(tasks, event->pid, event->tid), event);
		break;
	case TRACE_FORK:
		apply_fork(tasks, event);
		break;
	case TRACE_EXEC:
		apply_exec(tasks, event);
		break;
	case TRACE_EXIT:
		apply_exit(tasks_thread(tasks, event->pid, event->tid), event->time);
		break;
	case TRACE_STACK:
		stacks_note(tasks, tasks_thread(tasks, event->pid, event->tid), event->stack.sp,
			    event->time);
		break;
	}
}

void tasks_add_module(struct tasks *tasks, const struct trace_module *module)
{
	struct trace_module *copy;
	u32 segments;

	copy = vec_at(&tasks->modules, hashmap_intern(&tasks->by_module, module->id, 0) - 1);
	segments = strtab_add_bytes(&tasks->strings, module->segments,
				    module->nr_segments * sizeof(*module->segments));
	copy->id = module->id;
	copy->nr_segments = module->nr_segments;
	copy->segments = (const void *)strtab_get(&tasks->strings, segments);
}

static bool is_alive(const struct task_process *process)
{
	return !process->replaced && (process->live_threads || process->space.ranges.count);
}

static void sweep_threads(struct tasks *tasks)
{
	size_t kept = 0;

	vec_for_each(item, &tasks->threads) {
		struct task_thread *thread = *item;

		if (thread->exited || !is_alive(thread->process) ||
		    tasks_thread_id(tasks, thread->process->pid, thread->tid) != thread->id)
			free(thread);
		else
			tasks->threads.items[kept++] = thread;
	}
	tasks->threads.count = kept;
	hashmap_clear(&tasks->by_tid);
	for (size_t i = 0; i < kept; i++) {
		struct task_thread *thread = tasks->threads.items[i];

		thread->id = i + 1;
		hashmap_set(&tasks->by_tid, thread->tid, thread->process->pid, thread->id);
	}
}

void tasks_sweep(struct tasks *tasks)
{
	size_t kept = 0;

	sweep_threads(tasks);
	/* Parents come first, so one step reaches a living ancestor. */
	vec_for_each(item, &tasks->processes)
		if ((*item)->parent && !is_alive((*item)->parent))
			(*item)->parent = (*item)->parent->parent;
	hashmap_clear(&tasks->by_pid);
	vec_for_each(item, &tasks->processes) {
		struct task_process *process = *item;

		if (is_alive(process)) {
			tasks->processes.items[kept++] = process;
			process->id = kept;
			hashmap_set(&tasks->by_pid, process->pid, 0, process->id);
		} else {
			space_free(&process->space);
			free(process);
		}
	}
	tasks->processes.count = kept;
	tasks->swept_to = kept + tasks->threads.count;
}

void tasks_free(struct tasks *tasks)
{
	vec_for_each(thread, &tasks->threads)
		free(*thread);
	vec_for_each(process, &tasks->processes) {
		space_free(&(*process)->space);
		free(*process);
	}
	vec_free(&tasks->threads);
	vec_free(&tasks->processes);
	vec_free(&tasks->modules);
	hashmap_free(&tasks->by_tid);
	hashmap_free(&tasks->by_pid);
	hashmap_free(&tasks->by_module);
	strtab_free(&tasks->strings);
}
