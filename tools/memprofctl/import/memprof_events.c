// SPDX-License-Identifier: GPL-2.0
/*
 * Reads perf.raw. It begins with a snapshot: for each process a creation, a rename and its
 * mappings from low to high. Only the creation names the process; the rest, and the creation's
 * parent, name the task that started the recording. The snapshot ends where that pattern does.
 */

#include "import/bounds.h"
#include "import/memprof_state.h"
#include "util/bisect.h"
#include "util/io.h"

enum kind { CREATION, RENAME, MAPPING, EXIT };

struct entry {
	u64 time;
	u32 offset, kind;
};

struct snapshot {
	enum { NOT_BEGUN, AFTER_CREATION, IN_PROCESS, OVER } stage;
	u32 recorder;			/* its tid */
	struct trace_event creation;	/* held back in AFTER_CREATION */
	u64 last_start;
	struct hashmap active;		/* tasks that did something before it began */
};

struct events {
	struct mp_state *mp;
	struct mp_file file;
	DECLARE_VEC(struct entry, entries);
	DECLARE_VEC(u64, code_pages);		/* sorted */
	struct snapshot snapshot;
};

union record {
	struct mp_mapping mapping;
	struct mp_rename rename;
	struct mp_task task;
};

static const size_t record_sizes[] = {
	[CREATION] = sizeof(struct mp_task),
	[RENAME] = sizeof(struct mp_rename),
	[MAPPING] = sizeof(struct mp_mapping),
	[EXIT] = sizeof(struct mp_task),
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_u64(a->time, b->time) ?: compare_u64(a->kind, b->kind) ?:
	       compare_u64(a->offset, b->offset);
}

static int compare_pages(const void *left, const void *right)
{
	return compare_u64(*(const u64 *)left, *(const u64 *)right);
}

static bool holds_code(const struct events *events, u64 start, u64 size)
{
	const u64 *pages = events->code_pages.items;
	size_t count = events->code_pages.count;
	size_t at = bisect(i, count, pages[i] < start >> MP_PAGE_SHIFT);

	return at < count && pages[at] << MP_PAGE_SHIFT < range_end(start, size);
}

static bool index_section(struct events *events, enum kind kind, u32 count)
{
	union record record;

	while (count--) {
		struct entry entry = { .offset = events->file.input.offset, .kind = kind };

		if (!mp_take(&events->file, &record, record_sizes[kind]))
			return false;
		entry.time = record.task.time;
		if (kind == CREATION && !record.task.created)
			entry.kind = EXIT;
		vec_push(&events->entries, entry);
	}
	return true;
}

static int index_events(struct events *events)
{
	struct mp_file *file = &events->file;
	struct mp_events header;
	u64 count;

	if (!mp_take(file, &header, sizeof(header)))
		return mp_damaged(events->mp, file, "it ends inside its header");
	if (header.version != MP_EVENTS_VERSION)
		return error_set(events->mp->intake.error,
				 "%s is of MemProf's event format %d, and only format %d can be imported; move it away to import the samples alone",
				 file->path, header.version, MP_EVENTS_VERSION);
	count = (u64)header.nr_mappings + header.nr_renames + header.nr_tasks;
	if (count > IMPORT_MAX_TASK_EVENTS)
		return mp_damaged(events->mp, file, "it claims %llu events, and the limit is %u",
				  count, IMPORT_MAX_TASK_EVENTS);
	if (!index_section(events, MAPPING, header.nr_mappings) ||
	    !index_section(events, RENAME, header.nr_renames) ||
	    !index_section(events, CREATION, header.nr_tasks))
		return mp_damaged(events->mp, file,
				  "it is cut short: it holds %zu of its %llu events",
				  events->entries.count, count);
	vec_sort(&events->entries, compare_entries);
	return 0;
}

static void end_snapshot(struct events *events)
{
	if (events->snapshot.stage == AFTER_CREATION)
		intake_event(&events->mp->intake, &events->snapshot.creation);
	events->snapshot.stage = OVER;
}

/* Gives an event of the recorder's its true owner. Returns whether it is held back. */
static bool follow_snapshot(struct events *events, struct trace_event *event)
{
	struct snapshot *snapshot = &events->snapshot;
	bool process = event->type == TRACE_FORK && event->pid == event->tid;
	u32 actor = event->type == TRACE_FORK ? event->task.parent_tid : event->tid;

	if (snapshot->stage == NOT_BEGUN) {
		if (!process || hashmap_get(&snapshot->active, actor, 0)) {
			hashmap_set(&snapshot->active, actor, 0, 1);
			return false;
		}
		snapshot->recorder = actor;
	}
	if (snapshot->stage == OVER || actor != snapshot->recorder)
		return false;
	if (process && snapshot->stage != AFTER_CREATION) {
		snapshot->creation = *event;
		snapshot->stage = AFTER_CREATION;
		return true;
	}
	if (event->type == TRACE_COMM && snapshot->stage == AFTER_CREATION) {
		snapshot->creation.task.parent_pid = TRACE_NO_ID;
		snapshot->creation.task.parent_tid = TRACE_NO_ID;
		intake_event(&events->mp->intake, &snapshot->creation);
		snapshot->stage = IN_PROCESS;
		snapshot->last_start = 0;
	} else if (event->type == TRACE_MAP && snapshot->stage == IN_PROCESS &&
		   event->map.start >= snapshot->last_start) {
		snapshot->last_start = event->map.start;
	} else {
		end_snapshot(events);
		return false;
	}
	event->pid = snapshot->creation.pid;
	event->tid = snapshot->creation.tid;
	return false;
}

static void convert_mapping(const struct events *events, const struct mp_mapping *mapping,
			    char *name, struct trace_event *event)
{
	memcpy(name, mapping->name, sizeof(mapping->name));
	event->type = TRACE_MAP;
	event->pid = mapping->pid;
	event->tid = mapping->tid;
	event->map = (struct trace_map){
		.start = mapping->start,
		.size = mapping->size,
		.offset = *name == '/' && name[1] != '/' ? mapping->offset : 0,
		.flags = TRACE_MAP_MERGED | TRACE_MAP_READ,
		.path = name,
	};
	if (holds_code(events, mapping->start, mapping->size))
		event->map.flags |= TRACE_MAP_EXEC;
	if (!*name || !strcmp(name, "//anon"))
		event->map.path = NULL;
	else if (!strncmp(name, "//", 2))
		event->map.path = "[unnamed file]";
}

static int add_event(struct events *events, const struct entry *entry)
{
	struct trace_event event = TRACE_EVENT_INIT(TRACE_COMM);
	union record record = {};
	char name[sizeof(record.mapping.name) + 1] = {};

	if (pread_all(events->file.input.fd, &record, record_sizes[entry->kind], entry->offset) < 0)
		return error_errno(events->mp->intake.error, "cannot read %s", events->file.path);
	event.time = mp_time(events->mp, entry->time);
	if (entry->kind == MAPPING) {
		convert_mapping(events, &record.mapping, name, &event);
	} else if (entry->kind == RENAME) {
		event.pid = record.rename.pid;
		event.tid = record.rename.tid;
		event.task.parent_pid = TRACE_NO_ID;
		event.task.parent_tid = TRACE_NO_ID;
		event.task.comm = memcpy(name, record.rename.comm, sizeof(record.rename.comm));
	} else {
		event.type = entry->kind == CREATION ? TRACE_FORK : TRACE_EXIT;
		event.pid = record.task.pid;
		event.tid = record.task.tid;
		event.task.parent_pid = record.task.parent_pid;
		event.task.parent_tid = record.task.parent_tid;
	}
	if (!follow_snapshot(events, &event))
		intake_event(&events->mp->intake, &event);
	return 0;
}

static int add_events(struct events *events)
{
	if (!events->file.input.end) {
		intake_note(&events->mp->intake, "put the recording's perf.raw beside ibs.raw",
			    "there are no mappings, so programs' functions and variables have no names");
		return 0;
	}
	if (index_events(events))
		return -1;
	hashmap_for_each(page, &events->mp->code_pages)
		vec_push(&events->code_pages, page->key);
	vec_sort(&events->code_pages, compare_pages);
	vec_for_each(entry, &events->entries) {
		if (add_event(events, entry))
			return -1;
	}
	end_snapshot(events);
	return 0;
}

int mp_read_events(struct mp_state *mp)
{
	struct events events = { mp };
	int status = mp_open(mp, MP_EVENTS_FILE, &events.file) ?: add_events(&events);

	mp_close(&events.file);
	vec_free(&events.entries);
	vec_free(&events.code_pages);
	hashmap_free(&events.snapshot.active);
	return status;
}
