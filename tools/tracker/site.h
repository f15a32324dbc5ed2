/* SPDX-License-Identifier: GPL-2.0 */
/* Stores each call chain once in the arena, so that an event needs only its number. */
#ifndef TRACKER_SITE_H
#define TRACKER_SITE_H

#include <stdint.h>

/* @frame is as for unwind(), and @name is a pool's or NULL. Returns 0 when there is no room. */
uint32_t site_here(const void *frame, const char *name);

#endif
