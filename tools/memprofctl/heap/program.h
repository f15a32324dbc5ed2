/* SPDX-License-Identifier: GPL-2.0 */
/* Tells from a command's file whether the dynamic linker will preload the tracker into it. */
#ifndef HEAP_PROGRAM_H
#define HEAP_PROGRAM_H

#include "heap/heap.h"

/* What cannot be found or read counts as HEAP_TRACKED: running it will tell. */
enum heap_status heap_inspect_command(const char *command);

#endif
