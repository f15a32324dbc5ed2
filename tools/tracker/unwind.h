/* SPDX-License-Identifier: GPL-2.0 */
/* Walks the calling thread's stack, with or without frame pointers, by cached steps. */
#ifndef TRACKER_UNWIND_H
#define TRACKER_UNWIND_H

#include <stdint.h>

/*
 * @frame is __builtin_frame_address(0) in a function that is still running. Stores the return
 * addresses from its caller outwards, less those in the allocator, and returns how many.
 */
unsigned int unwind(const void *frame, uint64_t *frames, unsigned int room);

/* To be called when code has been unloaded. */
void unwind_forget(void);

#endif
