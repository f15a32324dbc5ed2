/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the calling thread's events to the arena, without locks. */
#ifndef TRACKER_LOG_H
#define TRACKER_LOG_H

#include <stdint.h>

#include "tracker/event.h"

/* There must be an arena. What finds no room in it is counted as lost. */
void log_event(enum heap_event_type type, const void *addr, uint64_t size, uint32_t site);

#endif
