/* SPDX-License-Identifier: GPL-2.0 */
/* One line of progress on standard error, shown only on a terminal and only for long work. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdint.h>

/* @label must last until progress_end(). */
void progress_begin(const char *label);
/* Cheap enough for every chunk, not for every sample. With no @total, @done is shown as it is. */
void progress_update(uint64_t done, uint64_t total);
void progress_end(void);

/* Erases the line, so that other text can be written. The next update draws it again. */
void progress_clear(void);

#endif
