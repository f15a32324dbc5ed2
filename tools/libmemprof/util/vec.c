// SPDX-License-Identifier: GPL-2.0
#include "util/vec.h"

/* More than malloc() keeps for itself in front of a large block. */
#define MALLOC_OVERHEAD 64

void *vec_grow(void *items, size_t *room, size_t wanted, size_t item_size)
{
	size_t count = max(wanted, *room + *room / 2 + 4), size;

	/* The kernel aligns a mapping of whole huge pages, and moves it without a split. */
	if (!__builtin_mul_overflow(count, item_size, &size) && size > HUGE_PAGE_SIZE / 2 &&
	    size < SIZE_MAX / 2) {
		size = DIV_ROUND_UP(size + MALLOC_OVERHEAD, HUGE_PAGE_SIZE) * HUGE_PAGE_SIZE;
		count = (size - MALLOC_OVERHEAD) / item_size;
	}
	/* If this does not return, the vector is as it was. */
	items = xreallocarray(items, count, item_size);
	*room = count;
	prefer_huge_pages(items);
	return items;
}
