// SPDX-License-Identifier: GPL-2.0
/* Turns each of perf's records, samples apart, into the events of a trace. */
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "import/bounds.h"
#include "import/perf_state.h"

#define KERNEL_MAP "[kernel.kallsyms]"

#define ID_FIELDS	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define BEFORE_ID	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define FROM_ID		(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)

static size_t size_of_fields(u64 fields)
{
	return sizeof(u64) * __builtin_popcountll(fields);
}

/* perf makes all the events of a file keep their id in one place. Its own records have id 0. */
static struct perf_kind *find_kind(struct perf_state *perf, bool sample, struct byte_source in)
{
	const struct perf_event_attr *first = &perf->kinds.items->attr;
	u64 type = first->sample_type, id;
	u32 index;

	if (perf->kinds.count == 1 || !(type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)) ||
	    (!sample && !first->sample_id_all))
		return perf->kinds.items;
	if (type & PERF_SAMPLE_IDENTIFIER)
		bytes_take(&in, sample ? 0 : in.end - in.at - sizeof(id));
	else if (sample)
		bytes_take(&in, size_of_fields(type & BEFORE_ID));
	else
		bytes_take(&in, in.end - in.at - size_of_fields(type & FROM_ID));
	id = take_u64(&in);
	index = hashmap_get(&perf->kind_by_id, id, 0);
	if (index)
		return &perf->kinds.items[index - 1];
	return sample && id ? NULL : perf->kinds.items;
}

/* Takes the task, time and CPU off the end of a record. */
static void take_trailer(const struct perf_kind *kind, struct byte_source *in,
			 struct trace_event *event)
{
	u64 type = kind->attr.sample_id_all ? kind->attr.sample_type & ID_FIELDS : 0;
	struct byte_source trailer = *in;

	if (!bytes_take(&trailer, in->end - in->at - size_of_fields(type))) {
		in->bad = true;
		return;
	}
	in->end = trailer.at;
	if (type & PERF_SAMPLE_TID) {
		event->pid = take_u32(&trailer);
		event->tid = take_u32(&trailer);
	}
	if (type & PERF_SAMPLE_TIME)
		event->time = take_u64(&trailer);
	bytes_take(&trailer, size_of_fields(type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
	if (type & PERF_SAMPLE_CPU && event->time)
		event->cpu = take_u32(&trailer);
	if (event->time == U64_MAX)
		event->time = 0;
}

static void take_task(struct byte_source *in, struct trace_event *event)
{
	event->pid = take_u32(in);
	event->tid = take_u32(in);
}

static void take_protection(struct byte_source *in, struct trace_map *map)
{
	u32 prot = take_u32(in), flags = take_u32(in);

	map->flags |= (prot & PROT_READ ? TRACE_MAP_READ : 0) |
		      (prot & PROT_WRITE ? TRACE_MAP_WRITE : 0) |
		      (prot & PROT_EXEC ? TRACE_MAP_EXEC : 0) |
		      (flags & MAP_SHARED ? TRACE_MAP_SHARED : 0) |
		      (flags & MAP_HUGETLB ? TRACE_MAP_HUGETLB : 0);
}

/* These return whether there is an event to write. */
static bool read_map(struct perf_state *perf, struct perf_event_header header,
		     struct byte_source *in, struct trace_event *event)
{
	u32 mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct trace_map *map = &event->map;
	const u8 *build_id = NULL;

	event->type = TRACE_MAP;
	take_task(in, event);
	map->start = take_u64(in);
	map->size = take_u64(in);
	map->offset = take_u64(in);
	map->flags = TRACE_MAP_MERGED;
	if (header.type == PERF_RECORD_MMAP) {
		map->flags |= TRACE_MAP_READ;
		if (!(header.misc & PERF_RECORD_MISC_MMAP_DATA))
			map->flags |= TRACE_MAP_EXEC;
	} else if (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		build_id = bytes_take(in, 4 + BUILD_ID_SIZE);
		take_protection(in, map);
	} else {
		u32 major = take_u32(in), minor = take_u32(in);

		map->device = makedev(major, minor);
		map->inode = take_u64(in);
		take_u64(in);
		take_protection(in, map);
	}
	map->path = take_text(in);
	if (in->bad)
		return false;
	if (mode == PERF_RECORD_MISC_KERNEL && !strncmp(map->path, KERNEL_MAP, strlen(KERNEL_MAP)))
		perf_match_kernel(perf, map->path + strlen(KERNEL_MAP), map->offset);
	if (mode != PERF_RECORD_MISC_USER && mode != PERF_RECORD_MISC_CPUMODE_UNKNOWN)
		return false;
	if (build_id && *build_id)
		intake_build_id(perf->intake, event->time, map->path, build_id + 4,
				min(*build_id, BUILD_ID_SIZE));
	if (!strcmp(map->path, "//anon") || !*map->path)
		map->path = NULL;
	/* For anonymous memory the kernel gives the address again. */
	if (!map->path || *map->path == '[')
		map->offset = 0;
	return true;
}

static bool read_name(u16 misc, struct byte_source *in, struct trace_event *event)
{
	event->type = misc & PERF_RECORD_MISC_COMM_EXEC ? TRACE_EXEC : TRACE_COMM;
	take_task(in, event);
	event->task.parent_pid = TRACE_NO_ID;
	event->task.parent_tid = TRACE_NO_ID;
	event->task.comm = take_text(in);
	return true;
}

static bool read_life(struct perf_event_header header, struct byte_source *in,
		      struct trace_event *event)
{
	event->type = header.type == PERF_RECORD_FORK ? TRACE_FORK : TRACE_EXIT;
	event->pid = take_u32(in);
	event->task.parent_pid = take_u32(in);
	event->tid = take_u32(in);
	event->task.parent_tid = take_u32(in);
	/* perf invents a fork, with no time, for each task that it finds: that inherits nothing. */
	return take_u64(in) || event->type == TRACE_EXIT;
}

/* At its end, and with no time, perf adds each event's total: that repeats the others. */
static bool read_loss(struct perf_state *perf, struct perf_event_header header,
		      struct byte_source *in, struct trace_event *event)
{
	event->type = TRACE_LOST;
	event->pid = TRACE_NO_ID;
	event->tid = TRACE_NO_ID;
	if (header.type == PERF_RECORD_LOST)
		take_u64(in);
	event->lost.what = TRACE_LOST_SAMPLES;
	event->lost.count = take_u64(in);
	if (header.type == PERF_RECORD_LOST || event->time) {
		perf->lost_in_rings += event->lost.count;
		return true;
	}
	if (header.misc & MISC_LOST_BY_FILTER)
		perf->intake->totals.filtered += event->lost.count;
	else
		perf->lost_by_count += event->lost.count;
	return false;
}

static bool read_throttle(struct perf_state *perf, u32 type, struct byte_source *in,
			  struct trace_event *event)
{
	u64 time = take_u64(in), id = take_u64(in), *since, began;

	if (perf->throttles.count == IMPORT_MAX_EVENT_IDS)
		return false;
	since = vec_at(&perf->throttle_times, hashmap_intern(&perf->throttles, id, event->cpu) - 1);
	began = *since;
	*since = type == PERF_RECORD_THROTTLE ? time : 0;
	event->type = TRACE_THROTTLE;
	event->throttle.duration = time - began;
	return type == PERF_RECORD_UNTHROTTLE && began && began <= time;
}

static bool read_switch(struct perf_state *perf, struct perf_event_header header,
			struct byte_source *in, struct trace_event *event)
{
	event->type = INTAKE_SWITCH;
	if (header.type == PERF_RECORD_ITRACE_START)
		take_task(in, event);
	else if (header.misc & PERF_RECORD_MISC_SWITCH_OUT)
		return false;
	return perf->spe;
}

static bool read_event(struct perf_state *perf, struct perf_event_header header,
		       struct byte_source *in, struct trace_event *event)
{
	switch (header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return read_map(perf, header, in, event);
	case PERF_RECORD_COMM:
		return read_name(header.misc, in, event);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return read_life(header, in, event);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return read_loss(perf, header, in, event);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return read_throttle(perf, header.type, in, event);
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return read_switch(perf, header, in, event);
	}
	in->bad = false;
	return false;
}

static int read_kernel_record(struct perf_state *perf, struct perf_event_header header,
			      struct byte_source in)
{
	struct trace_event event = TRACE_EVENT_INIT(0);
	bool sample = header.type == PERF_RECORD_SAMPLE, wanted;
	struct perf_kind *kind;

	if (!perf->kinds.count)
		return perf_damaged(perf, "a record comes before any event is described");
	kind = find_kind(perf, sample, in);
	if (!kind) {
		perf->strays++;
		return 0;
	}
	if (sample)
		return perf_sample(perf, kind, header.misc, in);
	take_trailer(kind, &in, &event);
	wanted = read_event(perf, header, &in, &event);
	if (in.bad)
		return perf_damaged(perf, "a record of type %u is too short", header.type);
	perf->newest = max(perf->newest, event.time);
	if (wanted)
		intake_event(perf->intake, &event);
	return 0;
}

static int read_attr(struct perf_state *perf, struct byte_source in)
{
	struct byte_source head = in;
	u32 size = take_u64(&head) >> 32 ?: PERF_ATTR_SIZE_VER0;
	const u8 *attr = bytes_take(&in, size);

	if (!attr || size < PERF_ATTR_SIZE_VER0)
		return perf_damaged(perf, "an event's description claims %u bytes", size);
	return perf_add_kind(perf, attr, size) ?: perf_add_ids(perf, in);
}

/* Each round reads every ring once, so all that is older than the round before has come. */
static int end_round(struct perf_state *perf)
{
	u64 settled = perf->round_end;

	perf->round_end = perf->newest;
	return perf->unordered || !perf->described ? 0 : intake_release(perf->intake, settled);
}

int perf_record(struct perf_state *perf, struct perf_event_header header, struct byte_source in)
{
	u64 feature;

	if (header.type < RECORD_ATTR)
		return read_kernel_record(perf, header, in);
	switch (header.type) {
	case RECORD_ATTR:
		return read_attr(perf, in);
	case RECORD_FEATURE:
		feature = take_u64(&in);
		return perf_feature(perf, feature, in);
	case RECORD_BUILD_ID:
		if (!perf_build_id(perf, header.misc, in))
			return perf_damaged(perf, "a build id has no path");
		break;
	case RECORD_FINISHED_ROUND:
		return end_round(perf);
	case RECORD_AUXTRACE_INFO:
		perf->spe |= take_u32(&in) == AUXTRACE_ARM_SPE;
		perf->unordered |= perf->spe;
		break;
	case RECORD_TIME_CONV:
		memcpy(&perf->time_conv, in.at,
		       min((size_t)(in.end - in.at), sizeof(perf->time_conv)));
		break;
	}
	return 0;
}
