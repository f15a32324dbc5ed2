// SPDX-License-Identifier: GPL-2.0
#include "apply/steps.h"

#include "apply/extents.h"
#include "verdict/advice.h"
#include "verdict/describe.h"

/* A thread with less of a finding's samples than one in so many is a visitor, and is left alone. */
#define VISITOR		100

struct user {
	u32 finding, thread;
	u32 node;		/* where it last ran */
	u64 samples;
};

struct planner {
	const struct study *study;
	const struct replay *replay;
	const struct ending *ending;
	struct step_list *steps;
	struct hashmap finding_of_block;	/* plus one */
	struct extents extents;			/* of those blocks */
	struct hashmap user_index;
	DECLARE_VEC(struct user, users);
	struct hashmap claims;		/* thread -> the node that earlier steps need, plus one */
};

static int find_users(void *context, const struct replay_sample *samples, size_t count)
{
	struct planner *planner = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		u32 finding = hashmap_get(&planner->finding_of_block, sample->object, 0);
		struct user *user;

		if (!finding)
			continue;
		extents_add(&planner->extents, planner->replay, sample);
		user = vec_at(&planner->users,
			      hashmap_intern(&planner->user_index, finding, sample->thread) - 1);
		*user = (struct user){ finding - 1, sample->thread, sample->raw.cpu_node,
				       user->samples + 1 };
	}
	return 0;
}

static void add_range(struct planner *planner, struct step step, u64 start, u64 end)
{
	struct step_list *steps = planner->steps;
	struct step *last = steps->count ? &steps->items[steps->count - 1] : NULL;

	step.start = start & -PAGE_BYTES;
	step.end = range_end(end, PAGE_BYTES - 1) & -PAGE_BYTES;
	if (last && last->finding == step.finding && last->action == step.action &&
	    last->process == step.process && last->node == step.node && step.start >= last->start &&
	    step.start <= last->end)
		last->end = max(last->end, step.end);
	else
		vec_push(steps, step);
}

/* Each slice of the object goes to its own user. */
static void add_slices(struct planner *planner, struct step step, const struct extent *extent,
		       const struct survey *survey)
{
	u64 slice = 1ULL << survey->slice_shift;
	u64 first = extent->start - extent->base, end = extent->end - extent->base;

	for (u64 i = 0; i < USAGE_SLICES; i++) {
		u64 from = max(i * slice, first), to = min(range_end(i * slice, slice), end);

		step.node = survey->slices[i].leader;
		if (from < to && survey->slices[i].lead && step.node != TRACE_NO_NODE)
			add_range(planner, step, extent->base + from, extent->base + to);
	}
}

/*
 * The advice names the node of most of the samples. A block that has a verdict of its own may have
 * another user.
 */
static bool goes_its_own_way(const struct finding *finding, const struct advice *advice, u32 user)
{
	return advice->remedy == REMEDY_PLACE_PARTS ||
	       (finding->patterns == BIT(PATTERN_REMOTE_AFTER_ALLOCATION) && user != advice->node);
}

static void add_extent(struct planner *planner, const struct finding *finding,
		       const struct advice *advice, const struct extent *extent)
{
	struct usage room = {};
	const struct usage *usage = study_usage(planner->study, extent->object, &room);
	u32 user = finding_block_user(finding, usage);
	struct step step = {
		.action = advice->remedy == REMEDY_INTERLEAVE ? ACTION_INTERLEAVE : ACTION_MOVE,
		.finding = finding,
		.process = extent->process,
		.node = advice->node,
	};

	if (!goes_its_own_way(finding, advice, user)) {
		add_range(planner, step, extent->start, extent->end);
	} else if (finding->pattern != PATTERN_REMOTE_AFTER_ALLOCATION) {
		add_slices(planner, step, extent, &usage->survey);
	} else if (user != TRACE_NO_NODE && extent->end - extent->start >= PAGE_BYTES) {
		/* Smaller blocks share their pages with those of other nodes. */
		step.node = user;
		add_range(planner, step, extent->start, extent->end);
	}
	usage_free(&room);
}

static int by_address(const void *a, const void *b)
{
	const struct extent *first = a, *second = b;

	return compare_u64(first->process, second->process) ?:
	       compare_u64(first->start, second->start);
}

static void add_moves(struct planner *planner, const struct finding *finding, u32 index,
		      const struct advice *advice)
{
	struct extent_list remains = {};

	vec_for_each(extent, &planner->extents.seen)
		if (hashmap_get(&planner->finding_of_block, extent->object, 0) == index + 1)
			extent_find_remains(extent, planner->ending, &remains);
	vec_sort(&remains, by_address);
	vec_for_each(extent, &remains)
		add_extent(planner, finding, advice, extent);
	vec_free(&remains);
}

/* The node that the remedy needs the user to run on, or TRACE_NO_NODE if it does not care. */
static u32 needed_node(const struct user *user, const struct finding *finding, u32 index,
		       const struct advice *advice)
{
	if (user->finding != index || user->samples < finding->usage.tally.samples / VISITOR)
		return TRACE_NO_NODE;
	if (advice->remedy == REMEDY_PIN)
		return advice->node;
	return advice->remedy != REMEDY_PLACE || user->node == advice->node ? user->node :
	       TRACE_NO_NODE;
}

/* Returns why there are no steps, or NULL. */
static const char *plan_finding(struct planner *planner, const struct finding *finding, u32 index,
				const struct advice *advice)
{
	size_t before = planner->steps->count;

	if (!advice->remedy)
		return "its placement cannot be bettered";
	if (advice->remedy == REMEDY_REPLICATE || advice->remedy == REMEDY_PAD)
		return "its fix needs a change to the program";
	vec_for_each(user, &planner->users) {
		u32 node = needed_node(user, finding, index, advice);
		u32 claim = hashmap_get(&planner->claims, user->thread, 0);

		if (node != TRACE_NO_NODE && claim && claim != node + 1)
			return "a costlier object needs its threads on another node";
	}
	add_moves(planner, finding, index, advice);
	if (planner->steps->count == before)
		return "it was freed or unmapped, its program ended, or its blocks share pages";

	vec_for_each(user, &planner->users) {
		const struct replay_thread *thread = replay_thread(planner->replay, user->thread);
		u32 node = needed_node(user, finding, index, advice);

		if (node == TRACE_NO_NODE || thread->exit_time ||
		    !ending_process(planner->ending, thread->process))
			continue;
		hashmap_set(&planner->claims, user->thread, 0, node + 1);
		if (advice->remedy == REMEDY_PIN)
			*vec_add(planner->steps) = (struct step){
				ACTION_PIN, finding, thread->process, user->thread, node
			};
	}
	return NULL;
}

int steps_plan(struct step_list *steps, struct ending *ending, const struct study *study,
	       const struct finding_list *findings, struct document *document)
{
	struct planner planner = { study, study->query->replay, ending, steps };
	struct block_list blocks = {};
	int status;

	for (u32 i = 0; i < findings->count; i++) {
		blocks.count = 0;
		finding_list_blocks(&findings->items[i], &blocks);
		vec_for_each(block, &blocks)
			hashmap_set(&planner.finding_of_block, *block, 0, i + 1);
	}
	status = query_run(study->query, STUDY_WANTS, find_users, &planner) ?:
		 ending_load(ending, study->query);
	for (u32 i = 0; i < findings->count && !status; i++) {
		char *name = describe_name(&findings->items[i]);
		struct advice advice;
		const char *why;

		advise(&advice, &findings->items[i]);
		why = plan_finding(&planner, &findings->items[i], i, &advice);
		if (why)
			document_add_note(document, "%s is left alone: %s.", name, why);
		advice_free(&advice);
		free(name);
	}
	vec_free(&blocks);
	vec_free(&planner.users);
	extents_free(&planner.extents);
	hashmap_free(&planner.finding_of_block);
	hashmap_free(&planner.user_index);
	hashmap_free(&planner.claims);
	return status;
}
