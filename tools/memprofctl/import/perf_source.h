/* SPDX-License-Identifier: GPL-2.0 */
/* The meaning of perf's data source word, which each vendor and each kernel fills its own way. */
#ifndef IMPORT_PERF_SOURCE_H
#define IMPORT_PERF_SOURCE_H

#include "trace/records.h"

/* Sets the op and the level, and adds to the flags. */
void perf_decode_source(u64 word, bool ibs, struct trace_sample *sample);

#endif
