// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "cli/progress.h"
#include "filter/filter.h"
#include "filter/query.h"
#include "filter/settings.h"

static void set_window(struct query *query)
{
	const struct window *window = &filter_settings.window;

	if (window_resolve(window, query->info->first_time, query->info->last_time, &query->from,
			   &query->to))
		msg_note("--time is read as timestamps; to count from the first sample, add a unit, as in 1s,2s");
	query->filtered = filter_is_set() || window->from.kind || window->to.kind;
}

int query_open(struct query *query, const char *path)
{
	struct error error;

	*query = (struct query){};
	query->reader = trace_reader_open(path ?: filter_settings.path, &error);
	if (!query->reader)
		return msg_error("%s", error.text);
	query->info = trace_reader_info(query->reader);
	query->replay = replay_new(query->reader);
	query->label = xasprintf("Reading %s", query->info->name);
	if (query->info->warning)
		msg_warning("%s", query->info->warning);
	set_window(query);
	return 0;
}

int query_open_output(const struct query *query, struct output *output, const char *path)
{
	struct stat trace, existing;

	if (path && !stat(path, &existing) && !stat(query->info->name, &trace) &&
	    existing.st_dev == trace.st_dev && existing.st_ino == trace.st_ino)
		return msg_error("%s is the trace that is being read; choose another -o", path);
	return output_open(output, path, 0);
}

static void forget_filter(struct query *query)
{
	filter_free(query->filter);
	sharing_free(query->sharing);
	query->filter = NULL;
	query->sharing = NULL;
}

void query_close(struct query *query)
{
	forget_filter(query);
	if (query->reader) {
		replay_free(query->replay);
		trace_reader_close(query->reader);
	}
	free(query->label);
	*query = (struct query){};
}

static void show_progress(const struct query *query, u64 time)
{
	u64 from = max(query->from, query->info->first_time);
	u64 to = min(query->to, query->info->last_time);

	if (from <= time && time <= to)
		progress_update(time - from, to - from ?: 1);
}

static void add_to_totals(struct query_totals *totals, const struct replay_sample *samples,
			  size_t count)
{
	u64 accesses = 0, addressed = 0, unattributed = 0;
	struct tally tally = {};

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		bool access = sample->raw.op != TRACE_OP_OTHER;

		tally_add(&tally, sample);
		accesses += access;
		addressed += access & (sample->raw.addr != 0);
		unattributed += access & sample->unattributed;
	}
	if (!totals->tally.samples)
		totals->first_time = samples[0].raw.time;
	totals->last_time = samples[count - 1].raw.time;
	tally_merge(&totals->tally, &tally);
	totals->accesses += accesses;
	totals->addressed += addressed;
	totals->unattributed += unattributed;
}

/* An op that also loads passes where only loads are sampled. */
static bool has_plain_store(const struct replay_sample *samples, size_t count)
{
	for (const struct replay_sample *sample = samples; sample < samples + count; sample++)
		if (sample->raw.op == TRACE_OP_STORE && !(sample->raw.flags & TRACE_ALSO_LOAD))
			return true;
	return false;
}

/* Without a filter yet, @consume gets every sample of the window. */
static int play(struct query *query,
		int (*consume)(void *context, const struct replay_sample *samples, size_t count),
		void *context)
{
	struct replay_sample *samples;
	struct error error;
	int count = 0, status = 0;

	query->totals = (struct query_totals){};
	if (replay_start(query->replay, query->wants, query->from, query->to, &error))
		return msg_error("%s", error.text);
	if (!query->quiet)
		progress_begin(query->label);
	while (!status && (count = replay_next(query->replay, &samples, &error)) > 0) {
		query->totals.seen += count;
		if (query->wants & REPLAY_OBJECT && !query->totals.seen_store)
			query->totals.seen_store = has_plain_store(samples, count);
		show_progress(query, samples[count - 1].raw.time);
		if (query->filter)
			count = filter_apply(query->filter, samples, count, query->drops);
		if (!count)
			continue;
		add_to_totals(&query->totals, samples, count);
		status = consume(context, samples, count);
	}
	progress_end();
	return count < 0 ? msg_error("%s", error.text) : status;
}

static int learn_sharing(void *sharing, const struct replay_sample *samples, size_t count)
{
	sharing_learn(sharing, samples, count);
	return 0;
}

int query_run(struct query *query, u32 wants,
	      int (*consume)(void *context, const struct replay_sample *samples, size_t count),
	      void *context)
{
	wants |= filter_wants();
	/* What the filter knows is by id, and ids hold only between passes that want the same. */
	if (!query->filter || wants != query->wants) {
		forget_filter(query);
		query->wants = wants;
		if (filter_settings.by_sharing) {
			query->sharing = sharing_new(query->replay);
			if (play(query, learn_sharing, query->sharing))
				return EXIT_FAILURE;
		}
		query->filter = filter_new(query->replay, query->sharing);
	}
	return play(query, consume, context);
}
