// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cli/message.h"
#include "cli/value.h"
#include "filter/window.h"
#include "util/clock.h"

static bool parse_bound(const char *text, struct window_bound *bound)
{
	if (!text[strspn(text, " ")])
		return true;
	if (strchr(text, '%')) {
		bound->kind = BOUND_PERCENT;
		return !parse_percent(text, &bound->percent);
	}
	bound->kind = text[strspn(text, " .0123456789")] ? BOUND_OFFSET : BOUND_BARE;
	return !parse_duration(text, &bound->time);
}

static bool parse_slice(const char *size, const char *number, struct window *window)
{
	uint64_t index;

	if (!parse_bound(size, &window->to) || window->to.kind != BOUND_PERCENT ||
	    parse_positive(number, &index))
		return false;
	window->from = window->to;
	window->from.percent *= index - 1;
	window->to.percent *= index;
	return window->from.percent < 100;
}

/* In "10,20%" and "1,2s" the unit is meant for both. */
static bool share_unit(const char *text, const char *other, struct window_bound *bound)
{
	const char *unit = other + strspn(other, " .0123456789");
	char *whole = xasprintf("%s%s", text, unit);
	bool good = !strpbrk(unit, "0123456789") && parse_bound(whole, bound);

	free(whole);
	return good;
}

static bool parse_ends(const char *from, const char *to, struct window *window)
{
	if (!parse_bound(from, &window->from) || !parse_bound(to, &window->to))
		return false;
	if (window->from.kind == BOUND_BARE && !share_unit(from, to, &window->from))
		return false;
	return window->to.kind != BOUND_BARE || share_unit(to, from, &window->to);
}

static bool is_backwards(const struct window *window)
{
	if (window->from.kind != window->to.kind)
		return false;
	if (window->from.kind == BOUND_PERCENT)
		return window->from.percent >= window->to.percent;
	return window->from.time > window->to.time;
}

const char *parse_window(const char *text, void *target)
{
	size_t split = strcspn(text, strchr(text, ',') ? "," : "-/");
	char *head = alloc_checked(strndup(text, split));
	struct window window = {};
	bool good;

	if (text[split] == '/')
		good = parse_slice(head, text + split + 1, &window);
	else if (text[split] == '-' && !split)
		good = false;	/* "-5s" could as well mean the last five seconds */
	else
		good = text[split] && parse_ends(head, text + split + 1, &window);
	free(head);
	if (!good)
		return "FROM,TO, such as 1.5s,2s or 10%,20% or 200ms,";
	if (is_backwards(&window))
		return "FROM to come before TO";
	*(struct window *)target = window;
	return NULL;
}

static u64 resolve_bound(const struct window_bound *bound, u64 first, u64 last, bool timestamps)
{
	if (bound->kind == BOUND_PERCENT)
		return first + (u64)((long double)(last - first) * bound->percent / 100);
	if (bound->kind == BOUND_BARE && timestamps)
		return bound->time;
	return range_end(first, bound->time);
}

bool window_resolve(const struct window *window, u64 first, u64 last, u64 *from, u64 *to)
{
	bool open_start = window->from.kind == BOUND_OPEN || !window->from.time;
	const struct window_bound *earliest = open_start ? &window->to : &window->from;
	bool could_be_offset = earliest->time <= last - first;
	/* A timestamp may have been rounded down to its second; but few begin a window with 0. */
	bool timestamps = earliest->kind == BOUND_BARE &&
			  earliest->time >=
				  (could_be_offset ? first : first - first % NSEC_PER_SEC) &&
			  !(could_be_offset && open_start && window->from.kind == BOUND_BARE);

	*from = 0;
	*to = U64_MAX;
	if (window->from.kind != BOUND_OPEN)
		*from = resolve_bound(&window->from, first, last, timestamps);
	if (window->to.kind == BOUND_OPEN ||
	    (window->to.kind == BOUND_PERCENT && window->to.percent >= 100))
		return timestamps && could_be_offset && first;
	*to = resolve_bound(&window->to, first, last, timestamps);
	/* As in perf, slices that meet share no sample. */
	if (window->to.kind == BOUND_PERCENT && *to)
		--*to;
	return timestamps && could_be_offset && first;
}
