// SPDX-License-Identifier: GPL-2.0
#include "verdict/usage.h"

/* The survey takes every sample up to here, and then one in so many. */
#define SURVEY_ALL_UNTIL	4096
#define SURVEY_ONE_IN		17

#define EVEN_ENOUGH		1.25

void node_counts_grow(struct node_counts *nodes, u32 node)
{
	nodes->counts = xreallocarray(nodes->counts, node + 1, sizeof(u64));
	while (nodes->size <= node)
		nodes->counts[nodes->size++] = 0;
}

u64 node_counts_total(const struct node_counts *nodes)
{
	u64 total = 0;

	for (u32 node = 0; node < nodes->size; node++)
		total += nodes->counts[node];
	return total;
}

u32 node_counts_busiest(const struct node_counts *nodes)
{
	u32 busiest = TRACE_NO_NODE;
	u64 most = 0;

	for (u32 node = 0; node < nodes->size; node++) {
		if (nodes->counts[node] > most) {
			most = nodes->counts[node];
			busiest = node;
		}
	}
	return busiest;
}

double node_counts_top_share(const struct node_counts *nodes)
{
	u32 node = node_counts_busiest(nodes);

	return node == TRACE_NO_NODE ? 0 : (double)nodes->counts[node] / node_counts_total(nodes);
}

bool node_counts_matter(const struct node_counts *nodes, u32 node, u64 total)
{
	return node < nodes->size && nodes->counts[node] > total / max(50U, 4 * nodes->size);
}

u32 node_counts_spread(const struct node_counts *nodes)
{
	u64 total = node_counts_total(nodes);
	u32 count = 0;

	for (u32 node = 0; node < nodes->size; node++)
		count += node_counts_matter(nodes, node, total);
	return count;
}

bool node_counts_even(const struct node_counts *nodes, u32 ways)
{
	return node_counts_top_share(nodes) * ways <= EVEN_ENOUGH;
}

/* A new node takes over the idlest slot with its count, so that a busy one is never left out. */
static void node_sketch_add(struct node_sketch *sketch, u16 node)
{
	unsigned int found = 0, slot = 0;

	/* No early exit: which node comes next cannot be predicted. */
	for (int i = 0; i < SKETCH_NODES; i++)
		found |= (sketch->nodes[i] == node) << i;
	if (found)
		slot = __builtin_ctz(found);
	for (int i = 1; !found && i < SKETCH_NODES; i++)
		if (sketch->counts[i] < sketch->counts[slot])
			slot = i;
	sketch->nodes[slot] = node;
	sketch->counts[slot]++;
}

/* A sketch has a tally's counts under the same names, only narrower. */
#define add_tally(to, from) do {			\
	(to)->samples += (from)->samples;		\
	(to)->local += (from)->local;			\
	(to)->remote += (from)->remote;			\
	(to)->loads += (from)->loads;			\
	(to)->stores += (from)->stores;			\
	(to)->levelled += (from)->levelled;		\
	(to)->local_dram += (from)->local_dram;		\
	(to)->remote_dram += (from)->remote_dram;	\
	(to)->remote_cache += (from)->remote_cache;	\
	(to)->timed += (from)->timed;			\
	(to)->latency += (from)->latency;		\
} while (0)

void sketch_add(struct sketch *sketch, const struct replay_sample *sample, bool init)
{
	bool crosses = sample_crosses_nodes(sample);
	u16 user = sample->raw.cpu_node;
	struct tally one = {};

	tally_add(&one, sample);
	add_tally(sketch, &one);
	sketch->crossings += crosses;
	sketch->stake += crosses * one.latency;
	if (init) {
		sketch->init++;
		sketch->init_local += one.local;
		sketch->init_remote += one.remote;
		sketch->opener_node = user;
		sketch->opener_home = sample->raw.mem_node;
		return;
	}
	if (user != TRACE_NO_NODE) {
		node_sketch_add(&sketch->users, user);
		sketch->switches += (sketch->last_user != 0) & (sketch->last_user != user + 1);
		sketch->last_user = user + 1;
	}
	if (sample->raw.mem_node != TRACE_NO_NODE)
		node_sketch_add(&sketch->homes, sample->raw.mem_node);
}

void thread_counts_add(struct thread_counts *threads, u32 thread, u32 count)
{
	int idlest = 0;

	for (int i = 0; i < USAGE_THREADS; i++) {
		if (threads->slots[i].id == thread) {
			idlest = i;
			break;
		}
		if (threads->slots[i].count < threads->slots[idlest].count)
			idlest = i;
	}
	threads->slots[idlest].id = thread;
	threads->slots[idlest].count += count;
}

/* Without a record of the first touch, a move shows only in a page that is sampled twice. */
static bool page_has_moved(struct survey *survey, const struct replay_sample *sample,
			   const struct replay_touch *touch)
{
	u32 number = (sample->raw.addr >> BASE_PAGE_SHIFT) + 1;
	typeof(*survey->pages) *page = &survey->pages[number % USAGE_PAGES];

	if (sample->raw.mem_node == TRACE_NO_NODE)
		return false;
	if (sample->touch && touch->mem_node != TRACE_NO_NODE)
		return touch->mem_node != sample->raw.mem_node;
	if (!page->number) {
		page->number = number;
		page->node = sample->raw.mem_node;
	}
	return page->number == number && page->node != sample->raw.mem_node;
}

static void survey_add(struct survey *survey, const struct replay_sample *sample,
		       const struct replay *replay)
{
	const struct replay_touch *touch = replay_touch(replay, sample->touch);

	if (!survey->samples++) {
		u64 size = replay_object(replay, sample->object)->size;

		survey->slice_shift = BASE_PAGE_SHIFT;
		while (size >> survey->slice_shift > USAGE_SLICES)
			survey->slice_shift++;
	}
	if (sample->touch && vote_for(&survey->toucher, touch->thread))
		survey->touch = sample->touch;
	survey->moved += page_has_moved(survey, sample, touch);
	vote_for(&survey->slices[(sample->offset >> survey->slice_shift) % USAGE_SLICES],
		 sample->raw.cpu_node);
	thread_counts_add(&survey->threads, sample->thread, 1);
	survey->recent_remote = survey->recent_remote << 1 | replay_is_remote(sample);
}

void usage_add(struct usage *usage, const struct replay_sample *sample, bool init,
	       const struct replay *replay)
{
	bool crosses = sample_crosses_nodes(sample);

	tally_add(&usage->tally, sample);
	usage->crossings += crosses;
	usage->stake += crosses * sample->raw.latency;
	if (init) {
		usage->init++;
		usage->init_local += replay_is_local(sample);
		usage->init_remote += replay_is_remote(sample);
		vote_for(&usage->opener_node, sample->raw.cpu_node);
		vote_for(&usage->opener_home, sample->raw.mem_node);
		return;
	}
	if (sample->raw.cpu_node != TRACE_NO_NODE) {
		node_counts_add(&usage->users, sample->raw.cpu_node, 1);
		turns_add(&usage->turns, sample->raw.cpu_node, sample->raw.time);
	}
	if (sample->raw.mem_node != TRACE_NO_NODE)
		node_counts_add(&usage->homes, sample->raw.mem_node, 1);
	if (usage->survey.samples < SURVEY_ALL_UNTIL || usage->tally.samples % SURVEY_ONE_IN == 0)
		survey_add(&usage->survey, sample, replay);
}

/* Of a plain store, processors say at most whether it hit in the core's own caches. */
static bool store_has_source(const struct trace_sample *store)
{
	return store->level >= TRACE_LEVEL_L3 ||
	       (store->level != TRACE_LEVEL_UNKNOWN && store->flags & TRACE_ALSO_LOAD);
}

void usage_add_store(struct usage *usage, const struct replay_sample *store,
		     unsigned int history)
{
	usage->line_revisits += !!(history & LINE_SEEN);
	usage->line_handovers += !!(history & LINE_OTHER_WRITER);
	if (!usage->line_handovers)
		return;
	usage->node_handovers += !!(history & LINE_OTHER_NODE);
	usage->bounced += (history & LINE_BOUNCING) && !store_has_source(&store->raw);
	if (unlikely(!usage->folded))
		usage->folded = xcalloc(1, sizeof(*usage->folded));
	line_writers_add(usage->folded, store);
}

static void nodes_from_sketch(struct node_counts *nodes, const struct node_sketch *sketch)
{
	for (u32 node = 0; node < nodes->size; node++)
		nodes->counts[node] = 0;
	for (int i = 0; i < SKETCH_NODES; i++)
		if (sketch->counts[i])
			node_counts_add(nodes, sketch->nodes[i], sketch->counts[i]);
}

void usage_from_sketch(struct usage *usage, const struct sketch *sketch)
{
	usage->tally = (struct tally){};
	add_tally(&usage->tally, sketch);
	usage->crossings = sketch->crossings;
	usage->stake = sketch->stake;
	usage->init = sketch->init;
	usage->init_local = sketch->init_local;
	usage->init_remote = sketch->init_remote;
	usage->opener_node = (struct vote){ sketch->opener_node, 1 };
	usage->opener_home = (struct vote){ sketch->opener_home, 1 };
	usage->turns = (struct turns){ .switches = sketch->switches, .last = sketch->last_user };
	nodes_from_sketch(&usage->users, &sketch->users);
	nodes_from_sketch(&usage->homes, &sketch->homes);
}

static void merge_nodes(struct node_counts *sum, const struct node_counts *part)
{
	for (u32 node = 0; node < part->size; node++)
		if (part->counts[node])
			node_counts_add(sum, node, part->counts[node]);
}

void usage_merge(struct usage *sum, const struct usage *part)
{
	tally_merge(&sum->tally, &part->tally);
	sum->crossings += part->crossings;
	sum->stake += part->stake;
	sum->node_handovers += part->node_handovers;
	sum->bounced += part->bounced;
	sum->init += part->init;
	sum->init_local += part->init_local;
	sum->init_remote += part->init_remote;
	merge_nodes(&sum->users, &part->users);
	merge_nodes(&sum->homes, &part->homes);
}

void usage_free(struct usage *usage)
{
	free(usage->users.counts);
	free(usage->homes.counts);
	free(usage->folded);
}

struct tally usage_after_init(const struct usage *usage)
{
	return (struct tally){
		.samples = usage->tally.samples - usage->init,
		.stores = usage->tally.stores - usage->init,
		.local = usage->tally.local - usage->init_local,
		.remote = usage->tally.remote - usage->init_remote,
	};
}

void usage_count_init_as_use(struct usage *sum, const struct usage *block)
{
	if (block->opener_node.leader != TRACE_NO_NODE)
		node_counts_add(&sum->users, block->opener_node.leader, block->init);
	if (block->opener_home.leader != TRACE_NO_NODE)
		node_counts_add(&sum->homes, block->opener_home.leader, block->init);
	sum->init -= block->init;
	sum->init_local -= block->init_local;
	sum->init_remote -= block->init_remote;
}
