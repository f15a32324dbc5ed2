/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table that keeps one copy of each string, or run of bytes, and numbers them from 1. All zeros
 * is an empty table. The copies never move, are aligned for u64, and end with a NUL.
 */
#ifndef UTIL_STRTAB_H
#define UTIL_STRTAB_H

#include "util/hashmap.h"
#include "util/vec.h"

struct strtab_entry {
	const char *bytes;
	size_t size;
};

struct strtab {
	DECLARE_VEC(struct strtab_entry, entries);	/* by id - 1 */
	struct hashmap ids;
	DECLARE_VEC(char *, slabs);
	char *spare;				/* the unused end of the last slab */
	size_t spare_size;
};

u32 strtab_add_bytes(struct strtab *table, const void *bytes, size_t size);
/* NULL has the id 0. */
u32 strtab_add(struct strtab *table, const char *text);
void strtab_free(struct strtab *table);

static inline const char *strtab_get(const struct strtab *table, u32 id)
{
	return id ? table->entries.items[id - 1].bytes : NULL;
}

/* The table's copy of @text. Equal strings give equal pointers. */
static inline const char *strtab_keep(struct strtab *table, const char *text)
{
	return strtab_get(table, strtab_add(table, text));
}

#endif
