// SPDX-License-Identifier: GPL-2.0
#include "apply/steps.h"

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
		user = vec_at(&planner->users,
			      hashmap_intern(&planner->user_index, finding, sample->thread) - 1);
		*user = (struct user){ finding - 1, sample->thread, sample->raw.cpu_node,
				       user->samples + 1 };
	}
	return 0;
}

static void add_range(struct planner *planner, struct step step, u64 start, u64 size)
{
	struct step_list *steps = planner->steps;
	struct step *last = steps->count ? &steps->items[steps->count - 1] : NULL;

	step.start = start & -PAGE_BYTES;
	step.end = range_end(range_end(start, size), PAGE_BYTES - 1) & -PAGE_BYTES;
	if (last && last->finding == step.finding && last->action == step.action &&
	    last->process == step.process && last->node == step.node && step.start >= last->start &&
	    step.start <= last->end)
		last->end = max(last->end, step.end);
	else
		vec_push(steps, step);
}

static void add_parts(struct planner *planner, struct step step, u32 block)
{
	const struct replay_object *object = replay_object(planner->replay, block);
	struct usage room = {};
	const struct usage *usage = study_usage(planner->study, block, &room);
	u64 slice = 1ULL << usage->survey.slice_shift;

	if (step.finding->pattern == PATTERN_REMOTE_AFTER_ALLOCATION) {
		step.node = finding_block_user(step.finding, usage);
		/* Smaller blocks share their pages with those of other nodes. */
		if (step.node != TRACE_NO_NODE && object->size >= PAGE_BYTES)
			add_range(planner, step, object->start, object->size);
	}
	for (u64 i = 0; step.finding->pattern != PATTERN_REMOTE_AFTER_ALLOCATION &&
	     i < USAGE_SLICES && i * slice < object->size; i++) {
		step.node = usage->survey.slices[i].leader;
		if (usage->survey.slices[i].lead && step.node != TRACE_NO_NODE)
			add_range(planner, step, object->start + i * slice,
				  min(slice, object->size - i * slice));
	}
	usage_free(&room);
}

/* The advice names the node of most of the samples, which need not be that of every block. */
static bool has_other_user(const struct planner *planner, const struct step *step, u32 block)
{
	struct usage room = {};
	u32 user;

	if (step->finding->patterns != BIT(PATTERN_REMOTE_AFTER_ALLOCATION))
		return false;
	user = finding_block_user(step->finding, study_usage(planner->study, block, &room));
	usage_free(&room);
	return user != step->node;
}

static int by_address(const void *a, const void *b, void *replay)
{
	const struct replay_object *first = replay_object(replay, *(const u32 *)a);
	const struct replay_object *second = replay_object(replay, *(const u32 *)b);

	return compare_u64(first->process, second->process) ?:
	       compare_u64(first->start, second->start);
}

static void add_moves(struct planner *planner, const struct finding *finding,
		      const struct advice *advice)
{
	bool interleave = advice->remedy == REMEDY_INTERLEAVE;
	struct block_list blocks = {};

	finding_list_blocks(finding, &blocks);
	qsort_r(blocks.items, blocks.count, sizeof(u32), by_address, (void *)planner->replay);
	vec_for_each(block, &blocks) {
		const struct replay_object *object = replay_object(planner->replay, *block);
		struct step step = {
			.action = interleave ? ACTION_INTERLEAVE : ACTION_MOVE,
			.finding = finding,
			.process = object->process,
			.node = advice->node,
		};

		if (!ending_has_object(planner->ending, *block))
			continue;
		if (advice->remedy == REMEDY_PLACE_PARTS || has_other_user(planner, &step, *block))
			add_parts(planner, step, *block);
		else
			add_range(planner, step, object->start, object->size);
	}
	vec_free(&blocks);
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
	add_moves(planner, finding, advice);
	if (planner->steps->count == before)
		return "it was freed, its program ended, or its blocks share pages";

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
	hashmap_free(&planner.finding_of_block);
	hashmap_free(&planner.user_index);
	hashmap_free(&planner.claims);
	return status;
}
