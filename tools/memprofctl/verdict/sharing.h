/* SPDX-License-Identifier: GPL-2.0 */
/* Finds cache lines that several threads write at once: from two nodes, or falsely shared. */
#ifndef VERDICT_SHARING_H
#define VERDICT_SHARING_H

#include "replay/replay.h"
#include "util/hashmap.h"
#include "util/vec.h"
#include "verdict/turns.h"
#include "verdict/vote.h"

#define LINE_SIZE 64

/* Who writes each byte of one line, or of all an object's lines laid over one another. */
struct line_writers {
	struct vote threads[LINE_SIZE];
	struct turns turns;
	u64 stores;
};

struct watched_line {
	struct line_writers writers;
	u32 objects[LINE_SIZE];
	u64 start;		/* an address; in a file or shared memory, an offset */
	bool is_offset;
};

/* Lines are watched only once they look contended, so the memory is bounded. Zeroed is empty. */
struct line_watch {
	struct recent_store *recent;
	u16 stores;		/* it wraps */
	struct hashmap index;
	DECLARE_VEC(struct watched_line, lines);
};

enum line_history {
	LINE_SEEN		= BIT(0),
	LINE_OTHER_WRITER	= BIT(1),
	LINE_OTHER_NODE		= BIT(2),	/* that writer's, and not long ago */
	LINE_BOUNCING		= BIT(3),	/* this store or a recent one was such */
};

/* Takes a store, and says who wrote its line last: some of enum line_history. */
unsigned int line_watch_add(struct line_watch *watch, const struct replay_sample *store);
void line_watch_free(struct line_watch *watch);

static inline bool line_writers_add(struct line_writers *writers, const struct replay_sample *store)
{
	writers->stores++;
	turns_add(&writers->turns, store->thread, store->raw.time);
	return vote_for(&writers->threads[store->raw.addr % LINE_SIZE], store->thread);
}

bool line_is_falsely_shared(const struct line_writers *writers, bool emulated);
/* Whether the byte is written often enough to be named. */
bool line_byte_matters(const struct line_writers *writers, unsigned int byte);

#endif
