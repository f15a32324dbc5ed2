// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "cli/plural.h"
#include "import/intake.h"

#define MAX_TIME	(U64_MAX >> 1)
#define ROUND		65536	/* items between two looks at the symbols and the progress */

enum item_kind { ITEM_SAMPLE, ITEM_EVENT, ITEM_BUILD_ID };

/* What a record points to follows it: a chain or a name, never both. */
struct item {
	u64 kind;
	union {
		struct trace_sample sample;
		struct trace_event event;
		struct {
			u32 size;
			u8 bytes[TRACE_MAX_BUILD_ID];
		} build_id;
	};
};

static const char **name_of(struct trace_event *event)
{
	switch (event->type) {
	case TRACE_MAP:
		return &event->map.path;
	case TRACE_COMM:
	case TRACE_EXEC:
		return &event->task.comm;
	}
	return NULL;
}

static bool open_trace(struct intake *intake)
{
	const struct import_request *request = intake->request;

	if (intake->writer || intake->failed)
		return !intake->failed;
	if (intake->machine.start_realtime)
		intake->machine.start_realtime += intake->first_time - intake->machine.start_time;
	intake->machine.start_time = intake->first_time;
	intake->writer = trace_writer_open(request->output, request->output_name, &intake->machine,
					   intake->error);
	intake->failed = !intake->writer;
	intake->symbols.folder = request->binaries ?: intake->symbols.folder;
	intake->symbols.kallsyms = request->kallsyms ?: intake->symbols.kallsyms;
	if (intake->writer && !request->no_symbols)
		intake->watch = symbol_watch_new(intake->writer, &intake->symbols);
	return !intake->failed;
}

static void emit_sample(struct intake *intake, struct trace_sample sample, const void *chain)
{
	sample.chain.ips = chain;
	if (sample.tid == TRACE_NO_ID)
		sample.tid = hashmap_get(&intake->running, sample.cpu, 0) - 1;
	if (sample.pid == TRACE_NO_ID)
		sample.pid = hashmap_get(&intake->pids, sample.tid, 0) - 1;
	sample.time = sample.time ?: intake->first_time;
	if (intake->watch)
		symbol_watch_sample(intake->watch, &sample);
	trace_write_sample(intake->writer, &sample);
}

static void set_id(struct hashmap *map, u32 key, u32 id)
{
	if (key == TRACE_NO_ID)
		return;
	if (id == TRACE_NO_ID)
		hashmap_remove(map, key, 0);
	else
		hashmap_set(map, key, 0, id + 1);
}

/* A forked child's log repeats its parent's allocations. */
static bool is_repeated(struct intake *intake, const struct trace_event *event)
{
	struct trace_event last = intake->last_allocation;

	intake->last_allocation = *event;
	return last.time == event->time && last.heap.addr == event->heap.addr &&
	       last.pid == event->pid;
}

static void emit_event(struct intake *intake, struct trace_event event, const void *tail)
{
	const char **name = name_of(&event);

	if (name && *name)
		*name = tail;
	if (event.type == TRACE_ALLOC) {
		if (is_repeated(intake, &event))
			return;
		event.heap.chain.ips = tail;
	}
	if (event.pid != TRACE_NO_ID)
		set_id(&intake->pids, event.tid, event.pid);
	if (event.type == INTAKE_SWITCH) {
		set_id(&intake->running, event.cpu, event.tid);
		return;
	}
	event.time = event.time ?: intake->first_time;
	if (intake->watch)
		symbol_watch_event(intake->watch, &event);
	trace_write_event(intake->writer, &event);
}

static void end_round(struct intake *intake)
{
	if (intake->watch)
		symbol_watch_write(intake->watch);
	if (intake->finishing)
		intake_progress(intake, intake->emitted, intake->queued);
}

static void emit(struct sorter *sorter, const void *bytes)
{
	struct intake *intake = (struct intake *)sorter;
	const struct item *item = bytes;
	const void *tail = item + 1;

	if (item->kind == ITEM_SAMPLE)
		emit_sample(intake, item->sample, tail);
	else if (item->kind == ITEM_EVENT)
		emit_event(intake, item->event, tail);
	else if (intake->watch)
		symbol_watch_expect(intake->watch, tail, item->build_id.bytes, item->build_id.size);
	if (!(++intake->emitted % ROUND))
		end_round(intake);
}

void intake_init(struct intake *intake, const struct import_request *request, struct error *error)
{
	*intake = (struct intake){ .sorter.emit = emit, .request = request, .error = error };
}

/* An event goes before a sample of the same time. Without times, the order is the file's. */
static struct item *add_item(struct intake *intake, enum item_kind kind, u64 time,
			     const void *tail, size_t size)
{
	u64 key = 2 * min(time, MAX_TIME) + (time && kind == ITEM_SAMPLE);
	struct item *item = sorter_add(&intake->sorter, key, sizeof(*item) + size);

	if (time && !intake->writer && (!intake->first_time || time < intake->first_time))
		intake->first_time = time;
	intake->queued++;
	item->kind = kind;
	if (size)
		memcpy(item + 1, tail, size);
	return item;
}

void intake_sample(struct intake *intake, const struct trace_sample *sample)
{
	add_item(intake, ITEM_SAMPLE, sample->time, sample->chain.ips,
		 sample->chain.depth * sizeof(u64))->sample = *sample;
	intake->totals.kept++;
}

void intake_event(struct intake *intake, const struct trace_event *event)
{
	struct trace_event copy = *event;
	const char **name = name_of(&copy);
	const void *tail = name ? *name : NULL;
	size_t size = tail ? strlen(tail) + 1 : 0;

	if (event->type == TRACE_ALLOC) {
		tail = event->heap.chain.ips;
		size = event->heap.chain.depth * sizeof(u64);
	}
	add_item(intake, ITEM_EVENT, event->time, tail, size)->event = copy;
}

void intake_build_id(struct intake *intake, u64 time, const char *path, const u8 *id, u32 size)
{
	struct item *item = add_item(intake, ITEM_BUILD_ID, time, path, strlen(path) + 1);

	item->build_id.size = size;
	memcpy(item->build_id.bytes, id, size);
}

void intake_note(struct intake *intake, const char *remedy, const char *format, ...)
{
	char lack[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(lack, sizeof(lack), format, args);
	va_end(args);
	vec_push(&intake->notes, (struct trace_note){
		strtab_keep(&intake->strings, lack), strtab_keep(&intake->strings, remedy),
	});
}

void intake_progress(struct intake *intake, u64 done, u64 total)
{
	if (intake->request->progress)
		intake->request->progress(done, total);
}

static int check_sorter(struct intake *intake)
{
	if (!intake->sorter.failure)
		return 0;
	return error_set(intake->error,
			 "cannot sort %s in a temporary file: %s; set TMPDIR to a folder with room",
			 intake->request->source, strerror(intake->sorter.failure));
}

int intake_release(struct intake *intake, u64 time)
{
	if (!intake->first_time || time < intake->first_time)
		return 0;
	if (!open_trace(intake))
		return -1;
	sorter_release(&intake->sorter, 2 * min(time, MAX_TIME));
	return check_sorter(intake);
}

static int finish(struct intake *intake)
{
	struct trace_totals *totals = &intake->totals;
	u64 late;

	if (!open_trace(intake))
		return -1;
	intake->finishing = true;
	sorter_finish(&intake->sorter);
	late = trace_writer_stats(intake->writer)->late;
	if (late)
		intake_note(intake, NULL,
			    "%s came too late to be sorted, and took a later time",
			    COUNTED(late, "record", "records"));
	if (check_sorter(intake))
		return -1;
	totals->taken = totals->kept + totals->filtered + totals->lost;
	trace_write_totals(intake->writer, totals);
	vec_for_each(note, &intake->notes) {
		trace_write_note(intake->writer, note->lack, note->remedy);
		if (intake->request->note)
			intake->request->note(note->lack, note->remedy);
	}
	return 0;
}

int intake_close(struct intake *intake, int status, struct trace_writer_stats *stats)
{
	struct error ignored;

	status = status ?: finish(intake);
	sorter_free(&intake->sorter);
	if (intake->watch)
		symbol_watch_close(intake->watch);
	if (intake->writer &&
	    trace_writer_close(intake->writer, stats, status ? &ignored : intake->error))
		status = -1;
	vec_free(&intake->notes);
	hashmap_free(&intake->pids);
	hashmap_free(&intake->running);
	strtab_free(&intake->strings);
	return status;
}
