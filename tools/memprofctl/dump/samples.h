/* SPDX-License-Identifier: GPL-2.0 */
/* Prints one row for each sample that passes the filters, for dump and for flow. */
#ifndef DUMP_SAMPLES_H
#define DUMP_SAMPLES_H

#include "cli/option.h"

enum sample_view {
	VIEW_DUMP,
	VIEW_OBJECT_FLOW,
	VIEW_THREAD_FLOW,
};

extern const struct cli_option sample_options[];

/* Returns the exit status. */
int print_samples(enum sample_view view);

#endif
