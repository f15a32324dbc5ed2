/* SPDX-License-Identifier: GPL-2.0 */
/* The description of the machine and the recording, with which a trace begins. */
#ifndef RECORD_MACHINE_H
#define RECORD_MACHINE_H

#include "record/recorder.h"

struct trace_writer *machine_open_trace(const struct recorder *recorder, int fd, const char *name,
					struct error *error);

#endif
