// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/value.h"
#include "util/bisect.h"
#include "util/clock.h"

#define MAX_FRACTION_SCALE 1000000000000000000ULL

/* A list of units ends with the one that is meant when none is written. */
struct unit {
	const char *names;	/* parted by spaces */
	uint64_t factor;
};

static const struct unit size_units[] = {
	{ "k kb ki kib", 1ULL << 10 },
	{ "m mb mi mib", 1ULL << 20 },
	{ "g gb gi gib", 1ULL << 30 },
	{ "t tb ti tib", 1ULL << 40 },
	{ "b byte bytes", 1 },
	{ NULL, 1 },
};

static const struct unit time_units[] = {
	{ "ns nsec", 1 },
	{ "us usec \u00b5s \u03bcs", NSEC_PER_USEC },
	{ "ms msec", NSEC_PER_MSEC },
	{ "s sec secs second seconds", NSEC_PER_SEC },
	{ "m min mins minute minutes", 60 * NSEC_PER_SEC },
	{ "h hr hour hours", 3600 * NSEC_PER_SEC },
	{ "d day days", 86400 * NSEC_PER_SEC },
	{ NULL, NSEC_PER_SEC },
};

#define PERCENT_STEPS 1000000000

static const struct unit percent_units[] = { { "%", PERCENT_STEPS }, { NULL, PERCENT_STEPS } };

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

/* Takes one of @units off *@text, if the whole of the next word is one. */
static const struct unit *take_unit(const char **text, const struct unit *unit)
{
	size_t length = strcspn(*text, "0123456789.,+- \t\r\n");

	for (; unit->names; unit++) {
		for (const char *name = unit->names; *name; name += *name == ' ') {
			size_t own = strcspn(name, " ");

			if (own == length && !strncasecmp(name, *text, length)) {
				*text = skip_spaces(*text + length);
				return unit;
			}
			name += own;
		}
	}
	return unit;
}

/*
 * Takes a number and its unit off *@text. The arithmetic is in integers, so that 0.1s is exact
 * and addresses keep all their bits. A leading zero never means octal. Only a unit allows a
 * fraction, so that 100.000 is not taken for a hundred.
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
	unit = take_unit(&at, unit);
	result = (__uint128_t)whole * unit->factor +
		 (__uint128_t)fraction * unit->factor / scale;
	if (result > UINT64_MAX || (scale > 1 && unit->factor == 1))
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
	uint64_t sum = 0, part;
	bool first = true;

	/* In a sum, each part has its unit: "1m30" and "1 500" are guesswork. */
	do {
		const char *start = text;

		if (!take_quantity(&text, time_units, &part) ||
		    __builtin_add_overflow(sum, part, &sum) ||
		    ((!first || *text) && start + strspn(start, "0123456789. \t\r\n") >= text))
			return "a time, such as 1.5s, 200ms or 1m30s";
		first = false;
	} while (*text);
	*(uint64_t *)target = sum;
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

/* In decimal alone: to taskset, 0xf is four CPUs. */
static bool take_id(const char **text, uint64_t *id)
{
	if (!isdigit((unsigned char)**text))
		return false;
	*id = strtoull(*text, (char **)text, 10);
	*text = skip_spaces(*text);
	return *id <= INT32_MAX;
}

static bool take_ids(const char **text, struct range *range)
{
	if (!take_id(text, &range->first))
		return false;
	range->last = range->first;
	return !take(text, "-") || take_id(text, &range->last);
}

static bool ends_item(const char *text)
{
	return !*text || *text == ',';
}

static bool take_number(const char **text, uint64_t *value)
{
	return take_quantity(text, size_units, value);
}

/* /proc/PID/maps leaves out the 0x, and its 400000 must not be taken for decimal. */
static bool take_address(const char **text, uint64_t *value)
{
	bool hex = !strncasecmp(*text, "0x", 2);

	return take_number(text, value) && (hex || !*value);
}

static bool take_range(const char **text, bool (*take_end)(const char **text, uint64_t *value),
		       struct range *range)
{
	uint64_t length;

	*range = (struct range){ 0, UINT64_MAX };
	if (take(text, "-"))
		return take_end(text, &range->last);
	if (!take_end(text, &range->first))
		return false;
	if (take(text, "-"))
		return ends_item(*text) || take_end(text, &range->last);
	range->last = range->first;
	if (!take(text, "+"))
		return true;
	if (!take_number(text, &length) || !length)
		return false;
	range->last += length - 1;
	return true;
}

static bool take_numbers(const char **text, struct range *range)
{
	return take_range(text, take_number, range) && ends_item(*text);
}

static bool take_addresses(const char **text, struct range *range)
{
	return take_range(text, take_address, range) && ends_item(*text);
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

static bool add_ranges(const char *text, bool (*take_item)(const char **text, struct range *range),
		       struct range_list *list)
{
	size_t count = list->count;
	struct range range;

	text = skip_spaces(text);
	do {
		if (!take_item(&text, &range) || range.first > range.last)
			return false;
		list->ranges = xreallocarray(list->ranges, count + 1, sizeof(range));
		list->ranges[count++] = range;
	} while (take(&text, ",") || *text);
	list->count = count;
	merge_ranges(list);
	return true;
}

const char *parse_id_list(const char *text, void *target)
{
	if (!add_ranges(text, take_ids, target))
		return "decimal numbers and ranges, such as 0-3,8";
	return NULL;
}

const char *parse_range_list(const char *text, void *target)
{
	if (!add_ranges(text, take_numbers, target))
		return "numbers and ranges, such as 100-200 or 300-";
	return NULL;
}

const char *parse_address_list(const char *text, void *target)
{
	if (!add_ranges(text, take_addresses, target))
		return "addresses with their 0x, such as 0x1000-0x1fff or 0x1000+4k";
	return NULL;
}

bool range_list_has(const struct range_list *list, uint64_t value)
{
	size_t at = bisect(i, list->count, list->ranges[i].last < value);

	return at < list->count && list->ranges[at].first <= value;
}
