/* SPDX-License-Identifier: GPL-2.0 */
/* Who uses each object, as learnt in a pass of its own, for the filters on sharing. */
#ifndef FILTER_SHARING_H
#define FILTER_SHARING_H

#include "replay/replay.h"

/* In one option. */
#define MAX_PARTIES 32

struct sharing;

struct sharing *sharing_new(const struct replay *replay);
void sharing_free(struct sharing *sharing);

/* Takes every sample of the window, whatever the other filters say. */
void sharing_learn(struct sharing *sharing, const struct replay_sample *samples, size_t count);
/* Afterwards, in a pass that gives objects the same ids. */
bool sharing_accepts(const struct sharing *sharing, u32 object);

#endif
