/* SPDX-License-Identifier: GPL-2.0 */
/* One hardware counter of the calling thread, read through perf's page with no system call. */
#ifndef KERNEL_REGIONS_COUNTER_H
#define KERNEL_REGIONS_COUNTER_H

#include <linux/perf_event.h>

#include "util/types.h"

/* NULL if the event cannot be counted, or may not be read by rdpmc. */
const struct perf_event_mmap_page *region_counter_open(u32 type, u64 config);
void region_counter_close(const struct perf_event_mmap_page *page);
/* False while the event is not on a counter. */
bool region_counter_read(const struct perf_event_mmap_page *page, u64 *value);

#endif
