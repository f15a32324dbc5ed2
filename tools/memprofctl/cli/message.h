/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Messages on standard error, and the exit statuses that go with them. A format needs no final
 * newline and may use %m. What it expands to is made safe for a terminal.
 */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include <stdarg.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/types.h"

#define EXIT_USAGE 2

/* Returns EXIT_FAILURE. Name the file or thing, the cause and the next step. */
int msg_error(const char *format, ...) __printf(1, 2);
/* Returns EXIT_USAGE, and points to the command's --help. */
int msg_usage(const char *format, ...) __printf(1, 2);
void msg_warning(const char *format, ...) __printf(1, 2);
void msg_note(const char *format, ...) __printf(1, 2);

void msg_set_command(const char *name);

#endif
