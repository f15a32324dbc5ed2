/* SPDX-License-Identifier: GPL-2.0 */
/* Named ranges of addresses, for look-up: the symbols of a binary, of the kernel or of a JIT. */
#ifndef SYMBOLS_NAMES_H
#define SYMBOLS_NAMES_H

#include "util/vec.h"

struct named_range {
	u64 start, end;
	u64 reach;		/* the highest end of this entry and those before it */
	size_t name;		/* an offset in names.text */
	u32 rank;
	bool open_ended;	/* it stops at the next entry, or at its end if that is sooner */
	bool written;		/* for the table's owner */
};

/* All zeros is an empty table. Add, then sort, then look up. */
struct names {
	DECLARE_VEC(struct named_range, entries);
	DECLARE_VEC(char, text);
};

/* Copies @length bytes of @name. Of entries that start together, the highest rank is kept. */
void names_add(struct names *table, struct named_range entry, const char *name, size_t length);
void names_sort(struct names *table);
/* The entry that starts last among those that overlap @start..@end, or NULL. */
struct named_range *names_find(const struct names *table, u64 start, u64 end);
void names_free(struct names *table);

/* A rank by which "malloc" beats its alias "__libc_malloc". It is under 16. */
u32 names_rank(const char *name);

static inline const char *names_text(const struct names *table, const struct named_range *entry)
{
	return table->text.items + entry->name;
}

#endif
