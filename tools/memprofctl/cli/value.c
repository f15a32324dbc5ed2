// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/value.h"

#define MAX_FRACTION_SCALE 1000000000000000000ULL

/* A list of units ends with the one that is meant when none is written. */
struct unit {
	const char *suffix;
	uint64_t factor;
};

static const struct unit size_units[] = {
	{ "kib", 1ULL << 10 }, { "kb", 1ULL << 10 }, { "k", 1ULL << 10 },
	{ "mib", 1ULL << 20 }, { "mb", 1ULL << 20 }, { "m", 1ULL << 20 },
	{ "gib", 1ULL << 30 }, { "gb", 1ULL << 30 }, { "g", 1ULL << 30 },
	{ "tib", 1ULL << 40 }, { "tb", 1ULL << 40 }, { "t", 1ULL << 40 },
	{ "b", 1 }, { "", 1 },
};

static const struct unit time_units[] = {
	{ "ns", 1 }, { "us", 1000 }, { "\u00b5s", 1000 }, { "ms", 1000000 },
	{ "sec", 1000000000 }, { "s", 1000000000 }, { "min", 60000000000 }, { "m", 60000000000 },
	{ "h", 3600000000000 }, { "", 1000000000 },
};

#define PERCENT_STEPS 1000000000

static const struct unit percent_units[] = { { "%", PERCENT_STEPS }, { "", PERCENT_STEPS } };

static const char *skip_spaces(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

static bool take(const char **text, const char *word)
{
	if (strncasecmp(*text, word, strlen(word)))
		return false;
	*text = skip_spaces(*text + strlen(word));
	return true;
}

/*
 * Takes a number and its unit off *@text. The arithmetic is in integers, so that 0.1s is exact
 * and addresses keep all their bits. A leading zero never means octal.
 */
static bool take_quantity(const char **text, const struct unit *unit, uint64_t *value)
{
	const char *start = skip_spaces(*text), *at = start;
	uint64_t whole = 0, fraction = 0, scale = 1;
	bool hex = !strncasecmp(at, "0x", 2);
	__uint128_t result;

	errno = 0;
	if (isdigit((unsigned char)*at))
		whole = strtoull(at, (char **)&at, hex ? 16 : 10);
	if (!hex && *at == '.' && (at > start || isdigit((unsigned char)at[1]))) {
		for (at++; isdigit((unsigned char)*at); at++) {
			if (scale == MAX_FRACTION_SCALE)
				continue;
			fraction = fraction * 10 + (*at - '0');
			scale *= 10;
		}
	}
	if (errno || at == start)
		return false;
	at = skip_spaces(at);
	while (!take(&at, unit->suffix))
		unit++;
	result = (__uint128_t)whole * unit->factor +
		 (__uint128_t)fraction * unit->factor / scale;
	if (result > UINT64_MAX || (fraction && unit->factor == 1))
		return false;
	*value = result;
	*text = at;
	return true;
}

static bool whole_quantity(const char *text, const struct unit *units, uint64_t *target)
{
	uint64_t value;

	if (!take_quantity(&text, units, &value) || *text)
		return false;
	*target = value;
	return true;
}

const char *parse_text(const char *text, void *target)
{
	if (!*text)
		return "a name that is not empty";
	*(const char **)target = text;
	return NULL;
}

void text_list_add(struct text_list *list, const char *format, ...)
{
	va_list args;

	list->items = xreallocarray(list->items, list->count + 2, sizeof(*list->items));
	va_start(args, format);
	list->items[list->count++] = xvasprintf(format, args);
	va_end(args);
	list->items[list->count] = NULL;
}

void text_list_free(struct text_list *list)
{
	while (list->count)
		free(list->items[--list->count]);
	free(list->items);
	list->items = NULL;
}

const char *parse_text_list(const char *text, void *target)
{
	if (!*text)
		return "a name that is not empty";
	text_list_add(target, "%s", text);
	return NULL;
}

const char *parse_number(const char *text, void *target)
{
	if (!whole_quantity(text, size_units, target))
		return "a whole number, such as 4096, 0x1000, 64k or 4M";
	return NULL;
}

const char *parse_positive(const char *text, void *target)
{
	uint64_t value;

	if (!whole_quantity(text, size_units, &value) || !value)
		return "a whole number above 0, such as 4096, 0x1000, 64k or 4M";
	*(uint64_t *)target = value;
	return NULL;
}

const char *parse_duration(const char *text, void *target)
{
	if (!whole_quantity(text, time_units, target))
		return "a time, such as 1.5s, 200ms or 2m";
	return NULL;
}

const char *parse_percent(const char *text, void *target)
{
	uint64_t steps;

	if (!whole_quantity(text, percent_units, &steps) || steps > 100ULL * PERCENT_STEPS)
		return "a percentage from 0 to 100, such as 5%";
	*(double *)target = (double)steps / PERCENT_STEPS;
	return NULL;
}

static bool ends_item(const char *text)
{
	return !*text || *text == ',';
}

static bool take_range(const char **text, bool open_ends, struct range *range)
{
	uint64_t length;

	*text = skip_spaces(*text);
	if (open_ends && take(text, "-")) {
		range->first = 0;
		return take_quantity(text, size_units, &range->last);
	}
	if (!take_quantity(text, size_units, &range->first))
		return false;
	range->last = range->first;
	if (take(text, "+")) {
		if (!take_quantity(text, size_units, &length) || !length)
			return false;
		range->last += length - 1;
	} else if (take(text, "-")) {
		if (open_ends && ends_item(*text))
			range->last = UINT64_MAX;
		else if (!take_quantity(text, size_units, &range->last))
			return false;
	}
	return range->first <= range->last;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->first > b->first) - (a->first < b->first);
}

static void merge_ranges(struct range_list *list)
{
	struct range *kept = list->ranges;

	qsort(list->ranges, list->count, sizeof(*list->ranges), compare_ranges);
	for (size_t i = 1; i < list->count; i++) {
		if (list->ranges[i].first > kept->last)
			*++kept = list->ranges[i];
		else if (list->ranges[i].last > kept->last)
			kept->last = list->ranges[i].last;
	}
	list->count = kept - list->ranges + 1;
}

static bool add_ranges(const char *text, uint64_t largest, struct range_list *list)
{
	size_t count = list->count;
	struct range range;

	do {
		if (!take_range(&text, largest == UINT64_MAX, &range) || range.last > largest ||
		    !ends_item(text))
			return false;
		list->ranges = xreallocarray(list->ranges, count + 1, sizeof(range));
		list->ranges[count++] = range;
	} while (take(&text, ","));
	list->count = count;
	merge_ranges(list);
	return true;
}

const char *parse_id_list(const char *text, void *target)
{
	return add_ranges(text, INT32_MAX, target) ? NULL : "numbers and ranges, such as 0-3,8";
}

const char *parse_range_list(const char *text, void *target)
{
	if (!add_ranges(text, UINT64_MAX, target))
		return "numbers and ranges, such as 100-200, 300- or 0x7f0000+4k";
	return NULL;
}

bool range_list_has(const struct range_list *list, uint64_t value)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (value < list->ranges[middle].first)
			high = middle;
		else if (value > list->ranges[middle].last)
			low = middle + 1;
		else
			return true;
	}
	return false;
}

uint64_t range_list_size(const struct range_list *list)
{
	uint64_t size = 0;

	for (size_t i = 0; i < list->count; i++)
		size += list->ranges[i].last - list->ranges[i].first + 1;
	return size;
}

void range_list_free(struct range_list *list)
{
	free(list->ranges);
	*list = (struct range_list){};
}
