// SPDX-License-Identifier: GPL-2.0
#include "verdict/sharing.h"

#define RECENT_BITS		13
#define STORES_BEFORE_WATCH	4
#define MAX_WATCHED_LINES	8192

/* A line that is sampled more rarely, in stores, may have stayed long with each writer. */
#define MAX_BOUNCE_GAP		1024
#define MIN_STORES		16
/* The leads sum to this share of the stores when 10% go to bytes that another thread owns. */
#define MIN_OWNED		0.8
#define MAX_ONE_WRITER		0.95

/* A direct-mapped cache of the lines that were written last. */
struct recent_store {
	u32 tag;
	u32 thread;
	u16 line;		/* an index into the watched lines, plus one */
	u16 node;
	u16 when;		/* by line_watch.stores */
	u8 stores;
	bool contended:1;
	bool bouncing:1;	/* it has changed nodes, and been written often ever since */
	bool has_watched:1;	/* some watched line falls in this entry */
};

static u32 start_watching(struct line_watch *watch, u64 start, u32 space, bool is_offset)
{
	u32 id = hashmap_get(&watch->index, start, space);
	struct watched_line *line;

	if (id || watch->lines.count == MAX_WATCHED_LINES)
		return id;
	line = vec_add(&watch->lines);
	line->start = start;
	line->is_offset = is_offset;
	return hashmap_intern(&watch->index, start, space);
}

/* A thread that changes nodes takes its lines along once, which is no bouncing. */
static unsigned int follow_nodes(struct recent_store *recent, u16 node, u16 now,
				 unsigned int history)
{
	bool soon = (u16)(now - recent->when) <= MAX_BOUNCE_GAP;
	bool crossed = soon & !!(history & LINE_OTHER_WRITER) & (node != recent->node) &
		       (node != TRACE_NO_NODE) & (recent->node != TRACE_NO_NODE);

	recent->bouncing = crossed | (soon & recent->bouncing);
	recent->node = node;
	recent->when = now;
	return crossed * LINE_OTHER_NODE | recent->bouncing * LINE_BOUNCING;
}

unsigned int line_watch_add(struct line_watch *watch, const struct replay_sample *store)
{
	/* Shared memory has an address in each process; a private line may hold two objects. */
	bool is_offset = store->kind == REPLAY_SHARED || store->kind == REPLAY_FILE;
	u64 start = (is_offset ? store->offset : store->raw.addr) & -(u64)LINE_SIZE;
	u32 space = is_offset ? ~store->object : store->process;
	u64 hash = (start / LINE_SIZE + ((u64)space << 40)) * 0x9e3779b97f4a7c15ULL;
	unsigned int history = LINE_SEEN;
	struct recent_store *recent;
	struct watched_line *line;

	if (unlikely(!watch->recent))
		watch->recent = xcalloc(BIT(RECENT_BITS), sizeof(*watch->recent));
	recent = &watch->recent[hash >> (64 - RECENT_BITS)];
	if (recent->tag != (u32)(hash >> 18) || !recent->stores) {
		*recent = (struct recent_store){
			.tag = hash >> 18,
			.line = recent->has_watched ? hashmap_get(&watch->index, start, space) : 0,
			.has_watched = recent->has_watched,
		};
		history = 0;
	} else if (recent->thread != store->thread) {
		recent->contended = true;
		history |= LINE_OTHER_WRITER;
	}
	history |= follow_nodes(recent, store->raw.cpu_node, watch->stores++, history);
	recent->thread = store->thread;
	if (recent->stores < STORES_BEFORE_WATCH)
		recent->stores++;
	else if (recent->contended && !recent->line)
		recent->line = start_watching(watch, start, space, is_offset);

	if (recent->line) {
		recent->has_watched = true;
		line = &watch->lines.items[recent->line - 1];
		if (line_writers_add(&line->writers, store))
			line->objects[store->raw.addr % LINE_SIZE] = store->object;
	}
	return history;
}

void line_watch_free(struct line_watch *watch)
{
	free(watch->recent);
	hashmap_free(&watch->index);
	vec_free(&watch->lines);
}

bool line_is_falsely_shared(const struct line_writers *writers, bool emulated)
{
	u64 by_thread[LINE_SIZE] = {}, owned = 0, busiest = 0;

	if (writers->stores < MIN_STORES)
		return false;
	for (int byte = 0; byte < LINE_SIZE; byte++) {
		const struct vote *vote = &writers->threads[byte];
		int first = 0;

		while (writers->threads[first].leader != vote->leader)
			first++;
		by_thread[first] += vote->lead;
		busiest = max(busiest, by_thread[first]);
		owned += vote->lead;
	}
	return owned >= MIN_OWNED * writers->stores && busiest <= MAX_ONE_WRITER * owned &&
	       !turns_are_taken(&writers->turns, switches_by_chance(by_thread, LINE_SIZE),
				emulated);
}

bool line_byte_matters(const struct line_writers *writers, unsigned int byte)
{
	return writers->threads[byte].lead > writers->stores / (4 * LINE_SIZE);
}
