/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a function that prints nothing says why it failed: it fills the caller's struct error and
 * returns -1 or NULL. The text names the file, the cause and the next step, with no final stop.
 */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include <errno.h>

#include "util/types.h"

struct error {
	int code;		/* an errno value; EINVAL for bad input */
	char text[1024];
};

#define ERROR_NO_MEMORY ((struct error){ ENOMEM, "out of memory" })

/* Both return -1. The arguments may include error->text, to put context around it. */
int error_set(struct error *error, const char *format, ...) __printf(2, 3);
/* Appends ": " and the meaning of errno. */
int error_errno(struct error *error, const char *format, ...) __printf(2, 3);

#endif
