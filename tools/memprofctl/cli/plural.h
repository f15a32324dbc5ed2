/* SPDX-License-Identifier: GPL-2.0 */
/* A count with the words that agree with it. */
#ifndef CLI_PLURAL_H
#define CLI_PLURAL_H

#include <stdio.h>

#define COUNTED_SIZE 128

static inline const char *counted_in(char *room, unsigned long long count, const char *one,
				     const char *many)
{
	snprintf(room, COUNTED_SIZE, "%llu %s", count, count == 1 ? one : many);
	return room;
}

/* COUNTED(lost, "sample was", "samples were") lasts until the end of the enclosing block. */
#define COUNTED(count, one, many) counted_in((char[COUNTED_SIZE]) {}, count, one, many)

#endif
