/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the kernel's records in the terms of a trace. Names and chains point into the record. */
#ifndef CONVERT_CONVERT_H
#define CONVERT_CONVERT_H

#include <linux/memprof.h>

#include "trace/records.h"

/* Fills all of @sample. The raw IBS words are copied only with @raw. */
void convert_sample(const struct memprof_record_sample *record, bool raw,
		    struct trace_sample *sample);
/* Takes what session_next() gives. Returns false for a record that is no event of a trace. */
bool convert_event(const struct memprof_record *record, struct trace_event *event);

#endif
