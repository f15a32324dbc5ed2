/* SPDX-License-Identifier: GPL-2.0 */
/* Validating a control, and enabling or disabling a context by it, in either mode. */
#ifndef MEMPROF_CONTROL_H
#define MEMPROF_CONTROL_H

#include "context.h"

/* Checks all that does not depend on the mode or on rights, and normalises @control. */
int memprof_check_control(struct memprof_control *control);

/*
 * Both are for a stopped context, under memprof_mutex, and cannot fail. Enabling
 * takes over the caller's claim on the control's engine, and disabling drops it.
 */
void memprof_enable(struct memprof_context *ctx, const struct memprof_control *control);
void memprof_disable(struct memprof_context *ctx);

/* What READ_CONTROL is to show. */
void memprof_store_control(struct memprof_context *ctx, const struct memprof_control *control);

#endif
