/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal side of top: it draws a frame at whatever size the window has, and takes keys. */
#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include <linux/memprof.h>

#include "top/panel.h"

/* What the user has chosen, by option or by key. */
struct screen_state {
	int view;		/* enum view */
	int order;		/* enum order */
	bool cumulative;
	bool paused;
	bool hide_matrix;
	size_t first_row;
	size_t page_rows;	/* how many fitted last time */
};

struct frame {
	const struct activity *activity;
	const struct trace_machine *machine;	/* its nodes, engine and flags */
	u64 span;				/* the nanoseconds that it covers; 0 at first */
	const struct memprof_sum *sum;		/* since the start */
	u64 user_ticks;				/* of the timer engine, likewise */
};

/* What the keys ask of the caller. */
enum screen_request {
	SCREEN_REDRAW	= BIT(0),
	SCREEN_RESET	= BIT(1),
	SCREEN_QUIT	= BIT(2),
};

/* Returns 0 or an exit status. */
int screen_open(void);
void screen_close(void);
void screen_draw(struct screen_state *state, const struct frame *frame);
/* Takes the keys and changes of size that are waiting, and returns their requests. */
unsigned int screen_take_keys(struct screen_state *state);

#endif
