// SPDX-License-Identifier: GPL-2.0
#include "top/activity.h"

/* Keys for what is in no mapping; those of mappings are small serial numbers. */
#define KERNEL_KEY	U64_MAX
#define UNMAPPED_KEY	0

static struct activity_row *add_to_row(struct activity *activity, enum view view, u64 key,
				       u32 subkey, const struct task_thread *thread,
				       const struct replay_sample *sample)
{
	u32 id = hashmap_intern(&activity->views[view].by_key, key, subkey);
	struct activity_row *row = vec_at(&activity->views[view].rows, id - 1);

	row->thread = row->thread ?: thread;
	tally_add(&row->tally, sample);
	return row;
}

static void add_to_mapping(struct activity *activity, const struct task_thread *thread,
			   const struct replay_sample *sample)
{
	bool kernel = sample->raw.addr >> 63;
	const struct space_range *range = space_find(&thread->process->space, sample->raw.addr);
	u64 key = range ? range->serial : kernel ? KERNEL_KEY : UNMAPPED_KEY;
	struct activity_row *row;

	row = add_to_row(activity, VIEW_MAPPINGS, key, thread->process->id, thread, sample);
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

	tally_add(&activity->total, sample);
	matrix_add(&activity->matrix, sample, 1);
	add_to_row(activity, VIEW_PROCESSES, thread->process->id, 0, thread, sample);
	add_to_row(activity, VIEW_THREADS, thread->id, 0, thread, sample);
	if (sample->raw.addr)
		add_to_mapping(activity, thread, sample);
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
