/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a live process is the recorded one, and still runs the recorded program. */
#ifndef APPLY_IDENTITY_H
#define APPLY_IDENTITY_H

#include "replay/tasks.h"
#include "trace/reader.h"

/* @process is as it was at the end of the trace. Returns 0 if so; else -1. */
int identity_check(const struct trace_info *info, const struct task_process *process,
		   struct error *error);

#endif
