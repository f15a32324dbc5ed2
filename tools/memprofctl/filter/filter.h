/* SPDX-License-Identifier: GPL-2.0 */
/* Tests resolved samples against the filters. Commands use it through filter/query.h. */
#ifndef FILTER_FILTER_H
#define FILTER_FILTER_H

#include "filter/sharing.h"

struct filter;

/*
 * By object, the samples that were left out though the filters on data and sharing take the object.
 * It has the shape of a VEC.
 */
struct drops {
	u32 *items;
	size_t count, room;
};

/* Whether there is any filter but the time window, which the reader applies. */
bool filter_is_set(void);
/* What a pass must resolve for the filters' sake. */
u32 filter_wants(void);

/* For one pass. @sharing is NULL unless a filter on sharing is set, and stays the caller's. */
struct filter *filter_new(const struct replay *replay, const struct sharing *sharing);
void filter_free(struct filter *filter);

/* Moves the samples that pass to the front, and returns how many they are. @drops may be NULL. */
size_t filter_apply(struct filter *filter, struct replay_sample *samples, size_t count,
		    struct drops *drops);

#endif
