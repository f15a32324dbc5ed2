/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Values as people type them. Each parser fits struct cli_option: it stores the value and returns
 * NULL, or leaves the target alone and returns what it expected.
 */
#ifndef CLI_VALUE_H
#define CLI_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cli/message.h"

/* Both ends are included. */
struct range {
	uint64_t first, last;
};

/* Sorted, and without overlaps. A zeroed list is empty. */
struct range_list {
	struct range *ranges;
	size_t count;
};

/* A zeroed list is empty. In any other, NULL follows the last item. */
struct text_list {
	char **items;
	size_t count;
};

/* const char *: anything but the empty string. */
const char *parse_text(const char *text, void *target);
/* struct text_list: each use of the option adds its whole value. */
const char *parse_text_list(const char *text, void *target);
/* uint64_t: 4096, 0x1000, 64k, 1.5M, 2GiB. The suffixes are powers of 1,024. */
const char *parse_number(const char *text, void *target);
/* uint64_t: the same, but not 0. */
const char *parse_positive(const char *text, void *target);
/* uint64_t, in nanoseconds: 1.5s, 200ms, 50us, 10ns, 1m30s. A bare number is seconds. */
const char *parse_duration(const char *text, void *target);
/* double, from 0 to 100: 5% or 5. */
const char *parse_percent(const char *text, void *target);
/* struct range_list of ids up to INT32_MAX: 0-3,8, or "1 2" as pidof prints. Each use adds. */
const char *parse_id_list(const char *text, void *target);
/* struct range_list of any numbers: 100-200, 100+50, 300- (and up), -50 (and down). */
const char *parse_range_list(const char *text, void *target);
/* The same, of addresses, which begin with 0x: 0x1000+4k. */
const char *parse_address_list(const char *text, void *target);

void text_list_add(struct text_list *list, const char *format, ...) __printf(2, 3);
void text_list_free(struct text_list *list);

bool range_list_has(const struct range_list *list, uint64_t value);

/* Declares the uint64_t @id. It is two loops, so "break" does not leave it. */
#define range_list_for_each(id, list)							\
	for (size_t id##_range = 0; id##_range < (list)->count; id##_range++)		\
		for (uint64_t id = (list)->ranges[id##_range].first;			\
		     id <= (list)->ranges[id##_range].last; id++)

#endif
