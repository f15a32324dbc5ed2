/* SPDX-License-Identifier: GPL-2.0 */
/* Fits the options to this machine and this user: the engine, the period, the CPUs, the rings. */
#ifndef SESSION_PLAN_H
#define SESSION_PLAN_H

#include "session/session.h"
#include "util/error.h"

/* Completes @setup, whose mode is set, and creates the rings. */
struct memprof_ring_set *plan_session(const struct session_config *config,
				      struct session_setup *setup, struct error *error);

#endif
