/* SPDX-License-Identifier: GPL-2.0 */
/* The writers of MemProf's three files. Each returns the exit status. */
#ifndef EXPORT_MEMPROF_H
#define EXPORT_MEMPROF_H

#include <string.h>

#include "exchange/memprof_layout.h"
#include "filter/query.h"

int mp_write_samples(struct query *query, FILE *out);
int mp_write_events(struct query *query, FILE *out);
int mp_write_allocations(struct query *query, FILE *out);

/* Into a zeroed field, with no terminator if it fills that. */
static inline void mp_set_name(char *field, size_t size, const char *name)
{
	if (name)
		memcpy(field, name, strnlen(name, size));
}

#endif
