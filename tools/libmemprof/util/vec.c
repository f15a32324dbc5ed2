// SPDX-License-Identifier: GPL-2.0
#include "util/vec.h"

void *vec_grow(void *items, size_t *room, size_t wanted, size_t item_size)
{
	*room = max(wanted, *room + *room / 2 + 4);
	return xreallocarray(items, *room, item_size);
}
