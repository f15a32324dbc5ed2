// SPDX-License-Identifier: GPL-2.0
/* The clock that stamps the records. */

#include <memprof/memprof.h>
#include <pthread.h>

#include "util/clock.h"
#include "util/timens.h"

static s64 offset;

static void read_offset(void)
{
	offset = timens_offset();
}

__u64 memprof_now(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_offset);
	return clock_ns(CLOCK_MONOTONIC_RAW) - offset;
}
