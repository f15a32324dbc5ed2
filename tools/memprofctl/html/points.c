// SPDX-License-Identifier: GPL-2.0
#include "html/points.h"

#include "util/random.h"

struct placement {
	struct points *points;
	u64 base;
};

struct gatherer {
	struct placement *blocks;	/* by object */
	size_t count;
	u64 random;
};

/* Reservoir sampling. */
static int consume(void *context, const struct replay_sample *samples, size_t count)
{
	struct gatherer *gatherer = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		struct placement *block;
		u64 slot;

		if (sample->object >= gatherer->count || !gatherer->blocks[sample->object].points)
			continue;
		block = &gatherer->blocks[sample->object];
		if (block->points->seen++ < MAX_POINTS)
			slot = block->points->count++;
		else
			slot = random_below(&gatherer->random, block->points->seen);
		if (slot < MAX_POINTS)
			block->points->items[slot] = (struct point){
				.time = sample->raw.time,
				.offset = block->base + sample->offset,
				.thread = sample->thread,
				.node = sample->raw.cpu_node,
				.local = replay_is_local(sample),
				.remote = replay_is_remote(sample),
				.store = sample->raw.op == TRACE_OP_STORE,
			};
	}
	return 0;
}

int points_gather(struct points *points, const struct study *study,
		  const struct finding_list *findings)
{
	struct gatherer gatherer = { .count = study->sketches.count };
	int status;

	if (!findings->count)
		return 0;
	gatherer.blocks = xcalloc(gatherer.count, sizeof(*gatherer.blocks));
	for (size_t i = 0; i < findings->count; i++) {
		struct block_list blocks = {};
		u64 base = 0;

		finding_list_blocks(&findings->items[i], &blocks);
		vec_for_each(block, &blocks) {
			gatherer.blocks[*block] = (struct placement){ &points[i], base };
			base += replay_object(study->query->replay, *block)->size;
		}
		vec_free(&blocks);
	}
	status = query_run(study->query, STUDY_WANTS, consume, &gatherer);
	free(gatherer.blocks);
	return status;
}
