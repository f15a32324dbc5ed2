/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the container that lzop puts around LZO blocks. */
#ifndef IMPORT_LZOP_H
#define IMPORT_LZOP_H

#include "import/input.h"
#include "util/error.h"

#define LZOP_MAGIC "\x89LZO\0\r\n\x1a\n"

/* Unpacks all of @input, which begins with LZOP_MAGIC, to a nameless file; returns that or -1. */
int lzop_unpack(struct input *input, const char *path, struct error *error);

#endif
