/* SPDX-License-Identifier: GPL-2.0 */
/* Reads perf.data, in its file, pipe and folder forms. */
#ifndef IMPORT_PERF_H
#define IMPORT_PERF_H

#include "import/intake.h"

/* Reads @fd, a regular file that begins with PERF_MAGIC, and closes @intake. */
int import_perf(struct intake *intake, int fd, u64 size, const char *path,
		struct trace_writer_stats *stats);

#endif
