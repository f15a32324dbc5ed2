// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "cli/message.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "cli/text.h"
#include "cli/value.h"
#include "util/clock.h"

#define FIRST_DELAY_NS	(300 * NSEC_PER_MSEC)
#define REDRAW_NS	(100 * NSEC_PER_MSEC)

static const char *current_label;
static uint64_t next_draw;
static bool drawn;

void progress_begin(const char *label)
{
	uint64_t delay = FIRST_DELAY_NS;

	parse_duration(getenv("MEMPROF_PROGRESS_DELAY") ?: "", &delay);
	current_label = terminal_is_capable(stderr) ? label : NULL;
	next_draw = clock_ns(CLOCK_MONOTONIC) + delay;
}

void progress_update(uint64_t done, uint64_t total)
{
	char *line, *fitted;

	if (!current_label || clock_ns(CLOCK_MONOTONIC) < next_draw)
		return;
	next_draw = clock_ns(CLOCK_MONOTONIC) + REDRAW_NS;
	if (total)
		line = xasprintf("%s: %.0f%%", current_label, 100.0 * done / total);
	else
		line = xasprintf("%s: %" PRIu64, current_label, done);
	fitted = text_fit(line, terminal_width(stderr) - 1);
	fprintf(stderr, "\r%s\033[K", fitted);
	drawn = true;
	free(fitted);
	free(line);
}

void progress_clear(void)
{
	if (drawn)
		fputs("\r\033[K", stderr);
	drawn = false;
}

void progress_end(void)
{
	progress_clear();
	current_label = NULL;
}
