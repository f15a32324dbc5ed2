/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocation that does not return when memory runs out. Within alloc_guard() it unwinds to there;
 * elsewhere it says so and exits with status 1.
 */
#ifndef UTIL_ALLOC_H
#define UTIL_ALLOC_H

#include <stdarg.h>
#include <stdlib.h>

#include "util/error.h"

/* libiberty exports functions with these names, and ours must not take their place. */
#define xmalloc alloc_bytes
#define xcalloc alloc_zeroed
#define xreallocarray alloc_resize
#define xstrdup alloc_string
#define xasprintf alloc_format
#define xvasprintf alloc_vformat

/* For what another library allocates: returns @memory, unless that is NULL. */
void *alloc_checked(void *memory);
void *xmalloc(size_t size);
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) __printf(1, 2);
char *xvasprintf(const char *format, va_list args) __printf(1, 0);

/*
 * Returns what @work does, or -1 with ENOMEM if it ran out of memory. What it was changing is then
 * fit only to be freed, and what it held in local variables is lost. It must hold no lock.
 */
int alloc_guard(int (*work)(void *argument, struct error *error), void *argument,
		struct error *error);

#define HUGE_PAGE_SIZE (2UL << 20)

/* For a table that is read at random, where a miss in the TLB costs more than one in the cache. */
void prefer_huge_pages(void *memory);

#endif
