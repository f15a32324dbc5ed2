/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the frames that only pass an allocation on from the one that wants the memory. */
#ifndef REPLAY_WRAPPERS_H
#define REPLAY_WRAPPERS_H

#include "replay/replay.h"

bool is_allocator_frame(const struct replay_frame *frame);

#endif
