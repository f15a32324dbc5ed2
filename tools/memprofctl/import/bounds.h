/* SPDX-License-Identifier: GPL-2.0 */
/* What a foreign file may claim, beyond the limits of a trace. The manual lists these. */
#ifndef IMPORT_BOUNDS_H
#define IMPORT_BOUNDS_H

#define IMPORT_MAX_EVENTS	4096		/* kinds of perf event */
#define IMPORT_MAX_EVENT_IDS	(1024U * 1024)	/* one for each kind, CPU and thread */
#define IMPORT_MAX_SECTION	(32U << 20)	/* bytes in one of perf's header sections */
#define IMPORT_MAX_EXTENTS	(1024U * 1024)	/* separate ranges of physical memory */
#define IMPORT_MAX_TASK_EVENTS	(4U << 20)	/* in MemProf's perf.raw */
#define IMPORT_MAX_CODE_PAGES	(1024U * 1024)
#define IMPORT_MAX_LZOP_BLOCK	(16U << 20)
#define IMPORT_MAX_ZSTD_WINDOW	27		/* log2 of bytes: that of perf's highest level */
#define IMPORT_MAX_LINE		16384		/* bytes in a line of an allocation log */

/* Compressed data may grow to IMPORT_FREE_GROWTH bytes, plus so many times its own size. */
#define IMPORT_FREE_GROWTH	(4U << 20)
#define IMPORT_MAX_ZSTD_GROWTH	1024
#define IMPORT_MAX_LZOP_GROWTH	100
/* A smaller record counts as this many bytes, since it causes as much work. */
#define IMPORT_MIN_RECORD_COST	128U

#endif
