/* SPDX-License-Identifier: GPL-2.0 */
/* The records that a session gives besides the kernel's own. */
#ifndef CONVERT_RECORDS_H
#define CONVERT_RECORDS_H

#include <linux/memprof.h>

#include "util/types.h"

/*
 * Attached and global sessions begin with what was there already, stamped with the start time:
 * one of these for each thread, laid out as struct memprof_record_fork, and a MEMPROF_RECORD_MAP
 * for each mapping. Their CPU is U32_MAX.
 */
#define SESSION_RECORD_THREAD 0x8000

struct session_record_lost {
	struct memprof_record record;
	u64 count;
	u64 kind;		/* enum memprof_ring_kind */
};

#endif
