// SPDX-License-Identifier: GPL-2.0
#include "apply/ending.h"

/* Ids are given in time order, so those of the window stay as they were. */
static int replay_to_end(struct query *query, struct error *error)
{
	struct replay_sample *samples;
	int count;

	if (query->to == U64_MAX)
		return 0;
	if (replay_start(query->replay, query->wants, query->from, U64_MAX, error))
		return -1;
	do {
		count = replay_next(query->replay, &samples, error);
	} while (count > 0);
	return count;
}

static int follow_tasks(struct ending *ending, struct trace_reader *reader, struct error *error)
{
	struct trace_events *events = trace_events_open(reader, TRACE_STREAM_TASKS, 0, error);
	const struct trace_event *event;
	int result;

	if (!events)
		return -1;
	while ((result = trace_events_next(events, &event, error)) > 0) {
		tasks_apply(&ending->tasks, event);
		if (event->type == TRACE_EXEC) {
			u32 id = tasks_process(&ending->tasks, event->pid)->id;

			*vec_at(&ending->exec_times, id) = event->time;
		}
	}
	trace_events_close(events);
	return result;
}

int ending_load(struct ending *ending, struct query *query)
{
	struct error error;

	*ending = (struct ending){ query };
	if (replay_to_end(query, &error) || follow_tasks(ending, query->reader, &error))
		return msg_error("%s", error.text);
	vec_at(&ending->exec_times, ending->tasks.processes.count);
	return 0;
}

void ending_free(struct ending *ending)
{
	tasks_free(&ending->tasks);
	vec_free(&ending->exec_times);
}

const struct task_process *ending_process(const struct ending *ending, u32 process)
{
	const struct replay_process *wanted = replay_process(ending->query->replay, process);
	u32 id = hashmap_get(&ending->tasks.by_pid, wanted->pid, 0);
	const struct task_process *last = id ? ending->tasks.processes.items[id - 1] : NULL;

	return last && !last->exit_time && last->fork_time == wanted->fork_time ? last : NULL;
}

bool ending_has_object(const struct ending *ending, u32 id, u32 user)
{
	const struct replay *replay = ending->query->replay;
	const struct replay_object *object = replay_object(replay, id);
	const struct task_process *process = ending_process(ending, user);

	if (!process || object->free_time)
		return false;
	/* The C library keeps a stack mapped, for the next thread. */
	if (object->kind == REPLAY_STACK)
		return !replay_thread(replay, object->thread)->exit_time;
	/* These outlast an exec, which only takes their mappings away. */
	if (object->kind == REPLAY_SHARED || object->kind == REPLAY_FILE)
		return true;
	return object->alloc_time >= ending->exec_times.items[process->id];
}
