// SPDX-License-Identifier: GPL-2.0
#include <sched.h>

#include "tracker/attach.h"
#include "tracker/log.h"
#include "util/clock.h"

static __thread struct {
	struct arena_block *block;
	struct arena_reply ids;
	uint64_t last_stamp;
	uint32_t used;		/* the block's own count could be overwritten */
	uint32_t generation;	/* of the process in which the ids were found */
	bool busy;		/* tells a signal handler that it interrupted log_event() */
} self;

/* Later than every stamp that this thread has had, so that sorting keeps its events in order. */
static uint64_t stamp(void)
{
	uint64_t time = clock_ns(CLOCK_MONOTONIC_RAW) - clock_offset;

	self.last_stamp = time > self.last_stamp ? time : self.last_stamp + 1;
	return self.last_stamp;
}

/* The lowest free block, so that a recorder that keeps up leaves most pages untouched. */
static struct arena_block *claim_block(void)
{
	for (unsigned int word = 0; word < ARENA_WORDS; word++) {
		uint64_t bits = load_relaxed(&arena->claimed[word]);

		while (~bits) {
			unsigned int bit = __builtin_ctzll(~bits);

			if (__atomic_compare_exchange_n(&arena->claimed[word], &bits,
							bits | 1ULL << bit, true,
							__ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) /* A */
				return &arena->blocks[word * 64 + bit];
		}
	}
	return NULL;
}

static bool owns_block(void)
{
	return self.block && self.generation == load_relaxed(&process->generation) &&
	       load_relaxed(&self.block->tid) == self.ids.tid;
}

static bool renew_block(void)
{
	/* A block that is not full, yet no longer ours, means that the ids are not ours either. */
	bool stale = self.block || self.generation != load_relaxed(&process->generation);

	self.block = NULL;
	if (stale || !self.ids.pid) {
		bool known = identify_thread(&self.ids);

		self.generation = load_relaxed(&process->generation);
		if (!known)
			return false;
	}
	self.block = claim_block();
	if (!self.block)
		return false;
	self.used = 0;
	store_relaxed(&self.block->pid, self.ids.pid);
	store_release(&self.block->tid, self.ids.tid);
	return true;
}

static bool append(struct arena_event event)
{
	if (!owns_block() && !renew_block())
		return false;
	event.time = stamp();
	self.block->events[self.used++] = event;
	store_release(&self.block->used, self.used); /* B */
	if (self.used == BLOCK_EVENTS)
		self.block = NULL;
	return true;
}

void log_event(enum heap_event_type type, const void *addr, uint64_t size, uint32_t site)
{
	bool kept = false;

	if (!self.busy) {
		self.busy = true;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		kept = append((struct arena_event){
			.addr = (uintptr_t)addr, .size = size, .site = site,
			.cpu = sched_getcpu(), .type = type,
		});
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		self.busy = false;
	}
	if (!kept)
		add_relaxed(&arena->lost, 1);
}
