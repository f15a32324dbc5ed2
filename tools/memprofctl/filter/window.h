/* SPDX-License-Identifier: GPL-2.0 */
/* The window of --time: as it was typed, and then as times of one trace. */
#ifndef FILTER_WINDOW_H
#define FILTER_WINDOW_H

#include "util/types.h"

enum bound_kind {
	BOUND_OPEN,
	BOUND_OFFSET,	/* 1.5s: from the first sample */
	BOUND_PERCENT,	/* 10%: of the time from the first sample to the last */
	BOUND_BARE,	/* 1.5: a timestamp, as in perf, unless it is too early to be one */
};

struct window_bound {
	enum bound_kind kind;
	uint64_t time;
	double percent;
};

struct window {
	struct window_bound from, to;
};

/* For struct cli_option: FROM,TO, and perf's 10%-20% and 10%/2 (the second tenth). */
const char *parse_window(const char *text, void *target);

/*
 * Sets the first and the last time that are in the window, for a trace whose samples run from
 * @first to @last. Returns true if bare numbers were read as timestamps but could be offsets.
 */
bool window_resolve(const struct window *window, u64 first, u64 last, u64 *from, u64 *to);

#endif
