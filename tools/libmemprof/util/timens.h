/* SPDX-License-Identifier: GPL-2.0 */
/* The difference between the kernel's monotonic clocks and those of a time namespace. */
#ifndef UTIL_TIMENS_H
#define UTIL_TIMENS_H

#include "util/types.h"

/* Nanoseconds to subtract from CLOCK_MONOTONIC_RAW; 0 without namespaces. Allocates nothing. */
s64 timens_offset(void);

#endif
