/* SPDX-License-Identifier: GPL-2.0 */
/* What the tracker reports, in terms that it shares with the recorder's users. */
#ifndef TRACKER_EVENT_H
#define TRACKER_EVENT_H

#define HEAP_MAX_FRAMES	32
#define HEAP_MAX_NAME	63

enum heap_event_type {
	HEAP_ALLOC = 1,		/* a realloc is a free and then an allocation */
	HEAP_FREE,
	HEAP_POOL_ALLOC,	/* a range that a pool names, often inside a heap block */
	HEAP_POOL_FREE,
};

#endif
