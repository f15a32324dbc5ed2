// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "heap/drain.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/timens.h"

/* A block that stays idle has its thread looked for after 1, 2, 4... rounds, up to this many. */
#define MAX_IDLE_ROUNDS	64
#define MAX_TASK_ID	(4 * 1024 * 1024)
#define ADDRESS_LIMIT	BIT_ULL(57)
/* More than a year of losses, and little enough to be added to. */
#define MAX_LOST	BIT_ULL(52)

/* What the recorder knows of one block. */
struct cursor {
	struct arena_event next;
	uint32_t pid, tid;
	uint32_t idle_rounds;
	uint16_t taken, used;
};

struct queue_entry {
	uint64_t time;
	uint32_t block;
};

struct heap_drain {
	struct arena *arena;
	int64_t clock_offset;
	uint64_t damaged;
	uint64_t dropped;	/* the most that the trackers have owned to */
	uint64_t earliest;	/* no event may be delivered with an earlier time */
	uint64_t latest;	/* no honest event of this round has a later one */
	bool in_round;
	uint32_t nr_queued;
	struct queue_entry queue[ARENA_BLOCKS];	/* a binary heap of this round's blocks */
	struct cursor cursors[ARENA_BLOCKS];
	struct heap_site *sites[ARENA_SITES];
};

static uint64_t now(const struct heap_drain *drain)
{
	return clock_ns(CLOCK_MONOTONIC_RAW) - drain->clock_offset;
}

struct heap_drain *heap_drain_new(struct arena *arena)
{
	struct heap_drain *drain = xcalloc(1, sizeof(*drain));

	drain->arena = arena;
	drain->clock_offset = timens_offset();
	drain->earliest = now(drain);
	return drain;
}

void heap_drain_free(struct heap_drain *drain)
{
	for (size_t id = 0; id < ARENA_SITES; id++)
		free(drain->sites[id]);
	free(drain);
}

uint64_t heap_drain_lost(struct heap_drain *drain)
{
	uint64_t claimed = load_relaxed(&drain->arena->lost);

	if (claimed > drain->dropped && claimed <= MAX_LOST)
		drain->dropped = claimed;
	return drain->damaged + drain->dropped;
}

static struct heap_site *copy_site(const struct arena_site *shared)
{
	uint32_t nr_frames = min_t(uint32_t, load_relaxed(&shared->nr_frames), HEAP_MAX_FRAMES);
	struct heap_site *site = xcalloc(1, sizeof(*site) + nr_frames * sizeof(*site->frames));

	site->nr_frames = nr_frames;
	memcpy(site->frames, shared->frames, nr_frames * sizeof(*site->frames));
	memcpy(site->name, shared->name, HEAP_MAX_NAME);
	return site;
}

static struct heap_site *find_site(struct heap_drain *drain, uint32_t id)
{
	if (!drain->sites[id])
		drain->sites[id] = copy_site(&drain->arena->sites[id]);
	return drain->sites[id];
}

static void give_back(struct heap_drain *drain, uint32_t index)
{
	struct arena *arena = drain->arena;

	drain->cursors[index] = (struct cursor){};
	store_relaxed(&arena->blocks[index].tid, 0);
	store_relaxed(&arena->blocks[index].used, 0);
	__atomic_fetch_and(&arena->claimed[index / 64], ~(1ULL << index % 64),
			   __ATOMIC_RELEASE); /* A */
}

static bool is_task_id(uint32_t id)
{
	return id && id <= MAX_TASK_ID;
}

static bool is_sound(const struct heap_drain *drain, const struct cursor *cursor)
{
	const struct arena_event *event = &cursor->next;

	return event->type >= HEAP_ALLOC && event->type <= HEAP_POOL_FREE &&
	       event->time <= drain->latest && event->site < ARENA_SITES &&
	       event->addr && range_end(event->addr, event->size) <= ADDRESS_LIMIT &&
	       is_task_id(cursor->pid) && is_task_id(cursor->tid);
}

/* Loads the block's next event, if it has one for this round. */
static bool load_next(struct heap_drain *drain, uint32_t index, uint64_t until)
{
	struct cursor *cursor = &drain->cursors[index];

	for (; cursor->taken < cursor->used; cursor->taken++) {
		cursor->next = drain->arena->blocks[index].events[cursor->taken];
		/* The checks must see the copy, never the original again. */
		__asm__ volatile("" : : : "memory");
		if (is_sound(drain, cursor))
			return cursor->next.time <= until;
		drain->damaged++;
	}
	if (cursor->taken == BLOCK_EVENTS)
		give_back(drain, index);
	return false;
}

/* Threads do not announce their end: a killed one could not. */
static bool abandoned(struct cursor *cursor)
{
	uint32_t rounds = ++cursor->idle_rounds;

	if ((rounds & (rounds - 1) && rounds % MAX_IDLE_ROUNDS) || !cursor->tid)
		return false;
	return tgkill(cursor->pid, cursor->tid, 0) && (errno == ESRCH || errno == EINVAL);
}

static void refresh(struct heap_drain *drain, uint32_t index)
{
	const struct arena_block *block = &drain->arena->blocks[index];
	struct cursor *cursor = &drain->cursors[index];
	/* In this order, or a thread's last events could come between the two looks. */
	bool gone = load_relaxed(&block->used) <= cursor->taken && abandoned(cursor);
	uint32_t used = min_t(uint32_t, load_acquire(&block->used), BLOCK_EVENTS); /* B */

	if (used > cursor->used) {
		cursor->used = used;
		cursor->idle_rounds = 0;
	} else if (gone && cursor->taken == cursor->used) {
		give_back(drain, index);
		return;
	}
	cursor->tid = load_acquire(&block->tid);
	cursor->pid = load_relaxed(&block->pid);
}

static void sift_down(struct heap_drain *drain, uint32_t at)
{
	struct queue_entry *queue = drain->queue, moving = queue[at];

	for (uint32_t child; (child = 2 * at + 1) < drain->nr_queued; at = child) {
		if (child + 1 < drain->nr_queued && queue[child + 1].time < queue[child].time)
			child++;
		if (moving.time <= queue[child].time)
			break;
		queue[at] = queue[child];
	}
	queue[at] = moving;
}

static void begin_round(struct heap_drain *drain, uint64_t until)
{
	uint64_t claimed[ARENA_WORDS];

	for (uint32_t word = 0; word < ARENA_WORDS; word++) {
		claimed[word] = load_acquire(&drain->arena->claimed[word]);
		for (uint64_t bits = claimed[word]; bits; bits &= bits - 1)
			refresh(drain, word * 64 + __builtin_ctzll(bits));
	}
	drain->latest = now(drain) + NSEC_PER_SEC;
	for (uint32_t word = 0; word < ARENA_WORDS; word++) {
		for (uint64_t bits = claimed[word]; bits; bits &= bits - 1) {
			uint32_t index = word * 64 + __builtin_ctzll(bits);

			if (load_next(drain, index, until))
				drain->queue[drain->nr_queued++] = (struct queue_entry){
					drain->cursors[index].next.time, index
				};
		}
	}
	for (uint32_t at = drain->nr_queued / 2; at--;)
		sift_down(drain, at);
	drain->in_round = true;
}

static void deliver(struct heap_drain *drain, struct cursor *cursor, struct heap_event *event)
{
	const struct arena_event *next = &cursor->next;
	bool allocates = next->type == HEAP_ALLOC || next->type == HEAP_POOL_ALLOC;

	drain->earliest = max(drain->earliest, next->time);
	*event = (struct heap_event){
		.time = drain->earliest,
		.addr = next->addr,
		.size = allocates ? next->size : 0,
		.site = allocates ? find_site(drain, next->site) : NULL,
		.pid = cursor->pid,
		.tid = cursor->tid,
		.cpu = next->cpu == EVENT_NO_CPU ? -1 : next->cpu,
		.type = next->type,
	};
	cursor->taken++;
}

bool heap_drain_next(struct heap_drain *drain, uint64_t until, struct heap_event *event)
{
	struct queue_entry *first = drain->queue;

	if (!drain->in_round)
		begin_round(drain, until);
	if (!drain->nr_queued) {
		drain->in_round = false;
		drain->earliest = max(drain->earliest, min(until, drain->latest) + 1);
		return false;
	}
	deliver(drain, &drain->cursors[first->block], event);
	if (load_next(drain, first->block, until))
		first->time = drain->cursors[first->block].next.time;
	else
		*first = drain->queue[--drain->nr_queued];
	sift_down(drain, 0);
	return true;
}
