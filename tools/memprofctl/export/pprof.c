// SPDX-License-Identifier: GPL-2.0
/*
 * The pprof export. Samples with the same stack and labels are summed. Locations have no
 * addresses, so that profiles of different runs and machines merge by name.
 *
 * Protocol buffers that follow each other merge, so each item is written as a profile of its own
 * as soon as it is known, and nothing is held but the sums.
 */
#include <unistd.h>
#include <zlib.h>

#include "cli/message.h"
#include "cli/text.h"
#include "export/export.h"
#include "filter/label.h"
#include "pprof.pb-c.h"
#include "util/strtab.h"

enum { SAMPLES, REMOTE, REMOTE_DRAM, LATENCY, NR_VALUES };

/* It has no padding, since its bytes are the key. */
struct group {
	u32 stack, site;
	u16 cpu_node, mem_node;
	u8 op, level;
	u16 unused;
	const char *comm;
};

struct profile {
	struct query *query;
	gzFile file;
	DECLARE_VEC(u8, buffer);
	struct strtab groups, strings, mappings, functions, locations;
	DECLARE_VEC(struct tally, tallies);	/* by group */
};

static void put(struct profile *out, const Pprof__Profile *part)
{
	vec_reserve(&out->buffer, pprof__profile__get_packed_size(part) + 1);
	gzwrite(out->file, out->buffer.items, pprof__profile__pack(part, out->buffer.items));
}

/* Writes a profile that has only these fields. */
#define PROFILE_BASE	PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor)
#define PUT(out, ...)	put(out, &(Pprof__Profile){ .base = PROFILE_BASE, __VA_ARGS__ })

/* Index 0 is the empty string, which also stands for NULL. */
static s64 string_index(struct profile *out, const char *text)
{
	size_t known = out->strings.entries.count;
	u32 id = strtab_add(&out->strings, text ?: "");

	if (id > known) {
		char *safe = text_safe(text ?: "");

		PUT(out, .n_strings = 1, .strings = &safe);
		free(safe);
	}
	return id - 1;
}

/* Numbers @key in @table, and returns whether it is new there. */
static bool is_new(struct strtab *table, const void *key, size_t size, uint64_t *id)
{
	size_t known = table->entries.count;

	*id = strtab_add_bytes(table, key, size);
	return *id > known;
}

static u64 mapping_id(struct profile *out, const char *module)
{
	Pprof__Mapping mapping = PPROF__MAPPING__INIT, *list = &mapping;

	mapping.file = string_index(out, module);
	/* These keep pprof from looking for the binary. */
	mapping.has_functions = true;
	mapping.has_files = true;
	mapping.has_lines = true;
	mapping.has_inlining = true;
	if (is_new(&out->mappings, &mapping.file, sizeof(mapping.file), &mapping.id))
		PUT(out, .n_mappings = 1, .mappings = &list);
	return mapping.id;
}

static u64 function_id(struct profile *out, const struct replay_frame *frame)
{
	Pprof__Function function = PPROF__FUNCTION__INIT, *list = &function;
	s64 key[2];

	function.name = string_index(out, frame->function ?: UNKNOWN_NAME);
	function.file = string_index(out, frame->file);
	key[0] = function.name;
	key[1] = function.file;
	if (is_new(&out->functions, key, sizeof(key), &function.id))
		PUT(out, .n_functions = 1, .functions = &list);
	return function.id;
}

static u64 location_id(struct profile *out, const struct replay_frame *frame)
{
	Pprof__Location location = PPROF__LOCATION__INIT, *list = &location;
	Pprof__Line line = PPROF__LINE__INIT, *lines = &line;
	u64 key[] = { mapping_id(out, frame->module), function_id(out, frame), frame->line };

	location.mapping = key[0];
	line.function = key[1];
	line.line = key[2];
	location.n_lines = 1;
	location.lines = &lines;
	if (is_new(&out->locations, key, sizeof(key), &location.id))
		PUT(out, .n_locations = 1, .locations = &list);
	return location.id;
}

static int sum_batch(void *context, const struct replay_sample *samples, size_t count)
{
	struct profile *out = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		struct group group = {
			replay_stack(out->query->replay, sample), sample->site,
			sample->raw.cpu_node, sample->raw.mem_node, sample->raw.op,
			sample->raw.level, 0, sample->comm,
		};
		u32 id = strtab_add_bytes(&out->groups, &group, sizeof(group));

		tally_add(vec_at(&out->tallies, id), sample);
	}
	return 0;
}

static const char *node_text(char text[8], u16 node)
{
	snprintf(text, 8, "%u", node);
	return node == TRACE_NO_NODE ? NULL : text;
}

/* An object's label is its site's name: the number of a block means nothing in another run. */
static void put_sample(struct profile *out, const struct group *group, const struct tally *tally)
{
	const struct replay_site *site = replay_site(out->query->replay, group->site);
	struct replay_stack stack = replay_frames(out->query->replay, group->stack);
	static const struct replay_frame nowhere;
	char cpu_node[8], mem_node[8];
	const char *texts[][2] = {
		{ "host", out->query->info->machine.host },
		{ "node", node_text(mem_node, group->mem_node) },
		{ "cpu_node", node_text(cpu_node, group->cpu_node) },
		{ "locality", tally->local ? "local" : tally->remote ? "remote" : NULL },
		{ "object", site->name },
		{ "kind", replay_kind_name(site->kind) },
		{ "op", trace_op_name(group->op) },
		{ "level", trace_level_name(group->level) },
		{ "thread", group->comm },
	};
	int64_t values[] = { tally->samples, tally->remote, tally->remote_dram, tally->latency };
	Pprof__Label labels[ARRAY_SIZE(texts)], *label_list[ARRAY_SIZE(texts)];
	Pprof__Sample sample = PPROF__SAMPLE__INIT, *list = &sample;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (!texts[i][1] || !*texts[i][1])
			continue;
		pprof__label__init(&labels[i]);
		labels[i].key = string_index(out, texts[i][0]);
		labels[i].text = string_index(out, texts[i][1]);
		label_list[sample.n_labels++] = &labels[i];
	}
	if (!stack.depth)
		stack = (struct replay_stack){ &nowhere, 1 };
	sample.labels = label_list;
	sample.n_values = NR_VALUES;
	sample.values = values;
	sample.locations = xcalloc(stack.depth, sizeof(*sample.locations));
	sample.n_locations = stack.depth;
	for (u32 i = 0; i < stack.depth; i++)
		sample.locations[i] = location_id(out, &stack.frames[i]);
	PUT(out, .n_samples = 1, .samples = &list);
	free(sample.locations);
}

static void put_header(struct profile *out)
{
	static const char *const names[NR_VALUES + 1][2] = {
		{ "samples", "count" }, { "remote", "count" }, { "remote_dram", "count" },
		{ "latency", "cycles" },
		/* The same for every engine, or pprof would refuse to merge their profiles. */
		{ "period", "count" },
	};
	const struct trace_info *info = out->query->info;
	Pprof__Unit units[NR_VALUES + 1], *list[NR_VALUES + 1];
	Pprof__Profile header = PPROF__PROFILE__INIT;
	struct document about = {};

	string_index(out, "");
	for (int i = 0; i <= NR_VALUES; i++) {
		pprof__unit__init(&units[i]);
		units[i].what = string_index(out, names[i][0]);
		units[i].unit = string_index(out, names[i][1]);
		list[i] = &units[i];
	}
	header.n_columns = NR_VALUES;
	header.columns = list;
	header.default_column = units[SAMPLES].what;
	header.period_unit = &units[NR_VALUES];
	header.period = info->machine.period;
	header.start_ns = info->machine.start_realtime;
	header.duration_ns = out->query->totals.last_time - out->query->totals.first_time;
	put(out, &header);

	query_describe(out->query, &about);
	for (size_t i = 0; i < about.note_count; i++) {
		int64_t comment = string_index(out, about.notes[i]);

		PUT(out, .n_comments = 1, .comments = &comment);
	}
	document_free(&about);
}

static int write_profile(struct profile *out, const struct output *output)
{
	int failure;

	out->file = alloc_checked(gzdopen(dup(output->fd), "wb"));
	put_header(out);
	for (u32 id = 1; id < out->tallies.count; id++)
		put_sample(out, (const struct group *)strtab_get(&out->groups, id),
			   &out->tallies.items[id]);
	gzerror(out->file, &failure);
	if (gzclose(out->file) != Z_OK || failure)
		return msg_error("cannot write %s: %m", output->path);
	return 0;
}

int export_pprof(struct query *query, const char *path)
{
	struct profile out = { query };
	struct output output;
	int status = query_open_output(query, &output, path);

	if (status)
		return status;
	status = query_run(query, REPLAY_FUNCTION | REPLAY_OBJECT | TRACE_FIELD_LATENCY |
			   TRACE_FIELD_CHAIN, sum_batch, &out) ?: write_profile(&out, &output);
	strtab_free(&out.groups);
	strtab_free(&out.strings);
	strtab_free(&out.mappings);
	strtab_free(&out.functions);
	strtab_free(&out.locations);
	vec_free(&out.tallies);
	vec_free(&out.buffer);
	if (!status)
		return output_close(&output);
	output_discard(&output);
	return status;
}
