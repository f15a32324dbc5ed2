// SPDX-License-Identifier: GPL-2.0
#include "trace/rows.h"

enum field_kind { FIELD_END, FIELD_NUMBER, FIELD_NAME, FIELD_LIST, FIELD_MAY_END };

/* The order of the fields is the format. New ones go at the end, after a MAY_END. */
struct field {
	u8 kind;
	u16 offset;
	u16 size;			/* of a number, or of a list's item */
	u16 count_offset;		/* of the u32 that counts a list's items */
	u32 limit;
	const struct field *item;
};

/* The distances have no count of their own in struct trace_machine. */
struct machine_row {
	struct trace_machine machine;
	u32 nr_distances;
};

#define NOWHERE(type)		((struct type *)0)
#define NUMBER(type, member)	{ FIELD_NUMBER, offsetof(struct type, member),		\
				  sizeof((*NOWHERE(type)).member) }
#define NAME(type, member)	{ FIELD_NAME, offsetof(struct type, member) }
#define LIST(type, member, count, limit, item)						\
	{ FIELD_LIST, offsetof(struct type, member), sizeof(*(*NOWHERE(type)).member),\
	  offsetof(struct type, count), limit, item }
/* An older row stops here, which leaves the rest zero. */
#define MAY_END			{ FIELD_MAY_END }
#define FIELDS(...)		((const struct field[]){ __VA_ARGS__, {} })
#define PLAIN(type)		FIELDS({ FIELD_NUMBER, 0, sizeof(type) })

#define EVENT(member)		NUMBER(trace_event, member)
#define EVENT_FIELDS(...)	FIELDS(EVENT(time), EVENT(pid), EVENT(tid), EVENT(cpu),	\
				       ##__VA_ARGS__)
#define MACHINE(member)		NUMBER(trace_machine, member)
#define TOTAL(member)		NUMBER(trace_totals, member)

static const struct field task_fields[] = {
	EVENT(time), EVENT(pid), EVENT(tid), EVENT(cpu),
	EVENT(task.parent_pid), EVENT(task.parent_tid), EVENT(task.start_time),
	NAME(trace_event, task.comm), NAME(trace_event, task.path), {}
};

static const struct field node_fields[] = {
	NUMBER(trace_node, id), NUMBER(trace_node, memory), {}
};

static const struct field segment_fields[] = {
	NUMBER(trace_segment, offset), NUMBER(trace_segment, addr),
	NUMBER(trace_segment, file_size), NUMBER(trace_segment, memory_size),
	NUMBER(trace_segment, flags), {}
};

static const struct field frame_fields[] = {
	NAME(trace_frame, function), NAME(trace_frame, file), NUMBER(trace_frame, line), {}
};

static const struct field *const layouts[NR_ROW_TYPES] = {
	[TRACE_MAP] = EVENT_FIELDS(EVENT(map.start), EVENT(map.size), EVENT(map.offset),
				   EVENT(map.device), EVENT(map.inode), EVENT(map.flags),
				   EVENT(map.module), NAME(trace_event, map.path)),
	[TRACE_UNMAP] = EVENT_FIELDS(EVENT(map.start), EVENT(map.size)),
	[TRACE_REMAP] = EVENT_FIELDS(EVENT(remap.old_start), EVENT(remap.old_size),
				     EVENT(remap.start), EVENT(remap.size)),
	[TRACE_COMM] = task_fields,
	[TRACE_FORK] = task_fields,
	[TRACE_EXEC] = task_fields,
	[TRACE_EXIT] = EVENT_FIELDS(),
	[TRACE_LOST] = EVENT_FIELDS(EVENT(lost.what), EVENT(lost.count)),
	[TRACE_THROTTLE] = EVENT_FIELDS(EVENT(throttle.duration)),
	[TRACE_STACK] = EVENT_FIELDS(EVENT(stack.sp)),
	[TRACE_TOUCH] = EVENT_FIELDS(EVENT(touch.addr), EVENT(touch.ip), EVENT(touch.node),
				     EVENT(touch.page_shift), EVENT(touch.flags)),
	[ROW_MACHINE] = FIELDS(NAME(trace_machine, host), NAME(trace_machine, boot_id),
			       NAME(trace_machine, kernel), NAME(trace_machine, cpu_model),
			       NAME(trace_machine, command), NAME(trace_machine, producer),
			       NAME(trace_machine, engine), NAME(trace_machine, keep),
			       NAME(trace_machine, clock), MACHINE(cpu_family),
			       MACHINE(cpu_model_id), MACHINE(cpu_stepping), MACHINE(flags),
			       MACHINE(capabilities), MACHINE(period), MACHINE(min_latency),
			       MACHINE(min_block), MACHINE(cpu_khz), MACHINE(start_time),
			       MACHINE(start_realtime),
			       LIST(trace_machine, cpu_nodes, nr_cpus, TRACE_MAX_CPUS, PLAIN(u16)),
			       LIST(trace_machine, nodes, nr_nodes, TRACE_MAX_NODES, node_fields),
			       LIST(machine_row, machine.distances, nr_distances,
				    TRACE_MAX_NODES * TRACE_MAX_NODES, PLAIN(u8))),
	[ROW_NOTE] = FIELDS(NAME(trace_note, lack), NAME(trace_note, remedy)),
	[ROW_TOTALS] = FIELDS(TOTAL(taken), TOTAL(kept), TOTAL(filtered), TOTAL(lost),
			      TOTAL(lost_events), TOTAL(lost_heap), TOTAL(lost_touches),
			      TOTAL(throttles), TOTAL(throttled_ns), TOTAL(run_ns), MAY_END,
			      TOTAL(stalls), MAY_END, TOTAL(user_ticks), TOTAL(unresolved)),
	[ROW_MODULE] = FIELDS(NUMBER(trace_module, id), NUMBER(trace_module, kind),
			      NAME(trace_module, path),
			      LIST(trace_module, build_id, build_id_size, TRACE_MAX_BUILD_ID,
				   PLAIN(u8)),
			      LIST(trace_module, segments, nr_segments, TRACE_MAX_SEGMENTS,
				   segment_fields),
			      NUMBER(trace_module, pid), NUMBER(trace_module, time)),
	[ROW_SYMBOL] = FIELDS(NUMBER(trace_symbol, module), NUMBER(trace_symbol, kind),
			      NUMBER(trace_symbol, start), NUMBER(trace_symbol, size),
			      NAME(trace_symbol, name), NAME(trace_symbol, file),
			      NUMBER(trace_symbol, line)),
	[ROW_LINE] = FIELDS(NUMBER(trace_line, module), NUMBER(trace_line, start),
			    NUMBER(trace_line, size),
			    LIST(trace_line, frames, nr_frames, TRACE_MAX_INLINED, frame_fields)),
	[ROW_CHAIN] = FIELDS(LIST(chain_row, ips, depth, TRACE_MAX_CHAIN, PLAIN(u64)),
			     NAME(chain_row, name)),
};

static u64 load_number(const void *place, u16 size)
{
	switch (size) {
	case sizeof(u8):
		return *(const u8 *)place;
	case sizeof(u16):
		return *(const u16 *)place;
	case sizeof(u32):
		return *(const u32 *)place;
	default:
		return *(const u64 *)place;
	}
}

static void put_name(struct bytes *out, const char *name)
{
	size_t length = name ? strnlen(name, TRACE_MAX_NAME - 1) : 0;

	bytes_put_number(out, name ? length + 1 : 0);
	if (length)
		bytes_put(out, name, length);
}

static void put_fields(struct bytes *out, const struct field *field, const void *record)
{
	for (; field->kind; field++) {
		const u8 *place = (const u8 *)record + field->offset, *items;
		const char *name;
		u32 count;

		switch (field->kind) {
		case FIELD_NUMBER:
			bytes_put_number(out, load_number(place, field->size));
			break;
		case FIELD_NAME:
			memcpy(&name, place, sizeof(name));
			put_name(out, name);
			break;
		case FIELD_LIST:
			memcpy(&items, place, sizeof(items));
			memcpy(&count, (const u8 *)record + field->count_offset, sizeof(count));
			count = items ? min(count, field->limit) : 0;
			bytes_put_number(out, count);
			for (u32 i = 0; i < count; i++)
				put_fields(out, field->item, items + i * field->size);
			break;
		}
	}
}

void row_put(struct bytes *out, u32 type, const void *record)
{
	struct machine_row machine;
	size_t start, size;
	u8 *length;

	if (type == ROW_MACHINE) {
		machine.machine = *(const struct trace_machine *)record;
		machine.nr_distances = machine.machine.nr_nodes * machine.machine.nr_nodes;
		record = &machine;
	}
	bytes_put_number(out, type);
	start = out->count;
	put_fields(out, layouts[type], record);

	/* The length goes in front, now that it is known. */
	size = out->count - start;
	length = vec_splice(out, start, 0, (63 - __builtin_clzll(size)) / 7 + 1);
	for (; size >= 0x80; size >>= 7)
		*length++ = size | 0x80;
	*length = size;
}

static void *place_of(void *record, u16 offset)
{
	return (u8 *)record + offset;
}

static void take_number(struct byte_source *in, void *place, u16 size)
{
	u64 value = bytes_take_number(in);

	if (size < sizeof(value) && value >> size * 8)
		in->bad = true;
	else if (size == sizeof(u8))
		*(u8 *)place = value;
	else if (size == sizeof(u16))
		*(u16 *)place = value;
	else if (size == sizeof(u32))
		*(u32 *)place = value;
	else
		*(u64 *)place = value;
}

static const char *take_name(struct byte_source *in, struct strtab *keep)
{
	u64 size = bytes_take_number(in);
	const u8 *name;

	if (size > TRACE_MAX_NAME)
		in->bad = true;
	name = size && !in->bad ? bytes_take(in, size - 1) : NULL;
	return name ? strtab_get(keep, strtab_add_bytes(keep, name, size - 1)) : NULL;
}

static void take_fields(struct byte_source *in, const struct field *field, void *record,
			struct strtab *keep);

static void take_list(struct byte_source *in, const struct field *field, void *record,
		      struct strtab *keep)
{
	u64 count = bytes_take_number(in);
	const void *kept;
	u8 *items;

	if (count > field->limit)
		in->bad = true;
	if (in->bad || !count)
		return;
	items = xcalloc(count, field->size);
	for (u32 i = 0; i < count && !in->bad; i++)
		take_fields(in, field->item, items + i * field->size, keep);
	kept = strtab_get(keep, strtab_add_bytes(keep, items, count * field->size));
	free(items);
	memcpy(place_of(record, field->offset), &kept, sizeof(kept));
	*(u32 *)place_of(record, field->count_offset) = count;
}

static void take_fields(struct byte_source *in, const struct field *field, void *record,
			struct strtab *keep)
{
	for (; field->kind; field++) {
		if (field->kind == FIELD_NUMBER)
			take_number(in, place_of(record, field->offset), field->size);
		else if (field->kind == FIELD_NAME)
			*(const char **)place_of(record, field->offset) = take_name(in, keep);
		else if (field->kind == FIELD_LIST)
			take_list(in, field, record, keep);
		else if (in->at == in->end)
			return;
	}
}

static void take_machine(struct byte_source *in, struct trace_machine *machine,
			 struct strtab *keep)
{
	struct machine_row row = {};

	take_fields(in, layouts[ROW_MACHINE], &row, keep);
	*machine = row.machine;
	if (row.nr_distances && row.nr_distances != machine->nr_nodes * machine->nr_nodes)
		in->bad = true;
	for (u32 i = 0; i < machine->nr_nodes; i++)
		in->bad |= machine->nodes[i].id >= TRACE_MAX_NODES;
	for (u32 i = 0; i < machine->nr_cpus; i++)
		in->bad |= machine->cpu_nodes[i] >= TRACE_MAX_NODES &&
			   machine->cpu_nodes[i] != TRACE_NO_NODE;
}

int row_take(struct byte_source *in, struct row *row, struct strtab *keep)
{
	while (in->at < in->end) {
		u64 type = bytes_take_number(in), size = bytes_take_number(in);
		struct byte_source body = { bytes_take(in, size), in->at };

		if (in->bad)
			return -1;
		if (type >= NR_ROW_TYPES || !layouts[type])
			continue;
		*row = (struct row){ .type = type, .machine = {} };
		if (type == ROW_MACHINE)
			take_machine(&body, &row->machine, keep);
		else
			take_fields(&body, layouts[type], &row->event, keep);
		return body.bad ? -1 : 1;
	}
	return 0;
}
