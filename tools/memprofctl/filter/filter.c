// SPDX-License-Identifier: GPL-2.0
#include "cli/message.h"
#include "filter/filter.h"
#include "filter/label.h"
#include "filter/pattern.h"
#include "filter/settings.h"
#include "util/vec.h"

static const struct filter_settings *const settings = &filter_settings;

/* Names are compared once for each thing, not once for each sample. */
enum answer { NOT_ASKED, NO, YES };

struct answers {
	DECLARE_VEC(u8, by_id);
};

/* Threads and processes are renamed, so their answer holds only for the names that it was for. */
struct task_answer {
	const char *comm, *process_comm, *path;
	enum answer answer;
};

struct filter {
	const struct replay *replay;
	const struct sharing *sharing;
	DECLARE_VEC(struct task_answer, threads);
	struct answers lines, objects, sites, mappings;
};

bool filter_is_set(void)
{
	return settings->by_task || settings->by_code || settings->by_data || settings->by_access ||
	       settings->by_sharing;
}

u32 filter_wants(void)
{
	return (settings->by_code ? REPLAY_FUNCTION : 0) |
	       (settings->by_data || settings->by_sharing ? REPLAY_OBJECT : 0) |
	       (settings->user ? TRACE_FIELD_IP : 0) |
	       (settings->addresses.count ? TRACE_FIELD_ADDR : 0) |
	       (settings->latencies.count ? TRACE_FIELD_LATENCY : 0);
}

struct filter *filter_new(const struct replay *replay, const struct sharing *sharing)
{
	struct filter *filter = xcalloc(1, sizeof(*filter));

	filter->replay = replay;
	filter->sharing = sharing;
	return filter;
}

void filter_free(struct filter *filter)
{
	if (!filter)
		return;
	vec_free(&filter->threads);
	vec_free(&filter->lines.by_id);
	vec_free(&filter->objects.by_id);
	vec_free(&filter->sites.by_id);
	vec_free(&filter->mappings.by_id);
	free(filter);
}

/* An unknown value is in no list, however wide. */
static bool listed(const struct range_list *list, u64 value, u64 unknown)
{
	return !list->count || (value != unknown && range_list_has(list, value));
}

/* For a pair of flags like --loads and --stores: with both, either will do. */
static bool either(bool want_a, bool is_a, bool want_b, bool is_b)
{
	return (!want_a && !want_b) || (want_a && is_a) || (want_b && is_b);
}

static bool line_matches(const struct replay *replay, u32 id)
{
	const struct replay_line *line = replay_line(replay, id);
	const char *function = replay_function(replay, line->function)->name;

	return patterns_match(&settings->functions, function ?: UNKNOWN_NAME) ||
	       patterns_match(&settings->functions, line->inlined);
}

static bool object_matches(const struct replay *replay, u32 id)
{
	const struct replay_object *object = replay_object(replay, id);
	char *label = object_label(replay, id);
	bool matches = patterns_match(&settings->objects, object->name ?: UNKNOWN_NAME);

	if (object->kind == REPLAY_HEAP)
		matches = matches || patterns_match(&settings->objects, label) ||
			  patterns_match(&settings->objects, strrchr(label, '#'));
	free(label);
	return matches;
}

static bool site_matches(const struct replay *replay, u32 id)
{
	const struct replay_site *site = replay_site(replay, id);
	char *source = source_label(site->file, site->line);
	char *whole = site->file ? xasprintf("%s:%u", site->file, site->line) : NULL;
	bool matches = patterns_match(&settings->sites, site->name ?: UNKNOWN_NAME) ||
		       patterns_match(&settings->sites, site->function) ||
		       patterns_match(&settings->sites, source) ||
		       patterns_match(&settings->sites, whole);

	free(source);
	free(whole);
	return matches;
}

static bool mapping_matches(const struct replay *replay, u32 id)
{
	return patterns_match(&settings->mappings,
			      replay_mapping(replay, id)->name ?: UNKNOWN_NAME);
}

static bool ask(const struct filter *filter, struct answers *answers, u32 id,
		bool (*matches)(const struct replay *replay, u32 id))
{
	u8 *answer = vec_at(&answers->by_id, id);

	if (*answer == NOT_ASKED)
		*answer = matches(filter->replay, id) ? YES : NO;
	return *answer == YES;
}

static bool names_pass(struct filter *filter, const struct replay_sample *sample)
{
	const struct replay_process *process = replay_process(filter->replay, sample->process);
	struct task_answer *task = vec_at(&filter->threads, sample->thread);

	if (task->answer == NOT_ASKED || task->comm != sample->comm ||
	    task->process_comm != process->comm || task->path != process->path) {
		bool passes = !settings->programs.count ||
			      patterns_match_comm(&settings->programs, process->comm) ||
			      patterns_match(&settings->programs, process->path);

		passes &= !settings->comms.count ||
			  patterns_match_comm(&settings->comms, sample->comm);
		*task = (struct task_answer){ sample->comm, process->comm, process->path,
					      passes ? YES : NO };
	}
	return task->answer == YES;
}

static bool task_passes(struct filter *filter, const struct replay_sample *sample)
{
	const struct trace_sample *raw = &sample->raw;
	bool in_kernel = raw->flags & TRACE_KERNEL;

	return listed(&settings->pids, raw->pid, TRACE_NO_ID) &&
	       listed(&settings->tids, raw->tid, TRACE_NO_ID) &&
	       listed(&settings->cpus, raw->cpu, TRACE_NO_ID) &&
	       listed(&settings->cpu_nodes, raw->cpu_node, TRACE_NO_NODE) &&
	       either(settings->user, raw->ip && !in_kernel, settings->kernel, in_kernel) &&
	       (!(settings->programs.count + settings->comms.count) || names_pass(filter, sample));
}

static bool access_passes(const struct replay_sample *sample)
{
	const struct trace_sample *raw = &sample->raw;

	return either(settings->local, replay_is_local(sample),
		      settings->remote, replay_is_remote(sample)) &&
	       either(settings->loads, raw->op == TRACE_OP_LOAD,
		      settings->stores, raw->op == TRACE_OP_STORE) &&
	       (!settings->levels ||
		(raw->level < TRACE_NR_LEVELS && (settings->levels & BIT(raw->level)))) &&
	       listed(&settings->mem_nodes, raw->mem_node, TRACE_NO_NODE) &&
	       listed(&settings->latencies, raw->latency, 0) &&
	       listed(&settings->addresses, raw->addr, 0);
}

static bool data_passes(struct filter *filter, const struct replay_sample *sample)
{
	bool on_stack = sample->kind == REPLAY_STACK;

	return either(settings->stack, on_stack, settings->no_stack, !on_stack) &&
	       (!settings->kinds || (settings->kinds & BIT(sample->kind))) &&
	       (!settings->sites.count ||
		ask(filter, &filter->sites, sample->site, site_matches)) &&
	       (!settings->mappings.count ||
		ask(filter, &filter->mappings, sample->mapping, mapping_matches)) &&
	       (!settings->objects.count ||
		ask(filter, &filter->objects, sample->object, object_matches));
}

static bool object_passes(struct filter *filter, const struct replay_sample *sample)
{
	return (!settings->by_data || data_passes(filter, sample)) &&
	       (!filter->sharing || sharing_accepts(filter->sharing, sample->object));
}

static bool filter_accepts(struct filter *filter, const struct replay_sample *sample)
{
	return (!settings->by_access || access_passes(sample)) &&
	       (!settings->by_task || task_passes(filter, sample)) &&
	       (!settings->by_code || ask(filter, &filter->lines, sample->line, line_matches)) &&
	       object_passes(filter, sample);
}

static void count_dropped(struct filter *filter, const struct replay_sample *sample,
			  struct drops *drops)
{
	u32 *count;

	if (!sample->object || !object_passes(filter, sample))
		return;
	count = vec_at(drops, sample->object);
	*count += *count < U32_MAX;
}

size_t filter_apply(struct filter *filter, struct replay_sample *samples, size_t count,
		    struct drops *drops)
{
	size_t kept = 0;

	if (!filter_is_set())
		return count;
	for (size_t i = 0; i < count; i++) {
		if (filter_accepts(filter, &samples[i]))
			samples[kept++] = samples[i];
		else if (drops)
			count_dropped(filter, &samples[i], drops);
	}
	return kept;
}
