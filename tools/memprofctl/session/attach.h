/* SPDX-License-Identifier: GPL-2.0 */
/* Starts sampling threads that are running. No descriptor is kept: the ring set holds them. */
#ifndef SESSION_ATTACH_H
#define SESSION_ATTACH_H

#include "session/proc.h"
#include "util/error.h"

/* Returns -1 with errno: EEXIST if the thread is being sampled already. */
int attach_thread(pid_t tid, const struct memprof_control *control);

/* Attaches to what -p and -t name, and then describes it. */
int attach_targets(const struct memprof_control *control, struct description *description,
		   struct error *error);

#endif
