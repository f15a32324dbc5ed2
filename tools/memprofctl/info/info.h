/* SPDX-License-Identifier: GPL-2.0 */
/* The description of the machine, the driver and the user's rights, on standard output. */
#ifndef INFO_INFO_H
#define INFO_INFO_H

#include "util/types.h"

/* Returns EXIT_FAILURE, after saying why, if nothing can be sampled. */
int info_print(void);
/* One more line in the same layout. */
void info_line(const char *label, const char *format, ...) __printf(2, 3);

#endif
