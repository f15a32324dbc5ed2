// SPDX-License-Identifier: GPL-2.0
#include "verdict/study.h"

#include "cli/plural.h"
#include "table/spelling.h"
#include "util/random.h"
#include "verdict/stats.h"

#define MAX_LOST	0.2
#define SMALL_BLOCK	4096
#define GROUP		64

#define KEEP_WHOLE	"--object, --site and --time keep objects whole"

/* Who placed the object's pages, as far as its first sample shows. */
static u32 first_toucher(const struct replay *replay, const struct replay_sample *sample)
{
	const struct replay_object *object = replay_object(replay, sample->object);
	const struct replay_touch *touch = replay_touch(replay, sample->touch);

	/* The allocator writes beside a small block, so its page is the allocating thread's. */
	if (object->kind == REPLAY_HEAP && object->size < SMALL_BLOCK && object->thread)
		return object->thread;
	if (touch->thread && touch->time >= object->alloc_time)
		return touch->thread;
	return sample->thread;
}

static void add_to_site(struct study *study, struct sketch *sketch,
			const struct replay_sample *sample)
{
	if (sample->raw.cpu_node != TRACE_NO_NODE)
		turns_add(&study->sites.items[sample->site].turns, sample->raw.cpu_node,
			  sample->raw.time);
	/* A sketch has room for one user. Drawn at random, those of many blocks show them all. */
	if (!sketch->usage && !random_below(&study->random, sketch->samples - sketch->init))
		sketch->thread = sample->thread;
}

/* Returns whether the sample is part of the object's initialisation. */
static bool add_to_object(struct study *study, const struct replay_sample *sample)
{
	struct sketch *sketch = &study->sketches.items[sample->object];
	const struct replay *replay = study->query->replay;
	bool store = sample->raw.op == TRACE_OP_STORE, init;

	if (!sketch->samples && store) {
		sketch->thread = first_toucher(replay, sample);
		sketch->opening = true;
	}
	init = sketch->opening & (sketch->thread == sample->thread) & store;
	sketch->opening = init;

	if (unlikely(!sketch->usage && !sketch_has_room(sketch, sample))) {
		usage_from_sketch(vec_add(&study->usages), sketch);
		sketch->usage = study->usages.count;
	}
	if (sketch->usage)
		usage_add(&study->usages.items[sketch->usage - 1], sample, init, replay);
	else
		sketch_add(sketch, sample, init);
	if (study->flags & STUDY_SITES && !init)
		add_to_site(study, sketch, sample);
	return init;
}

/* A thread's own counter is one opening run for ever, yet may share its line: all stores count. */
static void watch_store(struct study *study, const struct replay_sample *store, bool init)
{
	unsigned int history = line_watch_add(&study->watch, store);
	u32 usage = study->sketches.items[store->object].usage;

	if (usage && !init)
		usage_add_store(&study->usages.items[usage - 1], store, history);
}

static bool is_local_miss(const struct replay_sample *sample)
{
	u8 level = sample->raw.level;

	return replay_is_local(sample) & (level == TRACE_LEVEL_UNKNOWN ||
					  level == TRACE_LEVEL_FILL_BUFFER ||
					  level >= TRACE_LEVEL_DRAM);
}

/* Loads and stores come in no predictable order, so the stores get a loop of their own. */
static void add_group(struct study *study, const struct replay_sample *samples, size_t count)
{
	struct { u8 index; bool init; } stores[GROUP];
	size_t nr_stores = 0;

	for (size_t i = 0; i < count; i++) {
		const struct sketch *sketch = &study->sketches.items[samples[i].object];

		preload(sketch);
		preload(&sketch->init_remote);
	}
	for (size_t i = 0; i < count; i++) {
		const struct replay_sample *sample = &samples[i];
		bool crosses = sample_crosses_nodes(sample);

		study->misses += crosses | is_local_miss(sample);
		study->crossings += crosses;
	}
	for (size_t i = 0; i < count; i++) {
		const struct replay_sample *sample = &samples[i];

		if (sample->object) {
			stores[nr_stores].index = i;
			stores[nr_stores].init = add_to_object(study, sample);
			nr_stores += sample->raw.op == TRACE_OP_STORE;
		} else if (!sample->mapping && sample->raw.op != TRACE_OP_OTHER) {
			study->kernel_unattributed += sample->raw.flags & TRACE_KERNEL;
		}
	}
	for (size_t i = 0; i < nr_stores; i++)
		watch_store(study, &samples[stores[i].index], stores[i].init);
}

static int consume(void *context, const struct replay_sample *samples, size_t count)
{
	struct study *study = context;
	const struct replay *replay = study->query->replay;

	vec_at(&study->sketches, replay_count(replay, REPLAY_OBJECTS) - 1);
	vec_at(&study->sites, replay_count(replay, REPLAY_SITES) - 1);
	for (size_t i = 0; i < count; i += GROUP)
		add_group(study, samples + i, min(count - i, (size_t)GROUP));
	if (study->flags & STUDY_MATRIX)
		matrix_add(&study->matrix, samples, count);
	return 0;
}

static void credit_line(struct study *study, u32 index)
{
	const struct watched_line *line = &study->watch.lines.items[index];

	for (int byte = 0; byte < LINE_SIZE; byte++) {
		struct contention *contention;
		u32 slot;

		if (!line->objects[byte])
			continue;
		slot = hashmap_intern(&study->contention_index, line->objects[byte], 0);
		contention = vec_at(&study->contentions, slot);
		contention->stores += line->writers.threads[byte].lead;
		if (line->writers.stores > contention->line_stores) {
			contention->line = index;
			contention->line_stores = line->writers.stores;
		}
	}
}

static void chain_blocks(struct study *study)
{
	study->next_block = xcalloc(study->sketches.count + 1, sizeof(u32));
	for (u32 object = study->sketches.count; object-- > 1;) {
		u32 id = replay_object(study->query->replay, object)->site;
		struct site_use *site = vec_at(&study->sites, id);

		if (!study->sketches.items[object].samples)
			continue;
		study->next_block[object] = site->first_block;
		site->first_block = object;
	}
}

struct cell study_lost_share(const struct study *study)
{
	const struct trace_info *info = study->query->info;

	return cell_percent(info->totals.lost, (double)info->totals.lost + info->samples);
}

static bool has_whole_objects(const struct study *study)
{
	u64 whole = 0;

	for (u32 object = 1; object < study->sketches.count && whole < MIN_SAMPLES; object++) {
		const struct sketch *sketch = &study->sketches.items[object];
		u64 kept = sketch->usage ? study->usages.items[sketch->usage - 1].tally.samples :
					   sketch->samples;

		if (!cuts_spoil_object(&study->cuts, object, kept))
			whole += kept;
	}
	return whole >= MIN_SAMPLES;
}

static bool is_blind_to_stores(const struct study *study)
{
	const struct trace_machine *machine = &study->query->info->machine;
	const struct query_totals *totals = &study->query->totals;

	/* Beside Intel's threshold for loads, perf may have had a second event for stores. */
	if (machine->min_latency && !strcmp(machine->engine ?: "", "ibs"))
		return true;
	return !totals->seen_store || (!totals->tally.stores && study->cuts.total);
}

static enum doubt find_doubt(const struct study *study)
{
	const struct query *query = study->query;
	const struct query_totals *totals = &query->totals;

	if (query->info->totals.lost && study_lost_share(study).real > 100 * MAX_LOST)
		return DOUBT_MANY_LOST;
	if (totals->accesses < MIN_SAMPLES)
		return DOUBT_FEW_SAMPLES;
	if (totals->addressed < MIN_SAMPLES)
		return DOUBT_NO_ADDRESSES;
	if (totals->tally.local + totals->tally.remote < MIN_SAMPLES)
		return DOUBT_NO_NODES;
	if (cuts_spoil_run(&study->cuts, totals->accesses) && !has_whole_objects(study))
		return DOUBT_FILTERED;
	return DOUBT_NONE;
}

int study_run(struct study *study, struct query *query, u32 flags)
{
	int status;

	*study = (struct study){
		.query = query,
		.flags = flags,
		.emulated = query->info->machine.flags & TRACE_EMULATED,
	};
	query->drops = &study->cuts.objects;
	status = query_run(query, STUDY_WANTS, consume, study);
	query->drops = NULL;
	if (status) {
		study_free(study);
		return EXIT_FAILURE;
	}
	for (u32 i = 0; i < study->watch.lines.count; i++)
		if (line_is_falsely_shared(&study->watch.lines.items[i].writers, study->emulated))
			credit_line(study, i);
	if (flags & STUDY_SITES)
		chain_blocks(study);
	cuts_settle(study);
	study->blind_to_stores = is_blind_to_stores(study);
	study->doubt = find_doubt(study);
	/* Processors often name no level for a store, so it is the loads that tell. */
	study->likely = query->totals.tally.levelled <= query->totals.tally.loads / 2;
	return 0;
}

void study_free(struct study *study)
{
	vec_for_each(usage, &study->usages)
		usage_free(usage);
	vec_free(&study->usages);
	vec_free(&study->sketches);
	vec_free(&study->sites);
	vec_free(&study->contentions);
	hashmap_free(&study->contention_index);
	line_watch_free(&study->watch);
	cuts_free(&study->cuts);
	matrix_free(&study->matrix);
	free(study->next_block);
}

const struct usage *study_usage(const struct study *study, u32 object, struct usage *room)
{
	const struct sketch *sketch = &study->sketches.items[object];

	if (sketch->usage)
		return &study->usages.items[sketch->usage - 1];
	usage_from_sketch(room, sketch);
	return room;
}

const struct contention *study_contention(const struct study *study, u32 object)
{
	u32 index = hashmap_get(&study->contention_index, object, 0);

	return index ? &study->contentions.items[index] : NULL;
}

char *study_warning(const struct study *study)
{
	const struct query *query = study->query;

	switch (study->doubt) {
	case DOUBT_FEW_SAMPLES:
		return xasprintf("too few samples (%llu) for advice: %s", query->totals.accesses,
				 query->filtered ? "loosen the filters, or record for longer" :
				 "record for longer, or with a smaller period (-c)");
	case DOUBT_MANY_LOST:
		return xasprintf("too many samples were lost (%s) for advice: %s",
				 READABLE(study_lost_share(study)),
				 "record again with a larger period (-c)");
	case DOUBT_NO_ADDRESSES:
		return xstrdup("too few samples have a data address for advice: see --by function");
	case DOUBT_NO_NODES:
		return xstrdup("too few samples know their page's node for advice: see --by level");
	case DOUBT_FILTERED:
		return xasprintf("the filters leave out too many of the objects' accesses for advice: %s",
				 KEEP_WHOLE);
	default:
		return NULL;
	}
}

static void set_intervals(const struct study *study, struct document *document)
{
	const struct tally *run = &study->query->totals.tally;
	struct share pages = share_of(run->remote, run->local + run->remote);
	struct share dram = share_of(run->remote_dram, run->local_dram + run->remote_dram);

	document_set(document, "remote_percent_low", cell_share(pages.low));
	document_set(document, "remote_percent_high", cell_share(pages.high));
	document_set(document, "remote_dram_percent_low", cell_share(dram.low));
	document_set(document, "remote_dram_percent_high", cell_share(dram.high));
}

void study_describe(const struct study *study, struct document *document)
{
	char *warning = study_warning(study);

	set_intervals(study, document);
	document_set(document, "advice_withheld", cell_bool(warning));
	if (warning)
		document_add_note(document, "Warning: %s.", warning);
	else if (study->likely)
		document_add_note(document, "Verdicts are only likely: %s.",
				  "the samples do not tell cache hits from traffic");
	if (!warning && study->cuts.total)
		document_add_note(document, "The filters leave out %s of objects. Those that lost over %.0f%% have no pattern or advice: %s.",
				  COUNTED(study->cuts.total, "sample", "samples"), 100 * MAX_CUT,
				  KEEP_WHOLE);
	free(warning);
}
