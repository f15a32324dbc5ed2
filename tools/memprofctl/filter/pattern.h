/* SPDX-License-Identifier: GPL-2.0 */
/* How a name that somebody typed is compared with one in a trace. */
#ifndef FILTER_PATTERN_H
#define FILTER_PATTERN_H

#include "cli/value.h"

/*
 * A pattern may have * and ?; brackets stand for themselves, as in [heap]. It matches the whole
 * @name, a path's last parts, or a function without its parameters or a suffix like ".part.0".
 * Nothing matches a NULL name.
 */
bool pattern_matches(const char *pattern, const char *name);

/* Each item is tried whole, since C++ names have commas, and then as a list. */
bool patterns_match(const struct text_list *patterns, const char *name);
/* For a thread's name, which may have been cut short. */
bool pattern_matches_comm(const char *pattern, const char *comm);
bool patterns_match_comm(const struct text_list *patterns, const char *comm);

/* As strsep() at a comma, but without the spaces around the item. */
char *pattern_next(char **list);

#endif
