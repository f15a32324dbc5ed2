// SPDX-License-Identifier: GPL-2.0
/*
 * To skip what is dead before a window, a first pass reads nothing but COLUMN_ACTION, in which each
 * free names its allocation, and marks such pairs in a bitmap. The second pass then leaves out the
 * marked events, and whole chunks that have no others.
 *
 * A block that was alive at a fork lives on in the child, so a pair is marked only if its
 * allocation is newer than the latest fork: at or over the floor of the free's chunk.
 */
#include "trace/decoder.h"
#include "trace/read_heap.h"

#define HEAP_COLUMNS (COMMON_COLUMNS | ADDR_COLUMNS | BIT(COLUMN_ACTION) | BIT(COLUMN_SIZE) | \
		      BIT(COLUMN_POOL) | BIT(COLUMN_CHAIN))

struct early_chunk {
	u64 floor;		/* a serial */
	u32 allocations;
	bool has_needed_free;
};

struct heap_cursor {
	const struct trace_reader *reader;
	DECLARE_VEC(u64, dead);			/* a bit for each serial */
	struct chunk_list chunks;	/* those to read, */
	DECLARE_VEC(u64, floors);		/* and the floor of each */
	struct decoder decoder;
	u64 serial;			/* of the latest allocation */
	struct trace_event events[DECODER_BATCH];
};

/* The serial that a free ends, or 0. */
static inline u64 freed_serial(u64 action, u64 latest)
{
	u64 age = action - ACTION_FREE - 1;

	return age < latest ? latest - age : 0;
}

static inline bool is_dead(const struct heap_cursor *cursor, u64 serial)
{
	return serial / 64 < cursor->dead.count &&
	       cursor->dead.items[serial / 64] >> serial % 64 & 1;
}

static int find_floors(struct trace_reader *reader, const struct chunk *chunks, size_t count,
		       struct early_chunk *early, struct error *error)
{
	struct trace_events *events = trace_events_open(reader, TRACE_STREAM_TASKS, 0, error);
	size_t oldest = 0;	/* the first chunk that is all later than the latest fork */
	const struct trace_event *event;
	int result = trace_events_next(events, &event, error);

	for (size_t i = 0; i < count; i++) {
		for (; result > 0 && event->time <= chunks[i].header.last_time;
		     result = trace_events_next(events, &event, error)) {
			if (event->type != TRACE_FORK || event->pid != event->tid)
				continue;
			/* At equal times, a fork comes before a heap event. */
			while (oldest <= i && chunks[oldest].header.first_time < event->time)
				oldest++;
		}
		early[i].floor = oldest <= i ? chunks[oldest].header.base + 1 : U64_MAX;
	}
	trace_events_close(events);
	return min(result, 0);
}

static void mark_chunk(struct heap_cursor *cursor, const struct unpacked_chunk *chunk,
		       struct early_chunk *early)
{
	const struct chunk_header *header = &chunk->chunk->header;
	u64 actions[DECODER_BATCH], latest = header->base, floor = early->floor, *dead;
	bool needed = false;

	vec_at(&cursor->dead, (latest + header->count) / 64);
	dead = cursor->dead.items;
	for (u32 first = 0; first < header->count; first += DECODER_BATCH) {
		u32 count = min(header->count - first, (u32)DECODER_BATCH);

		planes_join(&chunk->columns[COLUMN_ACTION], first, count, actions);
		/* Allocations and frees come in no order that a branch could predict. */
		for (u32 i = 0; i < count; i++) {
			u64 serial = freed_serial(actions[i], latest);
			bool paired = serial >= floor;

			dead[serial / 64] |= (u64)paired << serial % 64;
			needed |= !paired & (actions[i] != ACTION_ALLOC);
			latest += actions[i] == ACTION_ALLOC;
		}
	}
	early->allocations = latest - header->base;
	early->has_needed_free = needed;
}

static int mark_pairs(struct heap_cursor *cursor, const struct chunk *chunks, size_t count,
		      struct early_chunk *early, struct error *error)
{
	const struct source *source = &cursor->reader->source;
	struct feed *feed = feed_open(source, chunks, count, BIT(COLUMN_ACTION));
	const struct unpacked_chunk *chunk;
	u64 allocations = 0;
	int result;

	while ((result = feed_next(feed, &chunk, error)) > 0) {
		if (chunk->chunk->header.base != allocations) {
			result = source_malformed(source, chunk->chunk, error);
			break;
		}
		mark_chunk(cursor, chunk, early);
		allocations += early++->allocations;
	}
	feed_close(feed);
	return result;
}

static bool is_needed(const struct heap_cursor *cursor, const struct chunk *chunk,
		      const struct early_chunk *early)
{
	bool needed = early->has_needed_free;

	for (u32 i = 1; !needed && i <= early->allocations; i++)
		needed = !is_dead(cursor, chunk->header.base + i);
	return needed;
}

struct heap_cursor *heap_cursor_open(struct trace_reader *reader, u64 from, struct error *error)
{
	const struct chunk_list *all = &reader->source.chunks[CHUNK_HEAP];
	struct heap_cursor *cursor;
	struct early_chunk *early;
	size_t nr_early = 0;

	if (all->count && reader_load_chains(reader, error))
		return NULL;
	while (nr_early < all->count && all->items[nr_early].header.last_time < from)
		nr_early++;
	cursor = xcalloc(1, sizeof(*cursor));
	cursor->reader = reader;
	early = xcalloc(nr_early, sizeof(*early));
	if (nr_early && (find_floors(reader, all->items, nr_early, early, error) ||
			 mark_pairs(cursor, all->items, nr_early, early, error))) {
		free(early);
		heap_cursor_close(cursor);
		return NULL;
	}
	for (size_t i = 0; i < all->count; i++) {
		if (i < nr_early && !is_needed(cursor, &all->items[i], &early[i]))
			continue;
		vec_push(&cursor->chunks, all->items[i]);
		vec_push(&cursor->floors, i < nr_early ? early[i].floor : U64_MAX);
	}
	free(early);
	cursor->decoder.source = &reader->source;
	cursor->decoder.feed = feed_open(&reader->source, cursor->chunks.items,
					 cursor->chunks.count, HEAP_COLUMNS);
	return cursor;
}

/* Lists the records of the batch that are not left out, and finds their serials. */
static u32 choose(struct heap_cursor *cursor, const u64 *actions, u64 *serials, u16 *chosen)
{
	const struct decoder *decoder = &cursor->decoder;
	u64 floor = cursor->floors.items[decoder->chunk->chunk - cursor->chunks.items];
	u64 latest = decoder->first ? cursor->serial : decoder->chunk->chunk->header.base;
	u32 count = 0;

	for (u32 i = 0; i < decoder->count; i++) {
		bool allocates = actions[i] == ACTION_ALLOC;

		serials[i] = freed_serial(actions[i], latest) | (latest + 1) * allocates;
		latest += allocates;
		chosen[count] = i;
		count += !((allocates & is_dead(cursor, latest)) |
			   (!allocates & (serials[i] >= floor)));
	}
	cursor->serial = latest;
	return count;
}

static u32 decode_batch(struct heap_cursor *cursor)
{
	u64 actions[DECODER_BATCH], serials[DECODER_BATCH], addresses[DECODER_BATCH];
	u64 sizes[DECODER_BATCH], pools[DECODER_BATCH], chains[DECODER_BATCH];
	struct decoder *decoder = &cursor->decoder;
	u16 chosen[DECODER_BATCH];
	u32 count;

	decode_plain(decoder, COLUMN_ACTION, actions);
	count = choose(cursor, actions, serials, chosen);
	if (!count)
		return 0;
	decode_addresses(decoder, addresses);
	decode_plain(decoder, COLUMN_SIZE, sizes);
	decode_plain(decoder, COLUMN_POOL, pools);
	decode_plain(decoder, COLUMN_CHAIN, chains);
	for (u32 n = 0; n < count; n++) {
		struct trace_event *event = &cursor->events[n];
		const struct chain_row *chain;
		u32 i = chosen[n];
		u64 task = decoder->dictionaries[COLUMN_THREADS].items[decoder->threads[i]];

		if (chains[i] >= cursor->reader->chains.count) {
			decoder->bad = true;
			break;
		}
		chain = &cursor->reader->chains.items[chains[i]];
		event->time = decoder->times[i];
		event->type = actions[i] == ACTION_ALLOC ? TRACE_ALLOC : TRACE_FREE;
		event->pid = task >> 32;
		event->tid = task;
		event->cpu = decoder->cpus[i];
		event->heap.addr = addresses[i];
		event->heap.size = sizes[i];
		event->heap.chain = (struct trace_chain){ chain->ips, chain->depth, chains[i] };
		event->heap.name = chain->name;
		event->heap.pool = pools[i];
		event->heap.serial = serials[i];
	}
	return count;
}

int heap_cursor_next(struct heap_cursor *cursor, const struct trace_event **events,
		     struct error *error)
{
	int count;

	*events = cursor->events;
	do {
		count = decoder_next(&cursor->decoder, DECODER_BATCH, error);
		if (count <= 0)
			return count;
		count = decode_batch(cursor);
	} while (!count);
	return decoder_check(&cursor->decoder, error) ?: count;
}

void heap_cursor_close(struct heap_cursor *cursor)
{
	if (!cursor)
		return;
	decoder_free(&cursor->decoder);
	vec_free(&cursor->dead);
	vec_free(&cursor->chunks);
	vec_free(&cursor->floors);
	free(cursor);
}
