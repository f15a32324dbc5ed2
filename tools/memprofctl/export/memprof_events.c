// SPDX-License-Identifier: GPL-2.0
/* Writes perf.raw and data.processed.raw. Filters choose samples, so all events are written. */
#include "cli/message.h"
#include "cli/plural.h"
#include "export/memprof.h"
#include "util/vec.h"

struct task_events {
	DECLARE_VEC(struct mp_mapping, mappings);
	DECLARE_VEC(struct mp_rename, renames);
	DECLARE_VEC(struct mp_task, tasks);
};

struct allocations {
	DECLARE_VEC(u64, words);		/* the records, oldest first */
	DECLARE_VEC(size_t, starts);
	u64 last_time;
	u64 cut;		/* those whose size does not fit */
};

static int each_event(struct query *query, u32 streams,
		      void (*take)(void *context, const struct trace_event *event), void *context)
{
	struct error error;
	struct trace_events *events = trace_events_open(query->reader, streams, 0, &error);
	const struct trace_event *event;
	int more;

	if (!events)
		return msg_error("%s", error.text);
	while ((more = trace_events_next(events, &event, &error)) > 0)
		take(context, event);
	trace_events_close(events);
	return more ? msg_error("%s", error.text) : 0;
}

static void add_mapping(struct task_events *all, const struct trace_event *event,
			const struct trace_map *map)
{
	struct mp_mapping *mapping = vec_add(&all->mappings);
	const char *name = map->path ?: "//anon";

	*mapping = (struct mp_mapping){
		.time = event->time, .name_size = (strlen(name) + 8) & ~7, .pid = event->pid,
		.tid = event->tid, .start = map->start, .size = map->size, .offset = map->offset,
	};
	mp_set_name(mapping->name, sizeof(mapping->name), name);
}

static void add_rename(struct task_events *all, const struct trace_event *event)
{
	struct mp_rename rename = { .time = event->time, .pid = event->pid, .tid = event->tid };

	mp_set_name(rename.comm, sizeof(rename.comm) - 1, event->task.comm);
	vec_push(&all->renames, rename);
}

static void take_task_event(void *context, const struct trace_event *event)
{
	struct task_events *all = context;
	bool fork = event->type == TRACE_FORK;

	switch (event->type) {
	case TRACE_MAP:
		add_mapping(all, event, &event->map);
		break;
	case TRACE_REMAP:
		add_mapping(all, event,
			    &(struct trace_map){ event->remap.start, event->remap.size });
		break;
	case TRACE_COMM:
	case TRACE_EXEC:
		add_rename(all, event);
		break;
	case TRACE_FORK:
	case TRACE_EXIT:
		vec_push(&all->tasks, (struct mp_task){
			.time = event->time, .pid = event->pid, .tid = event->tid, .created = fork,
			.parent_pid = fork ? event->task.parent_pid : event->pid,
			.parent_tid = fork ? event->task.parent_tid : event->tid,
		});
	}
}

int mp_write_events(struct query *query, FILE *out)
{
	struct task_events all = {};
	int status = each_event(query, TRACE_STREAM_TASKS, take_task_event, &all);
	struct mp_events header = {
		MP_EVENTS_VERSION, all.mappings.count, all.renames.count, all.tasks.count
	};

	fwrite(&header, sizeof(header), 1, out);
	vec_for_each(mapping, &all.mappings)
		fwrite(mapping, sizeof(*mapping), 1, out);
	vec_for_each(rename, &all.renames)
		fwrite(rename, sizeof(*rename), 1, out);
	vec_for_each(task, &all.tasks)
		fwrite(task, sizeof(*task), 1, out);
	vec_free(&all.mappings);
	vec_free(&all.renames);
	vec_free(&all.tasks);
	return status;
}

static void take_allocation(void *context, const struct trace_event *event)
{
	const struct trace_chain *chain = &event->heap.chain;
	struct allocations *all = context;
	struct mp_allocation record;
	s32 size = min_t(u64, event->heap.size, INT32_MAX);
	u32 callers;

	if (event->type != TRACE_ALLOC)
		return;
	callers = min(chain->depth - !!chain->depth, (u32)MP_MAX_CALLERS);
	/* Of several records with one time, MemProf's tools keep only one. */
	all->last_time = max(event->time, all->last_time + 1);
	all->cut += event->heap.size > INT32_MAX;
	record = (struct mp_allocation){
		.record_size = sizeof(record) + callers * sizeof(u64), .time = all->last_time,
		.addr = event->heap.addr, .tid = event->tid, .pid = event->pid, .cpu = event->cpu,
		.size = size, .type = MP_TYPE_MALLOC,
		.ip = chain->depth ? chain->ips[0] : 0, .nr_callers = callers,
	};
	vec_push(&all->starts, all->words.count);
	memcpy(vec_extend(&all->words, sizeof(record) / sizeof(u64)), &record, sizeof(record));
	for (u32 i = 0; i < callers; i++)
		vec_push(&all->words, chain->ips[i + 1]);
}

int mp_write_allocations(struct query *query, FILE *out)
{
	struct allocations all = {};
	int status = each_event(query, TRACE_STREAM_HEAP, take_allocation, &all);
	size_t end = all.words.count;

	for (size_t i = all.starts.count; i--; end = all.starts.items[i])
		fwrite(all.words.items + all.starts.items[i], sizeof(u64),
		       end - all.starts.items[i], out);
	if (all.cut)
		msg_warning("%s cut to the 2 GiB that MemProf's format can hold",
			    COUNTED(all.cut, "block is", "blocks are"));
	vec_free(&all.words);
	vec_free(&all.starts);
	return status;
}
