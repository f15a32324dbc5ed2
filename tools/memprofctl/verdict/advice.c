// SPDX-License-Identifier: GPL-2.0
#include "verdict/advice.h"

#include "cli/plural.h"
#include "table/spelling.h"
#include "verdict/describe.h"

#define SMALL_BYTES		4096
#define MIN_SURVEYED		128
#define RECENT_SAMPLES		64

const char *remedy_name(enum remedy remedy)
{
	static const char *const names[] = {
		[REMEDY_PLACE] = "place",
		[REMEDY_PLACE_PARTS] = "place-parts",
		[REMEDY_PIN] = "pin",
		[REMEDY_REPLICATE] = "replicate",
		[REMEDY_INTERLEAVE] = "interleave",
		[REMEDY_PAD] = "pad",
	};

	return names[remedy];
}

static const struct replay_object *lead_object(const struct finding *finding)
{
	return replay_object(finding->study->query->replay, finding->object);
}

static bool is_allocated(const struct finding *finding)
{
	return lead_object(finding)->kind == REPLAY_HEAP;
}

static bool is_inherited(const struct finding *finding)
{
	const struct replay *replay = finding->study->query->replay;
	const struct replay_object *object = lead_object(finding);
	u32 placer = finding_touch(finding)->thread ?: object->thread;

	return placer && object->kind != REPLAY_SHARED && object->kind != REPLAY_FILE &&
	       replay_thread(replay, placer)->process ==
	       replay_process(replay, object->process)->parent;
}

/* The thread that placed the pages is their user, and has changed nodes since. */
static bool user_has_left(const struct finding *finding, u32 user)
{
	const struct replay_touch *touch = finding_touch(finding);
	const struct survey *survey = &finding->usage.survey;

	if (!touch->thread || touch->cpu_node != touch->mem_node || touch->cpu_node == user)
		return false;
	for (int i = 0; i < USAGE_THREADS; i++)
		if (survey->threads.slots[i].id == touch->thread)
			return survey->threads.slots[i].count > ALMOST_ALL * survey->samples;
	return false;
}

static bool has_settled(const struct finding *finding)
{
	const struct survey *survey = &finding->usage.survey;

	return finding_has_moved(finding) && survey->samples >= RECENT_SAMPLES &&
	       __builtin_popcountll(survey->recent_remote) <= (1 - ALMOST_ALL) * RECENT_SAMPLES;
}

/* Each function below returns the share of the use that would still be remote. */

static double place_blocks(struct advice *advice, const struct finding *finding)
{
	advice->remedy = REMEDY_PLACE_PARTS;
	advice->call = xstrdup("numa_alloc_local(size)");
	advice->text = xasprintf("each %s is used from one node: %s there, as with %s",
				 is_inherited(finding) ? "forked copy" : "block",
				 "allocate or first touch it", advice->call);
	return (double)finding->evidence.strangers / node_counts_total(&finding->usage.users);
}

static double place(struct advice *advice, const struct finding *finding)
{
	const struct node_counts *users = &finding->usage.users;
	u32 node = node_counts_busiest(users);
	u64 size = lead_object(finding)->size;

	if (finding->blocks > 1 && node_counts_top_share(users) < ALMOST_ALL)
		return place_blocks(advice, finding);

	advice->remedy = REMEDY_PLACE;
	advice->node = node;
	if (is_allocated(finding) && size < SMALL_BYTES && finding->blocks > 1)
		advice->call = xasprintf("a pool from numa_alloc_onnode(size, %u)", node);
	else if (is_allocated(finding))
		advice->call = xasprintf("numa_alloc_onnode(%llu, %u)", size, node);
	else if (lead_object(finding)->kind == REPLAY_FILE)
		advice->call = xasprintf("numactl --membind=%u", node);
	else
		advice->call = xasprintf("numa_tonode_memory(start, %llu, %u)", size, node);
	advice->text = xasprintf("allocate or first touch it on node %u: %s", node, advice->call);

	if (has_settled(finding))
		phrase_add(&advice->text, "; ", "its pages got there only late in the run");
	else if (is_inherited(finding))
		phrase_add(&advice->text, "; ", "it came with fork(), so copy it in the child");
	else if (user_has_left(finding, node))
		phrase_add(&advice->text, "; ", "or pin its thread, which touched it on node %u",
			   finding_touch(finding)->cpu_node);
	else if (lead_object(finding)->kind == REPLAY_FILE)
		phrase_add(&advice->text, ", ", "once the file has left the page cache");
	return 1 - node_counts_top_share(users);
}

static double pin_together(struct advice *advice, const struct finding *finding)
{
	const struct usage *usage = &finding->usage;
	u32 node = node_counts_busiest(&usage->homes);
	bool at_home = node_counts_top_share(&usage->homes) >= ALMOST_ALL &&
		       node_counts_matter(&usage->users, node, node_counts_total(&usage->users));

	advice->remedy = REMEDY_PIN;
	advice->node = at_home ? node : node_counts_busiest(&usage->users);
	advice->call = at_home ? xasprintf("numa_run_on_node(%u)", node) :
		       xasprintf("numactl --cpunodebind=%1$u --membind=%1$u", advice->node);
	advice->text = xasprintf("pin its threads together on node %u: %s; %s", advice->node,
				 advice->call, "or migrate it at each turn with move_pages()");
	return at_home ? 1 - node_counts_top_share(&usage->homes) : 0;
}

static double copy_to_nodes(struct advice *advice, const struct finding *finding)
{
	u32 copies = node_counts_spread(&finding->usage.users);
	struct tally use = usage_after_init(&finding->usage);
	char *nodes = describe_node_ids(&finding->usage.users);
	u64 extra;

	if (__builtin_mul_overflow(finding->size, copies - 1, &extra))
		extra = U64_MAX;
	advice->remedy = REMEDY_REPLICATE;
	advice->call = xasprintf("numa_alloc_onnode(%llu, node)", lead_object(finding)->size);
	advice->text = xasprintf("replicate it on nodes %s, for %s more memory: %s", nodes,
				 READABLE(cell_bytes(extra)), advice->call);
	if (finding->study->blind_to_stores)
		phrase_add(&advice->text, "; ",
			   "stores were not seen, so this is right only if it is not written");
	else if (use.stores)
		phrase_add(&advice->text, "; ", "its few stores must reach every copy");
	free(nodes);
	return (double)use.stores / use.samples;
}

/* The share of the samples that come from another node than their part's main user, or 1. */
static double strangers_in_parts(const struct finding *finding)
{
	const struct survey *survey = &finding->usage.survey;
	double leads = 0, strangers;

	if (survey->samples < MIN_SURVEYED)
		return 1;
	for (int i = 0; i < USAGE_SLICES; i++)
		leads += survey->slices[i].lead;
	strangers = (1 - leads / survey->samples) / 2;
	return strangers <= (1 - node_counts_top_share(&finding->usage.users)) / 4 ? strangers : 1;
}

/* Wherever its pages are, its lines go back and forth. @why begins the advice. */
static double stop_sharing(struct advice *advice, const struct finding *finding, const char *why)
{
	pin_together(advice, finding);
	free(advice->text);
	advice->text = xasprintf("%s: give each node its own copy, or pin its threads: %s", why,
				 advice->call);
	return 0;
}

static double spread_pages(struct advice *advice, const struct finding *finding)
{
	const struct usage *usage = &finding->usage;
	u32 users = node_counts_spread(&usage->users);
	double busiest = node_counts_top_share(&usage->homes);
	u64 size = lead_object(finding)->size;
	char *nodes;

	if (node_counts_even(&usage->homes, users)) {
		advice->text = xstrdup("it is spread over the nodes already, as by interleave; "
				       "only less sharing would help");
		return 1;
	}
	if (finding->size <= SMALL_BYTES)
		return stop_sharing(advice, finding, "it is too small to interleave");
	nodes = describe_node_ids(&usage->users);
	advice->remedy = REMEDY_INTERLEAVE;
	if (!is_allocated(finding))
		advice->call = xasprintf("numa_interleave_memory(start, %llu, nodes)", size);
	else if (size < SMALL_BYTES)
		advice->call = xstrdup("a pool from numa_alloc_interleaved(size)");
	else
		advice->call = xasprintf("numa_alloc_interleaved(%llu)", size);
	advice->text = xasprintf("interleave it over nodes %s: %s, or numactl --interleave=%s",
				 nodes, advice->call, nodes);
	advice->effect = xasprintf("node %u serves %.0f%% of it, not %.0f%%",
				   node_counts_busiest(&usage->homes),
				   node_counts_matter(&usage->users,
						      node_counts_busiest(&usage->homes),
						      node_counts_total(&usage->users)) ?
				   100.0 / users : 0, 100 * busiest);
	free(nodes);
	return 1 - 1.0 / users;
}

/* Where each node keeps to a part of its own, the pattern's usual fix is not the best. */
static double share_out(struct advice *advice, const struct finding *finding)
{
	double strangers = strangers_in_parts(finding);
	bool written = finding->pattern == PATTERN_WRITTEN;

	if (finding_inferred_traffic(finding))
		return stop_sharing(advice, finding, "such lines bounce between caches");
	if (strangers == 1)
		return written ? spread_pages(advice, finding) : copy_to_nodes(advice, finding);
	advice->remedy = REMEDY_PLACE_PARTS;
	advice->call = xstrdup("numa_tonode_memory(part, size, node)");
	advice->text = xasprintf("each node keeps to its own part, so rather than %s it, %s: %s",
				 written ? "interleave" : "replicate",
				 "first touch each part on its user's node", advice->call);
	return strangers;
}

static double part_fields(struct advice *advice, const struct finding *finding)
{
	char *offsets = describe_offsets(finding);

	advice->remedy = REMEDY_PAD;
	advice->call = xasprintf("alignas(%d)", LINE_SIZE);
	advice->text = xasprintf("pad the fields at offsets %s to a cache line each: %s", offsets,
				 advice->call);
	advice->effect = xasprintf("%s the line from another core",
				   COUNTED(finding->falsely_shared, "sampled store no longer takes",
					   "sampled stores no longer take"));
	free(offsets);
	return 1;
}

struct cell advice_percent(const struct advice *advice, const struct finding *finding,
			   const struct tally *whole)
{
	double remote = whole->remote - finding->usage.tally.remote + advice->remote_after;

	return cell_if(advice->remedy, cell_percent(remote, whole->local + whole->remote));
}

struct cell advice_dram_percent(const struct advice *advice, const struct finding *finding)
{
	const struct tally *own = &finding->usage.tally;
	const struct tally *run = &finding->study->query->totals.tally;
	double remote = run->remote_dram - own->remote_dram;

	if (!advice->remedy || !(own->local + own->remote))
		return cell_unknown();
	remote += advice->remote_after / (own->local + own->remote) *
		  (own->local_dram + own->remote_dram);
	return cell_percent(remote, run->local_dram + run->remote_dram);
}

static void predict(struct advice *advice, const struct finding *finding, double remote_share)
{
	const struct tally *own = &finding->usage.tally;
	const struct tally *run = &finding->study->query->totals.tally;
	u64 placed = own->local + own->remote, dram = run->local_dram + run->remote_dram;
	u64 inferred = finding_inferred_traffic(finding);

	if (advice->remedy == REMEDY_PAD) {
		phrase_add(&advice->effect, "; ", "its pages stay where they are");
		return;
	}
	advice->remote_after = remote_share * placed;
	if (inferred) {
		advice->effect = xasprintf("%s the line from another node",
					   COUNTED(inferred, "sampled store no longer risks taking",
						   "sampled stores no longer risk taking"));
		return;
	}
	phrase_add(&advice->effect, "; ", "remote %s -> %s",
		   PERCENT(own->remote, placed),
		   PERCENT(advice->remote_after, placed));

	/* Cache hits blur the run's share of remote pages, so its traffic says more. */
	if (dram >= MIN_SAMPLES)
		phrase_add(&advice->effect, ", ", "run's DRAM traffic %s -> %s",
			   PERCENT(run->remote_dram, dram),
			   READABLE(advice_dram_percent(advice, finding)));
	else
		phrase_add(&advice->effect, ", ", "whole run %s -> %s",
			   PERCENT(run->remote, run->local + run->remote),
			   READABLE(advice_percent(advice, finding, run)));
}

/* Says so when there is little to gain, or when that cannot be told. */
static void qualify(struct advice *advice, const struct finding *finding)
{
	const struct usage *usage = &finding->usage;
	char *text = NULL;

	if (finding->study->likely)
		text = xstrdup("likely");
	else if (advice->remedy != REMEDY_PAD && !finding_inferred_traffic(finding) &&
		 usage->crossings <= usage->tally.remote / 100)
		text = xstrdup("little to gain, as caches serve it; else");
	phrase_add(&text, ": ", "%s", advice->text);
	free(advice->text);
	advice->text = text;
}

void advise(struct advice *advice, const struct finding *finding)
{
	static double (*const advisers[NR_PATTERNS])(struct advice *, const struct finding *) = {
		[PATTERN_REMOTE_AFTER_ALLOCATION] = place,
		[PATTERN_ALTERNATING] = pin_together,
		[PATTERN_READ_MOSTLY] = share_out,
		[PATTERN_WRITTEN] = share_out,
		[PATTERN_FALSE_SHARING] = part_fields,
	};
	double remote_share;

	*advice = (struct advice){ .remote_after = finding->usage.tally.remote };
	if (finding->study->doubt || finding_is_ours(finding))
		return;
	if (finding->pattern == PATTERN_LOCAL)
		advice->text = xstrdup("nothing to fix");
	if (!pattern_is_fault(finding->pattern))
		return;
	remote_share = advisers[finding->pattern](advice, finding);
	if (!advice->remedy)
		return;
	predict(advice, finding, remote_share);
	qualify(advice, finding);
}

void advice_free(struct advice *advice)
{
	free(advice->text);
	free(advice->call);
	free(advice->effect);
}
