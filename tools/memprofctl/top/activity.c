// SPDX-License-Identifier: GPL-2.0
#include "top/activity.h"

/* Serial numbers for what is in no mapping. */
#define KERNEL_SERIAL	U64_MAX
#define UNMAPPED_SERIAL	0
/* Odd and large, so that a serial and a time of birth can share a key. */
#define SERIAL_SPREAD	0x9e3779b97f4a7c15ULL

void activity_follow(struct tasks *tasks, const struct trace_event *event)
{
	if (tasks_need_sweep(tasks))
		tasks_sweep(tasks);
	tasks_apply(tasks, event);
}

static int by_samples(const void *left, const void *right)
{
	const struct activity_row *a = left, *b = right;

	return compare_u64(b->tally.samples, a->tally.samples);
}

static void drop_lighter_half(struct activity_view *view)
{
	vec_sort(&view->rows, by_samples);
	view->rows.count /= 2;
	hashmap_clear(&view->by_key);
	vec_for_each(row, &view->rows)
		hashmap_intern(&view->by_key, row->key, row->id);
}

/* A task's key is its time of birth: unlike its id, that outlasts a sweep. */
static struct activity_row *add_to_row(struct activity_view *view, u64 key, u32 id,
				       const struct replay_sample *sample)
{
	struct activity_row *row;
	u32 number;

	if (view->rows.count == ACTIVITY_MAX_ROWS)
		drop_lighter_half(view);
	number = hashmap_intern(&view->by_key, key, id);
	if (number > view->rows.count)
		vec_push(&view->rows, { .key = key, .id = id, .pid = sample->raw.pid });
	row = &view->rows.items[number - 1];
	tally_add(&row->tally, sample);
	return row;
}

static void add_to_mapping(struct activity_view *view, const struct task_process *process,
			   const struct replay_sample *sample)
{
	bool kernel = is_kernel_address(sample->raw.addr);
	const struct space_range *range = space_find(&process->space, sample->raw.addr);
	u64 serial = range ? range->serial : kernel ? KERNEL_SERIAL : UNMAPPED_SERIAL;
	struct activity_row *row;

	row = add_to_row(view, process->fork_time + serial * SERIAL_SPREAD, process->pid, sample);
	if (!range) {
		row->name = kernel ? "[kernel]" : "[unknown]";
		return;
	}
	row->name = range->map.path ?: "[anon]";
	row->start = range->map.start;
	row->size = range->map.size;
}

void activity_add(struct activity *activity, struct tasks *tasks,
		  const struct replay_sample *sample)
{
	const struct task_thread *thread = tasks_thread(tasks, sample->raw.pid, sample->raw.tid);
	const struct task_process *process = thread->process;
	struct activity_view *views = activity->views;
	struct activity_row *row;

	tally_add(&activity->total, sample);
	matrix_add(&activity->matrix, sample, 1);
	row = add_to_row(&views[VIEW_PROCESSES], process->fork_time, process->pid, sample);
	row->name = process->comm ?: row->name;
	row = add_to_row(&views[VIEW_THREADS], thread->fork_time, thread->tid, sample);
	row->name = thread->comm ?: row->name;
	if (sample->raw.addr)
		add_to_mapping(&views[VIEW_MAPPINGS], process, sample);
}

void activity_update_names(struct activity *activity, const struct tasks *tasks)
{
	vec_for_each(row, &activity->views[VIEW_PROCESSES].rows) {
		u32 id = hashmap_get(&tasks->by_pid, row->pid, 0);
		const struct task_process *process = id ? tasks->processes.items[id - 1] : NULL;

		if (process && process->fork_time == row->key)
			row->name = process->comm ?: row->name;
	}
	vec_for_each(row, &activity->views[VIEW_THREADS].rows) {
		u32 id = tasks_thread_id(tasks, row->pid, row->id);
		const struct task_thread *thread = id ? tasks->threads.items[id - 1] : NULL;

		if (thread && thread->fork_time == row->key)
			row->name = thread->comm ?: row->name;
	}
}

void activity_free(struct activity *activity)
{
	matrix_free(&activity->matrix);
	for (int view = 0; view < NR_VIEWS; view++) {
		vec_free(&activity->views[view].rows);
		hashmap_free(&activity->views[view].by_key);
	}
	*activity = (struct activity){};
}
