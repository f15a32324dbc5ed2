/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder's side of the allocation tracker: it gives a command the
 * environment that preloads the tracker, and yields the command's heap events.
 *
 *	heap = heap_open(argv[0], min_size);		before fork()
 *	execvpe(argv[0], argv, heap_environ(heap));	in the child
 *	while (heap_next(heap, until, &event)) ...	each round, ten or more a second
 *	heap_close(heap, &summary);			after a last round, until UINT64_MAX
 */
#ifndef HEAP_HEAP_H
#define HEAP_HEAP_H

#include <stdbool.h>
#include <stdint.h>

#include "tracker/event.h"

struct heap;

/* Where an allocation was made. It stays valid until heap_close(). */
struct heap_site {
	char name[HEAP_MAX_NAME + 1];	/* of a pool's range, else empty */
	uint32_t nr_frames;	/* 0 when the chain is unknown */
	uint64_t frames[];	/* return addresses; the first is in the allocator's caller */
};

struct heap_event {
	uint64_t time;		/* the kernel's CLOCK_MONOTONIC_RAW, as in samples */
	uint64_t addr;
	uint64_t size;		/* 0 for a free */
	const struct heap_site *site;	/* NULL for a free; equal chains may share one */
	uint32_t pid, tid;	/* in the recorder's pid namespace */
	int32_t cpu;		/* -1 when unknown */
	enum heap_event_type type;
};

enum heap_status {
	HEAP_TRACKED,
	HEAP_NO_LIBRARY,	/* the tracker is not installed beside memprofctl */
	HEAP_STATIC,		/* the command has no dynamic linker */
	HEAP_SETUID,		/* it gains privileges, so LD_PRELOAD is ignored */
	HEAP_FOREIGN,		/* it is not a 64-bit x86 program */
	HEAP_OWN_ALLOCATOR,	/* it has its own malloc(), which cannot be interposed */
	HEAP_OTHER_VERSION,	/* the tracker is from another release */
	HEAP_NOT_LOADED,	/* no process loaded the tracker, for another reason */
};

struct heap_summary {
	enum heap_status status;
	uint64_t events;	/* delivered */
	uint64_t lost;		/* found no room, or were damaged */
	uint64_t images;	/* programs that loaded the tracker */
	bool out_of_sites;	/* there was no room for some call chains */
};

/*
 * @command is looked up in PATH. Blocks under @min_size bytes are left out.
 * Returns NULL with errno only when resources run out: a command that cannot
 * be tracked still gets a heap, without events. Starts one sleeping thread,
 * which blocks every signal. All descriptors are close-on-exec.
 */
struct heap *heap_open(const char *command, uint64_t min_size);

/* This process's environment with the tracker added. Safe to call after fork(). */
char **heap_environ(const struct heap *heap);

/*
 * Yields the next event stamped at or before @until, or false, which ends the
 * round. Times never decrease, and an event that turns up after its round is
 * stamped just after that round's @until: keep @until some 50 ms in the past.
 * A round is finite whatever the program does.
 */
bool heap_next(struct heap *heap, uint64_t until, struct heap_event *event);

/* The events lost so far. */
uint64_t heap_lost(const struct heap *heap);

/* What is known so far; heap_close() has the last word. */
enum heap_status heap_status(const struct heap *heap);

/* One sentence, with the cause and the next step; NULL for HEAP_TRACKED. */
const char *heap_explain(enum heap_status status);

/* Processes that outlive the recording stop tracking. */
void heap_close(struct heap *heap, struct heap_summary *summary);

#endif
