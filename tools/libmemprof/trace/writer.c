// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "trace/encoder.h"
#include "trace/rows.h"
#include "trace/sink.h"
#include "trace/writer.h"

#define ROWS_CHUNK_SIZE		(256 << 10)
/* The tables below are only short cuts, so each is forgotten when it reaches its limit. */
#define MAX_CHAIN_WORDS		(1024 * 1024)
#define MAX_LIVE_BLOCKS		(3 << 18)
#define MAX_STACKS		(64 * 1024)
/* A thread that keeps changing stacks runs coroutines, whose stacks are not its own. */
#define MAX_STACKS_A_THREAD	8

struct row_stream {
	struct bytes rows;
	u32 count;
	u64 first_time, last_time;
};

struct known_stack {
	u64 sp;
	u32 changes;
};

struct trace_writer {
	char *name;
	struct sink sink;
	struct trace_writer_stats stats;
	struct row_stream streams[CHUNK_HEAP];	/* by chunk type */
	struct encoder *samples, *heap;
	struct bytes payload;
	DECLARE_VEC(u16, cpu_nodes);

	struct trace_totals counted, stated, written;

	struct strtab chains;		/* those from number chains_before + 1 on */
	u32 chains_before;
	size_t chain_words;

	struct hashmap live_blocks;	/* address and pid -> serial - live_base */
	u64 live_base;
	u64 heap_base;			/* allocations before the chunk that is being filled */

	struct hashmap stack_ids;	/* tid and pid -> index + 1 */
	DECLARE_VEC(struct known_stack, stacks);
};

static void flush_rows(struct trace_writer *writer, enum chunk_type type)
{
	struct row_stream *stream = &writer->streams[type];
	struct chunk_header header = {
		.type = type,
		.count = stream->count,
		.first_time = stream->first_time,
		.last_time = stream->last_time,
	};

	if (stream->count)
		sink_put_rows(&writer->sink, header, &stream->rows);
	stream->count = 0;
	stream->rows.count = 0;
}

static void flush_columns(struct trace_writer *writer, enum chunk_type type,
			  struct encoder *encoder, u64 base)
{
	struct chunk_header header = {
		.type = type,
		.count = encoder->count,
		.first_time = encoder->first_time,
		.last_time = encoder->last_time,
		.base = base,
	};

	if (!encoder->count)
		return;
	writer->payload.count = 0;
	encoder_finish(encoder, &writer->payload);
	sink_put(&writer->sink, header, writer->payload.items, writer->payload.count);
}

static void flush_totals(struct trace_writer *writer)
{
	const struct trace_totals *counted = &writer->counted;
	struct trace_totals totals = writer->stated;

	totals.kept = max(totals.kept, writer->stats.samples);
	totals.lost = max(totals.lost, counted->lost);
	totals.taken = max(totals.taken, totals.kept + totals.filtered + totals.lost);
	totals.lost_events = max(totals.lost_events, counted->lost_events);
	totals.lost_heap = max(totals.lost_heap, counted->lost_heap);
	totals.lost_touches = max(totals.lost_touches, counted->lost_touches);
	totals.throttles = max(totals.throttles, counted->throttles);
	totals.throttled_ns = max(totals.throttled_ns, counted->throttled_ns);
	if (!memcmp(&totals, &writer->written, sizeof(totals)))
		return;
	writer->written = totals;
	writer->payload.count = 0;
	row_put(&writer->payload, ROW_TOTALS, &totals);
	sink_put_rows(&writer->sink, (struct chunk_header){ .type = CHUNK_TOTALS, .count = 1 },
		      &writer->payload);
}

/* What a chunk needs goes out before it, so that a file makes sense wherever it is cut. */
static void flush_up_to(struct trace_writer *writer, enum chunk_type last)
{
	for (enum chunk_type type = CHUNK_MACHINE; type <= last && type < CHUNK_HEAP; type++)
		flush_rows(writer, type);
	if (last >= CHUNK_HEAP) {
		flush_columns(writer, CHUNK_HEAP, writer->heap, writer->heap_base);
		writer->heap_base = writer->stats.allocations;
	}
	if (last >= CHUNK_SAMPLES) {
		flush_columns(writer, CHUNK_SAMPLES, writer->samples, 0);
		flush_totals(writer);
	}
	writer->stats.bytes = writer->sink.offset;
}

static void add_row(struct trace_writer *writer, enum chunk_type chunk, u32 type,
		    const void *record)
{
	struct row_stream *stream = &writer->streams[chunk];

	row_put(&stream->rows, type, record);
	stream->count++;
	if (stream->rows.count >= ROWS_CHUNK_SIZE)
		flush_up_to(writer, chunk);
}

static inline u64 in_order(struct trace_writer *writer, u64 time, u64 last_time)
{
	if (likely(time >= last_time))
		return time;
	writer->stats.late++;
	return last_time;
}

static void add_event(struct trace_writer *writer, enum chunk_type chunk, struct trace_event event)
{
	struct row_stream *stream = &writer->streams[chunk];
	u64 time = in_order(writer, event.time, stream->last_time);

	if (!stream->count)
		stream->first_time = time;
	event.time = time - stream->first_time;
	stream->last_time = time;
	if (event.cpu >= TRACE_MAX_CPUS)
		event.cpu = TRACE_NO_ID;
	if (event.type == TRACE_TOUCH && event.touch.node >= TRACE_MAX_NODES)
		event.touch.node = TRACE_NO_NODE;
	add_row(writer, chunk, event.type, &event);
}

static u32 chain_id(struct trace_writer *writer, const struct trace_chain *chain, const char *name)
{
	u32 depth = min_t(u32, chain->depth, TRACE_MAX_CHAIN);
	struct chain_row row = { depth, chain->ips, name };
	size_t size = row.depth * sizeof(u64), known;
	const void *key = row.ips;
	u32 id;

	if (writer->chain_words > MAX_CHAIN_WORDS) {
		writer->chains_before += writer->chains.entries.count;
		writer->chain_words = 0;
		strtab_free(&writer->chains);
	}
	if (name) {
		/* The odd size keeps this key apart from that of any chain with no name. */
		writer->payload.count = 0;
		row_put(&writer->payload, ROW_CHAIN, &row);
		vec_push(&writer->payload, 0);
		key = writer->payload.items;
		size = (writer->payload.count - 1) | 1;
	}
	known = writer->chains.entries.count;
	id = strtab_add_bytes(&writer->chains, key, size);
	if (id > known) {
		/* The table spends about 8 words on an entry. */
		writer->chain_words += size / sizeof(u64) + 8;
		add_row(writer, CHUNK_CHAINS, ROW_CHAIN, &row);
	}
	return writer->chains_before + id;
}

/*
 * Stacks are events, and are not left for replay to learn from the samples, because a window must
 * resolve the same without the samples that come before it.
 */
static __attribute__((noinline)) void note_stack(struct trace_writer *writer,
						 const struct trace_sample *sample, u64 time)
{
	struct trace_event event = { time, TRACE_STACK, sample->pid, sample->tid, sample->cpu };
	struct known_stack *stack;

	if (writer->stacks.count == MAX_STACKS) {
		hashmap_clear(&writer->stack_ids);
		writer->stacks.count = 0;
	}
	stack = vec_at(&writer->stacks,
		       hashmap_intern(&writer->stack_ids, sample->tid, sample->pid) - 1);
	if (!stack_leaps(stack->sp, sample->sp) || stack->changes == MAX_STACKS_A_THREAD)
		return;
	stack->sp = sample->sp;
	stack->changes++;
	event.stack.sp = sample->sp;
	add_event(writer, CHUNK_STACKS, event);
}

static void forget_stack(struct trace_writer *writer, const struct trace_event *event)
{
	u32 id = hashmap_get(&writer->stack_ids, event->tid, event->pid);

	if (id)
		writer->stacks.items[id - 1] = (struct known_stack){};
}

void trace_write_sample(struct trace_writer *writer, const struct trace_sample *sample)
{
	u64 time = in_order(writer, sample->time, writer->samples->last_time);
	u32 chain = sample->chain.depth ? chain_id(writer, &sample->chain, NULL) : 0;
	u16 node = sample->cpu_node;

	if (node == TRACE_NO_NODE && sample->cpu < writer->cpu_nodes.count)
		node = writer->cpu_nodes.items[sample->cpu];
	if (unlikely(encode_sample(writer->samples, sample, time, node, chain)))
		note_stack(writer, sample, time);
	writer->stats.samples++;
	if (unlikely(writer->samples->count == CHUNK_MAX_COUNT))
		flush_up_to(writer, CHUNK_SAMPLES);
}

static void add_heap_action(struct trace_writer *writer, const struct trace_event *event, u64 time,
			    u64 action, u32 chain)
{
	encode_heap_event(writer->heap, event, time, action, chain);
	writer->stats.allocations += action == ACTION_ALLOC;
	if (writer->heap->count == CHUNK_MAX_COUNT)
		flush_up_to(writer, CHUNK_HEAP);
}

/* Each free names the allocation that it ends, so that a reader can skip both. */
static void add_heap_event(struct trace_writer *writer, const struct trace_event *event)
{
	u64 time = in_order(writer, event->time, writer->heap->last_time);
	u64 key = event->heap.addr ^ (u64)event->heap.pool << 63;
	u64 next = writer->stats.allocations + 1 - writer->live_base;
	const char *name = event->heap.pool ? event->heap.name : NULL;
	u32 live = hashmap_get(&writer->live_blocks, key, event->pid);

	/* An address that is allocated twice was freed in between, although nobody saw it. */
	if (live || event->type == TRACE_FREE)
		add_heap_action(writer, event, time, ACTION_FREE + (live ? next - live : 0), 0);
	if (event->type == TRACE_FREE) {
		hashmap_remove(&writer->live_blocks, key, event->pid);
		return;
	}
	if (writer->live_blocks.count == MAX_LIVE_BLOCKS || next == U32_MAX) {
		hashmap_clear(&writer->live_blocks);
		writer->live_base = writer->stats.allocations;
		next = 1;
	}
	hashmap_set(&writer->live_blocks, key, event->pid, next);
	add_heap_action(writer, event, time, ACTION_ALLOC,
			event->heap.chain.depth || name ?
			chain_id(writer, &event->heap.chain, name) : 0);
}

static void count_loss(struct trace_totals *totals, enum trace_loss what, u64 count)
{
	if (what == TRACE_LOST_SAMPLES)
		totals->lost += count;
	else if (what == TRACE_LOST_EVENTS)
		totals->lost_events += count;
	else if (what == TRACE_LOST_HEAP)
		totals->lost_heap += count;
	else if (what == TRACE_LOST_TOUCHES)
		totals->lost_touches += count;
}

void trace_write_event(struct trace_writer *writer, const struct trace_event *event)
{
	switch (event->type) {
	case TRACE_ALLOC:
	case TRACE_FREE:
		add_heap_event(writer, event);
		return;
	case TRACE_TOUCH:
		add_event(writer, CHUNK_TOUCHES, *event);
		return;
	case TRACE_LOST:
		count_loss(&writer->counted, event->lost.what, event->lost.count);
		break;
	case TRACE_THROTTLE:
		writer->counted.throttles++;
		writer->counted.throttled_ns += event->throttle.duration;
		break;
	case TRACE_FORK:
	case TRACE_EXEC:
		forget_stack(writer, event);
		break;
	}
	if (event->type && event->type < TRACE_NR_EVENT_TYPES)
		add_event(writer, CHUNK_TASKS, *event);
}

void trace_write_module(struct trace_writer *writer, const struct trace_module *module)
{
	add_row(writer, CHUNK_SYMBOLS, ROW_MODULE, module);
}

void trace_write_symbol(struct trace_writer *writer, const struct trace_symbol *symbol)
{
	add_row(writer, CHUNK_SYMBOLS, ROW_SYMBOL, symbol);
}

void trace_write_line(struct trace_writer *writer, const struct trace_line *line)
{
	add_row(writer, CHUNK_SYMBOLS, ROW_LINE, line);
}

void trace_write_note(struct trace_writer *writer, const char *lack, const char *remedy)
{
	add_row(writer, CHUNK_NOTES, ROW_NOTE, &(struct trace_note){ lack, remedy });
}

void trace_write_totals(struct trace_writer *writer, const struct trace_totals *totals)
{
	writer->stated = *totals;
}

static int outcome(const struct trace_writer *writer, struct error *error)
{
	if (!writer->sink.failure)
		return 0;
	errno = writer->sink.failure;
	return error_errno(error, "cannot write %s", writer->name);
}

int trace_writer_flush(struct trace_writer *writer, struct error *error)
{
	flush_up_to(writer, CHUNK_SAMPLES);
	return outcome(writer, error);
}

const struct trace_writer_stats *trace_writer_stats(const struct trace_writer *writer)
{
	return &writer->stats;
}

static bool topology_fits(const struct trace_machine *machine)
{
	bool fits = machine->nr_cpus <= TRACE_MAX_CPUS && machine->nr_nodes <= TRACE_MAX_NODES;

	for (u32 i = 0; machine->nodes && i < machine->nr_nodes; i++)
		fits &= machine->nodes[i].id < TRACE_MAX_NODES;
	for (u32 i = 0; machine->cpu_nodes && i < machine->nr_cpus; i++)
		fits &= machine->cpu_nodes[i] < TRACE_MAX_NODES ||
			machine->cpu_nodes[i] == TRACE_NO_NODE;
	return fits;
}

struct trace_writer *trace_writer_open(int fd, const char *name,
				       const struct trace_machine *machine, struct error *error)
{
	struct trace_writer *writer;

	if (!topology_fits(machine)) {
		error_set(error, "cannot write %s: a trace holds at most %u CPUs and %u nodes",
			  name, TRACE_MAX_CPUS, TRACE_MAX_NODES);
		return NULL;
	}
	writer = xcalloc(1, sizeof(*writer));
	writer->name = xstrdup(name);
	writer->samples = xcalloc(1, sizeof(*writer->samples));
	writer->heap = xcalloc(1, sizeof(*writer->heap));
	for (u32 cpu = 0; machine->cpu_nodes && cpu < machine->nr_cpus; cpu++)
		vec_push(&writer->cpu_nodes, machine->cpu_nodes[cpu]);
	sink_open(&writer->sink, fd);
	add_row(writer, CHUNK_MACHINE, ROW_MACHINE, machine);
	if (trace_writer_flush(writer, error)) {
		trace_writer_close(writer, NULL, error);
		return NULL;
	}
	return writer;
}

void trace_writer_divert(struct trace_writer *writer,
			 int (*write)(void *context, int fd, const void *bytes, size_t size),
			 void *context)
{
	writer->sink.write = write;
	writer->sink.context = context;
}

int trace_writer_close(struct trace_writer *writer, struct trace_writer_stats *stats,
		       struct error *error)
{
	int result;

	flush_up_to(writer, CHUNK_SAMPLES);
	sink_close(&writer->sink);
	writer->stats.bytes = writer->sink.offset;
	if (stats)
		*stats = writer->stats;
	result = outcome(writer, error);

	for (size_t i = 0; i < ARRAY_SIZE(writer->streams); i++)
		vec_free(&writer->streams[i].rows);
	encoder_free(writer->samples);
	encoder_free(writer->heap);
	vec_free(&writer->payload);
	vec_free(&writer->cpu_nodes);
	strtab_free(&writer->chains);
	hashmap_free(&writer->live_blocks);
	hashmap_free(&writer->stack_ids);
	vec_free(&writer->stacks);
	free(writer->name);
	free(writer);
	return result;
}
