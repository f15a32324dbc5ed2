/* SPDX-License-Identifier: GPL-2.0 */
/* Questions about strings that the C library does not answer. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdbool.h>
#include <string.h>

/* The list ends with NULL. */
static inline bool has_any_prefix(const char *text, const char *const *prefixes)
{
	while (*prefixes && strncmp(text, *prefixes, strlen(*prefixes)))
		prefixes++;
	return *prefixes;
}

#endif
