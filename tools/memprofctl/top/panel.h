/* SPDX-License-Identifier: GPL-2.0 */
/* The tables that top shows, made from an activity. Nothing here knows of the terminal. */
#ifndef TOP_PANEL_H
#define TOP_PANEL_H

#include "top/activity.h"

enum order {
	ORDER_REMOTE,
	ORDER_REMOTE_DRAM,
	ORDER_LATENCY,
	ORDER_SAMPLES,
	NR_ORDERS
};

/* For options, in the order of the enums. */
#define VIEW_CHOICES "process|thread|mapping"
#define ORDER_CHOICES "remote|remote-dram|latency|samples"

/* Such as "Threads by remote DRAM", for the caller to free. */
char *panel_title(enum view view, enum order order);
/* Fills an empty table with up to @count of a view's rows, from the @first in @order on. */
void panel_fill(struct table *table, const struct activity *activity, enum view view,
		enum order order, size_t first, size_t count);

#endif
