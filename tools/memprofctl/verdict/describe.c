// SPDX-License-Identifier: GPL-2.0
#include "verdict/describe.h"

#include <math.h>
#include <stdarg.h>

#include "filter/label.h"

#define MAX_NAMED_NODES		4
#define MAX_NAMED_THREADS	2
#define MAX_NAMED_OFFSETS	8

void phrase_add(char **text, const char *separator, const char *format, ...)
{
	char *more, *whole;
	va_list args;

	va_start(args, format);
	more = xvasprintf(format, args);
	va_end(args);
	whole = xasprintf("%s%s%s", *text ?: "", *text ? separator : "", more);
	free(*text);
	free(more);
	*text = whole;
}

void table_add_phrase(struct table *table, char *text)
{
	table_add(table, cell_text(text));
	free(text);
}

char *describe_share(struct share share)
{
	if (isnan(share.value))
		return xstrdup("unknown");
	return xasprintf("%.1f%% (%.1f-%.1f)", 100 * share.value, 100 * share.low,
			 100 * share.high);
}

char *describe_task(const struct replay *replay, u32 id)
{
	const struct replay_thread *thread = replay_thread(replay, id);

	if (!id || thread->tid == TRACE_NO_ID)
		return NULL;
	return xasprintf("%s/%u", thread->comm ?: "thread", thread->tid);
}

char *describe_node_ids(const struct node_counts *nodes)
{
	u64 total = node_counts_total(nodes);
	char *text = NULL;

	for (u32 node = 0; node < nodes->size; node++)
		if (node_counts_matter(nodes, node, total))
			phrase_add(&text, ",", "%u", node);
	return text;
}

char *describe_nodes(const struct node_counts *nodes)
{
	u32 named = node_counts_spread(nodes);
	u64 total = node_counts_total(nodes);
	char *text = NULL;

	if (named == 1)
		return xasprintf("node %u", node_counts_busiest(nodes));
	if (named > MAX_NAMED_NODES)
		return xasprintf("%u nodes (node %u most: %.0f%%)", named,
				 node_counts_busiest(nodes), 100 * node_counts_top_share(nodes));
	for (u32 node = 0; node < nodes->size; node++)
		if (node_counts_matter(nodes, node, total))
			phrase_add(&text, ", ", "%s%u (%.0f%%)", text ? "" : "nodes ", node,
				   100.0 * nodes->counts[node] / total);
	return text;
}

char *describe_name(const struct finding *finding)
{
	const struct replay *replay = finding->study->query->replay;
	char *label = finding->blocks == 1 ? object_label(replay, finding->object) : NULL;

	return label ?: xstrdup(replay_site(replay, finding->site)->name ?: UNKNOWN_NAME);
}

const struct replay_touch *finding_touch(const struct finding *finding)
{
	const struct replay *replay = finding->study->query->replay;

	return replay_touch(replay, finding->usage.survey.touch ?:
				    replay_object(replay, finding->object)->touch);
}

bool finding_has_moved(const struct finding *finding)
{
	return finding->usage.survey.moved;
}

char *describe_first_touch(const struct finding *finding)
{
	const struct replay *replay = finding->study->query->replay;
	const struct replay_object *object = replay_object(replay, finding->object);
	const struct replay_touch *touch = finding_touch(finding);
	const struct replay_line *line = replay_line(replay, touch->line);
	const char *function = line->inlined ?: replay_function(replay, line->function)->name;
	char *text = describe_task(replay, touch->thread), *source;

	if (!text)
		return NULL;
	source = source_label(line->file, line->line);
	if (function)
		phrase_add(&text, " ", "in %s", function);
	if (source)
		phrase_add(&text, " ", "(%s)", source);
	if (touch->cpu_node != TRACE_NO_NODE)
		phrase_add(&text, " ", "on node %u", touch->cpu_node);
	if (object->kind == REPLAY_HEAP && touch->time < object->alloc_time)
		phrase_add(&text, ", ", "before this block was allocated");
	free(source);
	return text;
}

char *describe_threads(const struct finding *finding)
{
	struct thread_counts threads = finding->threads;
	char *text = NULL;
	u64 total = 0;

	for (int i = 0; i < USAGE_THREADS; i++)
		total += threads.slots[i].count;
	for (int named = 0; named <= MAX_NAMED_THREADS; named++) {
		typeof(*threads.slots) *busiest = threads.slots;
		char *name;

		for (int i = 1; i < USAGE_THREADS; i++)
			if (threads.slots[i].count > busiest->count)
				busiest = &threads.slots[i];
		if (busiest->count <= total / 20)
			break;
		busiest->count = 0;
		name = describe_task(finding->study->query->replay, busiest->id);
		if (name && named < MAX_NAMED_THREADS)
			phrase_add(&text, ", ", "%s", name);
		else if (text)
			phrase_add(&text, " ", "and others");
		free(name);
	}
	return text;
}

/* A byte of another object than the finding's is given as that object's name and its offset. */
static void add_offset(char **text, const struct finding *finding, const struct watched_line *line,
		       unsigned int byte)
{
	const struct replay *replay = finding->study->query->replay;
	u32 object = line->objects[byte];
	u64 base = line->is_offset ? 0 : replay_object(replay, object)->start;
	char *label = object != finding->contended ? object_label(replay, object) : NULL;

	phrase_add(text, ", ", "%s%s%llu", label ?: "", label ? "+" : "",
		   line->start + byte - base);
	free(label);
}

char *describe_offsets(const struct finding *finding)
{
	const struct study *study = finding->study;
	const struct contention *contention = study_contention(study, finding->contended);
	const struct watched_line *line = NULL;
	const struct line_writers *writers;
	struct usage room = {};
	char *text = NULL;
	u32 last = 0, named = 0;

	if (finding->pattern != PATTERN_FALSE_SHARING)
		return NULL;
	if (contention)
		line = &study->watch.lines.items[contention->line];
	writers = line ? &line->writers : study_usage(study, finding->contended, &room)->folded;

	/* Of each writer's run of bytes, the first is the one to align. */
	for (unsigned int byte = 0; byte < LINE_SIZE; byte++) {
		u32 thread = writers->threads[byte].leader;
		char *name;

		if (!line_byte_matters(writers, byte) || thread == last)
			continue;
		last = thread;
		if (named++ == MAX_NAMED_OFFSETS) {
			phrase_add(&text, " ", "and more");
			break;
		}
		if (line)
			add_offset(&text, finding, line, byte);
		else
			phrase_add(&text, ", ", "%u", byte);
		name = describe_task(study->query->replay, thread);
		if (name)
			phrase_add(&text, " ", "(%s)", name);
		free(name);
	}
	if (!line)
		phrase_add(&text, " ", "of each line");
	usage_free(&room);
	return text;
}
