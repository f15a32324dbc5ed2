/* SPDX-License-Identifier: GPL-2.0 */
/* Reads all that a trace holds, in every way there is, to see whether it can be read. */
#ifndef TESTS_DRAIN_H
#define TESTS_DRAIN_H

#include "replay/replay.h"

/* Returns the number of samples from @from on, or -1. */
static inline long drain_pass(struct replay *replay, u64 from, struct error *problem)
{
	struct replay_sample *samples;
	long total = 0;
	int count;

	if (replay_start(replay, REPLAY_EVERYTHING, from, U64_MAX, problem))
		return -1;
	while ((count = replay_next(replay, &samples, problem)) > 0) {
		for (int i = 0; i < count; i++)
			replay_stack(replay, &samples[i]);
		total += count;
	}
	return count ?: total;
}

static inline long drain(struct trace_reader *reader, struct error *problem)
{
	struct replay *replay = replay_new(reader);
	long total = drain_pass(replay, 0, problem);

	if (drain_pass(replay, trace_reader_info(reader)->last_time, problem) < 0)
		total = -1;
	replay_free(replay);
	return total;
}

#endif
