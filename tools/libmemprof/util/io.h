/* SPDX-License-Identifier: GPL-2.0 */
/* Whole reads and writes, in spite of signals and short transfers. Failure is -1, with errno. */
#ifndef UTIL_IO_H
#define UTIL_IO_H

#include <sys/types.h>

#include "util/types.h"

int write_all(int fd, const void *bytes, size_t size);
/* Both return fewer bytes than @size only at the end of the file. */
ssize_t read_all(int fd, void *bytes, size_t size);
ssize_t pread_all(int fd, void *bytes, size_t size, u64 offset);
/* An empty file in $TMPDIR that is gone once it is closed. */
int create_nameless_file(void);
/* Copies @head and then the rest of @fd, a pipe perhaps, to such a file. */
int spool_to_file(int fd, const void *head, size_t head_size);

#endif
