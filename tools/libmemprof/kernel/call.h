/* SPDX-License-Identifier: GPL-2.0 */
/* Inside the library: commands whose argument is a marshalled structure. */
#ifndef KERNEL_CALL_H
#define KERNEL_CALL_H

#include "memprof/marshal.h"

/* Sends @in and receives @out; either may be NULL. Returns what the command does. */
int call_marshalled(unsigned int cmd, int whom, const struct memprof_layout *layout,
		    const void *in, void *out);

/* Copy between the library's structure and a program's, which may be older or newer. */
int copy_from_program(void *ours, size_t our_size, const void *theirs, size_t their_size);
void copy_to_program(void *theirs, size_t their_size, const void *ours, size_t our_size);

#endif
