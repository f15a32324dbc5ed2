/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Threads, processes and their address spaces, kept up to date from events. Replay uses it on a
 * trace; whoever needs the same answers while recording feeds it the events as they come.
 */
#ifndef REPLAY_TASKS_H
#define REPLAY_TASKS_H

#include "replay/space.h"
#include "util/strtab.h"

/* A pid or tid that is reused is a new task. Tasks never move, and outlast their exit. */
struct task_process {
	u32 id;			/* 1, 2, 3... */
	u32 pid;
	const char *comm;	/* its main thread's */
	const char *path;	/* its program */
	struct task_process *parent;
	u64 start_time;		/* as in trace_event.task */
	u64 fork_time, exit_time;
	u32 execs;
	u32 live_threads;
	bool leader_exited;
	bool replaced;		/* another has its pid now */
	struct space space;	/* emptied when the last thread exits */
	struct heap *heap;	/* these two are replay's own */
	u32 code_epoch;
};

struct task_thread {
	u32 id;			/* 1, 2, 3... */
	u32 tid;
	struct task_process *process;
	const char *comm;
	u64 fork_time, exit_time;
	u32 counted;		/* process->execs + 1, if it is one of live_threads */
	bool exited;
	bool seen_on_stack;	/* its own or not */
};

/* All zeros is a machine with no tasks. */
struct tasks {
	DECLARE_VEC(struct task_thread *, threads);	/* by id - 1 */
	DECLARE_VEC(struct task_process *, processes);
	struct hashmap by_tid, by_pid;
	DECLARE_VEC(struct trace_module, modules);
	struct hashmap by_module;
	struct strtab strings;
	size_t swept_to;	/* how many tasks the last sweep left */
};

/* Copies a module's segments. It must come before the TRACE_MAP events that name it. */
void tasks_add_module(struct tasks *tasks, const struct trace_module *module);
/* Takes any event, and ignores those that are not about tasks, mappings or stacks. */
void tasks_apply(struct tasks *tasks, const struct trace_event *event);
/* The thread or process that has these ids now. One that no event has introduced is created. */
struct task_process *tasks_process(struct tasks *tasks, u32 pid);
struct task_thread *tasks_add_thread(struct tasks *tasks, u32 pid, u32 tid);

/* The latest thread to have had these ids, or 0. */
static inline u32 tasks_thread_id(const struct tasks *tasks, u32 pid, u32 tid)
{
	return hashmap_get(&tasks->by_tid, tid, pid);
}

static inline struct task_thread *tasks_thread(struct tasks *tasks, u32 pid, u32 tid)
{
	u32 id = tasks_thread_id(tasks, pid, tid);

	if (likely(id && !tasks->threads.items[id - 1]->process->replaced))
		return tasks->threads.items[id - 1];
	return tasks_add_thread(tasks, pid, tid);
}

/*
 * Frees the tasks that have ended, and numbers the rest afresh. It is for a user that holds no
 * task's address or id across it, those in a space_range included: so it feeds no TRACE_STACK.
 */
void tasks_sweep(struct tasks *tasks);

#define TASKS_SWEEP_SLACK 8192

/* Whether a sweep is worth its time. Whoever follows a live machine must ask, or grow for ever. */
static inline bool tasks_need_sweep(const struct tasks *tasks)
{
	return tasks->processes.count + tasks->threads.count >=
	       2 * tasks->swept_to + TASKS_SWEEP_SLACK;
}

void tasks_free(struct tasks *tasks);

#endif
