/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory that tracked processes share with the recorder, and how they ask for it.
 *
 * A thread claims a block, fills it alone, and claims another; the recorder gives blocks back.
 * So a busy thread can use all the room while ten thousand idle ones hold a block each, and a
 * process that dies at any instruction leaves nothing locked.
 *
 *	thread					recorder
 *	set a bit of claimed	(A, acquire)	load used		(B, acquire)
 *	write pid, tid and an event		copy the events
 *	store used		(B, release)	zero tid and used
 *						clear the bit		(A, release)
 */
#ifndef TRACKER_ARENA_H
#define TRACKER_ARENA_H

#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "tracker/event.h"

/*
 * A tracker works only with a recorder of its own version, which any change in this file raises.
 * So that each can tell, these never change: the variable and its format, the socket's name, and
 * the first two fields of struct arena and of struct arena_request.
 */
#define ARENA_VERSION	1

#define ARENA_BLOCKS	32768
#define ARENA_WORDS	(ARENA_BLOCKS / 64)
#define ARENA_SITES	262144
/* Recursion makes chains without end. The sites beyond these are kept for short ones. */
#define ARENA_DEEP_SITES (ARENA_SITES / 8 * 7)
#define ARENA_BUCKETS	65536
#define BLOCK_EVENTS	255
#define EVENT_NO_CPU	UINT16_MAX

#define load_relaxed(pointer)		__atomic_load_n(pointer, __ATOMIC_RELAXED)
#define load_acquire(pointer)		__atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define store_relaxed(pointer, value)	__atomic_store_n(pointer, value, __ATOMIC_RELAXED)
#define store_release(pointer, value)	__atomic_store_n(pointer, value, __ATOMIC_RELEASE)
#define add_relaxed(pointer, value)	__atomic_fetch_add(pointer, value, __ATOMIC_RELAXED)

struct arena_event {
	uint64_t time;
	uint64_t addr;
	uint64_t size;
	uint32_t site;		/* 0 when unknown */
	uint16_t cpu;
	uint16_t type;		/* enum heap_event_type */
};

struct arena_block {
	uint32_t pid, tid;
	uint32_t used;		/* its thread never touches a block again once it is full */
	uint32_t unused[5];
	struct arena_event events[BLOCK_EVENTS];
};

/* Never changes once an event or a bucket refers to it. */
struct arena_site {
	uint64_t hash;
	uint32_t next;		/* in its bucket */
	uint32_t nr_frames;
	uint64_t frames[HEAP_MAX_FRAMES];
	char name[HEAP_MAX_NAME + 1];
};

struct arena {
	/* Written by the recorder. */
	uint64_t key;		/* see struct arena_address */
	uint32_t version;
	uint32_t closed;
	uint64_t min_size;
	uint64_t pid_namespace;	/* the inode of the recorder's */

	/* Written by trackers. */
	_Alignas(64) uint64_t lost;
	uint32_t images;
	uint32_t own_allocator;
	uint32_t nr_sites;

	_Alignas(64) uint64_t claimed[ARENA_WORDS];
	uint32_t buckets[ARENA_BUCKETS];
	struct arena_site sites[ARENA_SITES];
	struct arena_block blocks[ARENA_BLOCKS] __attribute__((aligned(4096)));
};

/*
 * The environment tells each new program how to ask for the arena, so nothing depends on an
 * inherited descriptor or on the user id. Any local user can reach an abstract socket, or take
 * its name once the recorder has gone, so each side proves that it knows the environment.
 */
#define ARENA_VARIABLE		"MEMPROF_HEAP"
#define ARENA_ADDRESS_FORMAT	"%lx:%lx:%lx:%x:%x"

struct arena_address {
	uint64_t name;		/* of the recorder's datagram socket */
	uint64_t password;	/* proves a request */
	uint64_t key;		/* proves the arena */
	uint32_t pid, fd;	/* the way through /proc, for another network namespace */
};

struct arena_request {
	uint64_t password;
	uint64_t version;	/* any other gets an empty reply */
	uint32_t want_arena;	/* the reply then carries its descriptor */
	uint32_t tid;		/* as the sender sees it, or 0 for no translation */
};

/* The sender's ids, as the recorder sees them. */
struct arena_reply {
	uint32_t pid, tid;
};

static inline socklen_t arena_socket_name(struct sockaddr_un *to, uint64_t name)
{
	static const struct sockaddr_un prefix = { AF_UNIX, "\0memprof-" };
	size_t length = sizeof("memprof-");

	*to = prefix;
	for (int shift = 60; shift >= 0; shift -= 4)
		to->sun_path[length++] = "0123456789abcdef"[name >> shift & 15];
	return offsetof(struct sockaddr_un, sun_path) + length;
}

#endif
