// SPDX-License-Identifier: GPL-2.0
#include "verdict/finding.h"

/* A fault matters from this share of the run's traffic or latency, and of all its samples, on. */
#define MIN_SHARE		0.02
#define MIN_SHARE_OF_SAMPLES	0.001
/* Traffic that is only inferred needs more: these shares of all accesses and of its own stores. */
#define MIN_BOUNCED_OF_SAMPLES	0.02
#define MIN_BOUNCED_OF_STORES	0.25
/* Two writers hand a line over in half of its stores, or a sixth if one writes ten times more. */
#define MIN_HANDOVERS_OF_BOUNCED 0.125

static u64 falsely_shared_stores(const struct study *study, u32 object, const struct usage *usage)
{
	const struct contention *contention = study_contention(study, object);

	if (usage_is_interlaced(usage, study->emulated))
		return usage_after_init(usage).stores;
	return contention ? contention->stores : 0;
}

enum pattern object_pattern(const struct study *study, u32 object, struct usage *room)
{
	const struct usage *usage = study_usage(study, object, room);

	return pattern_judge(&(struct evidence){
		.cut = cuts_spoil_object(&study->cuts, object, usage->tally.samples),
		.usage = usage,
		.turns = &usage->turns,
		.falsely_shared = falsely_shared_stores(study, object, usage),
		.emulated = study->emulated,
	});
}

static void add_threads(struct finding *finding, u32 object, const struct usage *usage)
{
	const struct sketch *sketch = &finding->study->sketches.items[object];
	const struct thread_counts *surveyed = &usage->survey.threads;

	for (int i = 0; i < USAGE_THREADS && surveyed->slots[i].count; i++)
		thread_counts_add(&finding->threads, surveyed->slots[i].id,
				  surveyed->slots[i].count);
	if (!usage->survey.samples && !sketch->opening)
		thread_counts_add(&finding->threads, sketch->thread,
				  usage->tally.samples - usage->init);
}

static void add_block(struct finding *finding, u32 object, enum pattern pattern, struct usage *room)
{
	const struct study *study = finding->study;
	const struct usage *usage = study_usage(study, object, room);
	u64 contention = falsely_shared_stores(study, object, usage);
	u64 weight = (usage->crossings << 16) + usage->tally.samples;

	finding->blocks++;
	finding->patterns |= BIT(pattern);
	finding->size = range_end(finding->size, replay_object(study->query->replay, object)->size);
	finding->falsely_shared += contention;
	usage_merge(&finding->usage, usage);
	block_evidence_add(&finding->evidence, usage);
	add_threads(finding, object, usage);
	finding->has_only_written |= usage_is_only_written(usage);
	if (weight > finding->lead_weight) {
		finding->lead_weight = weight;
		finding->object = object;
		finding->usage.survey = usage->survey;
	}
	if (contention > finding->lead_contention) {
		finding->lead_contention = contention;
		finding->contended = object;
	}
}

static bool init_is_use(const struct finding *finding, const struct usage *block)
{
	return block->init && (finding->only_written || usage_is_only_written(block));
}

/* Block by block, since each may have its own writer. */
static void count_init_as_use(struct finding *finding)
{
	struct block_list blocks = {};
	struct usage room = {};

	finding_list_blocks(finding, &blocks);
	vec_for_each(block, &blocks) {
		const struct sketch *sketch = &finding->study->sketches.items[*block];
		const struct usage *usage = study_usage(finding->study, *block, &room);

		if (!init_is_use(finding, usage))
			continue;
		usage_count_init_as_use(&finding->usage, usage);
		if (sketch->opening)
			thread_counts_add(&finding->threads, sketch->thread, usage->init);
	}
	vec_free(&blocks);
	usage_free(&room);
}

u32 finding_block_user(const struct finding *finding, const struct usage *block)
{
	if (init_is_use(finding, block) && block->init > node_counts_total(&block->users))
		return block->opener_node.leader;
	return node_counts_busiest(&block->users);
}

/* Blocks that agree by themselves keep their pattern; any others are judged as one pool. */
static void conclude(struct finding *finding)
{
	const struct study *study = finding->study;

	if (!finding->blocks)
		return;
	finding->pattern = __builtin_ctz(finding->patterns);
	if (finding->blocks > 1 && (finding->patterns != BIT(finding->pattern) ||
				    finding->pattern == PATTERN_TOO_FEW_SAMPLES))
		finding->pattern = pattern_judge(&(struct evidence){
			.usage = &finding->usage,
			.turns = &study->sites.items[finding->site].turns,
			.falsely_shared = finding->falsely_shared,
			.blocks = finding->evidence,
			.cut = cuts_spoil_site(&study->cuts, finding->site,
					       finding->usage.tally.samples),
			.emulated = study->emulated,
		});
	finding->only_written = usage_is_only_written(&finding->usage);
	if (finding->only_written || finding->has_only_written)
		count_init_as_use(finding);
}

void finding_of_object(struct finding *finding, const struct study *study, u32 object)
{
	struct usage room = {};

	*finding = (struct finding){
		.study = study,
		.site = replay_object(study->query->replay, object)->site,
	};
	add_block(finding, object, object_pattern(study, object, &room), &room);
	conclude(finding);
	usage_free(&room);
}

/* Sorts a site's blocks into @groups by their own patterns. @all, if given, gets every one. */
static void group_blocks(struct finding groups[NR_PATTERNS], struct finding *all,
			 const struct study *study, u32 site)
{
	struct usage room = {};

	for (int i = 0; i < NR_PATTERNS; i++)
		groups[i] = (struct finding){ .study = study, .site = site };
	for_each_block(block, study, site) {
		enum pattern pattern = object_pattern(study, block, &room);

		add_block(&groups[pattern], block, pattern, &room);
		if (all)
			add_block(all, block, pattern, &room);
	}
	for (int i = 0; i < NR_PATTERNS; i++)
		conclude(&groups[i]);
	usage_free(&room);
}

/* False sharing hurts within a node too. */
static u64 faulty_samples(const struct finding *finding)
{
	struct tally use = usage_after_init(&finding->usage);

	return finding->pattern == PATTERN_FALSE_SHARING ? use.samples : use.remote;
}

void finding_of_site(struct finding *all, struct finding *main, const struct study *study,
		     u32 site)
{
	struct finding groups[NR_PATTERNS], *worst = NULL;
	u64 faulty = 0;

	*all = (struct finding){ .study = study, .site = site };
	group_blocks(groups, all, study, site);
	conclude(all);
	for (struct finding *group = groups; group < groups + NR_PATTERNS; group++) {
		if (!pattern_is_fault(group->pattern))
			continue;
		faulty += faulty_samples(group);
		if (!worst || faulty_samples(group) > faulty_samples(worst))
			worst = group;
	}

	if (worst && faulty >= usage_after_init(&all->usage).remote / 2) {
		*main = *worst;
		*worst = (struct finding){};
		all->pattern = main->pattern;
	} else {
		*main = *all;
		main->usage = (struct usage){ .survey = all->usage.survey };
		usage_merge(&main->usage, &all->usage);
	}
	for (int i = 0; i < NR_PATTERNS; i++)
		finding_free(&groups[i]);
}

bool finding_is_ours(const struct finding *finding)
{
	const struct replay_site *site = replay_site(finding->study->query->replay, finding->site);

	return site->kind != REPLAY_HEAP && (strstr(site->name ?: "", "memprof-heap") ||
					     strstr(site->module ?: "", "memprof-heap"));
}

u64 finding_inferred_traffic(const struct finding *finding)
{
	const struct usage *usage = &finding->usage;
	const struct study *study = finding->study;
	struct tally use = usage_after_init(usage);

	/* Where there are loads, they measure it. */
	if (finding->pattern != PATTERN_WRITTEN || use.stores < ALMOST_ALL * use.samples)
		return 0;
	if (usage->node_handovers < MIN_COSTLY_SAMPLES ||
	    usage->bounced < MIN_BOUNCED_OF_STORES * use.stores ||
	    usage->bounced < MIN_BOUNCED_OF_SAMPLES * study->query->totals.accesses)
		return 0;
	/* An emulator's time slices make handovers rare. */
	if (!study->emulated && usage->node_handovers < MIN_HANDOVERS_OF_BOUNCED * usage->bounced)
		return 0;
	return usage->bounced;
}

static u64 costly_samples(const struct finding *finding)
{
	if (finding->pattern == PATTERN_FALSE_SHARING)
		return max(finding->falsely_shared, finding->usage.crossings);
	return max(finding_inferred_traffic(finding), finding->usage.crossings);
}

/* The larger of its shares of the traffic and of the latency: stores have no latency. */
static double cost(const struct finding *finding)
{
	const struct study *study = finding->study;
	u64 samples = costly_samples(finding), latency = study->query->totals.tally.latency;

	return max((double)samples / max(max(study->misses, samples), 1ULL),
		   (double)finding->usage.stake / max(latency, 1ULL));
}

static bool matters(const struct finding *finding)
{
	u64 samples = costly_samples(finding);

	return pattern_is_fault(finding->pattern) && samples >= MIN_COSTLY_SAMPLES &&
	       samples >= MIN_SHARE_OF_SAMPLES * finding->study->query->totals.accesses &&
	       cost(finding) >= MIN_SHARE && !finding_is_ours(finding);
}

static int worst_first(const void *a, const void *b)
{
	const struct finding *first = a, *second = b;

	if (cost(first) != cost(second))
		return cost(first) > cost(second) ? -1 : 1;
	return compare_u64(first->object, second->object);
}

void findings_that_matter(struct finding_list *list, const struct study *study)
{
	*list = (struct finding_list){};
	for (u32 site = 0; site < study->sites.count && !study->doubt; site++) {
		struct finding groups[NR_PATTERNS];

		group_blocks(groups, NULL, study, site);
		for (int i = 0; i < NR_PATTERNS; i++) {
			if (matters(&groups[i]))
				vec_push(list, groups[i]);
			else
				finding_free(&groups[i]);
		}
	}
	vec_sort(list, worst_first);
}

void finding_list_blocks(const struct finding *finding, struct block_list *blocks)
{
	struct usage room = {};

	if (finding->blocks == 1) {
		vec_push(blocks, finding->object);
		return;
	}
	for_each_block(block, finding->study, finding->site)
		if (finding->patterns & BIT(object_pattern(finding->study, block, &room)))
			vec_push(blocks, block);
	usage_free(&room);
}

void finding_free(struct finding *finding)
{
	usage_free(&finding->usage);
}

void finding_list_free(struct finding_list *list)
{
	vec_for_each(finding, list)
		finding_free(finding);
	vec_free(list);
}
