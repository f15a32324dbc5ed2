// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cli/command.h"
#include "cli/output.h"
#include "dump/samples.h"
#include "filter/label.h"
#include "filter/query.h"
#include "render/render.h"
#include "util/vec.h"

#define DUMP_WANTS (REPLAY_FUNCTION | REPLAY_OBJECT | TRACE_ALL_FIELDS)
#define ENOUGH (-1)

enum field {
	TIME, CPU, CPU_NODE, PID, TID, COMM, IP, FUNCTION, ADDR, PHYS, MEM_NODE, OP, LEVEL, LATENCY,
	OBJECT, KIND, OFFSET, SITE, MAPPING, MODULE, SOURCE_FILE, SOURCE_LINE, MODE, WIDTH,
	PAGE_BYTES, FLAGS, SP, IBS_DATA, IBS_DATA2, IBS_DATA3, CALLERS,
	/* Only in a flow */
	GAP, PREVIOUS_TID, NR_FIELDS
};

static const struct column columns[NR_FIELDS + 1] = {
	[TIME]		= { "time_ns", "Time", 0, 15 },
	[CPU]		= { "cpu", "CPU", 0, 3 },
	[CPU_NODE]	= { "cpu_node", "On", 0, 2 },
	[PID]		= { "pid", "PID", COLUMN_OPTIONAL, 7 },
	[TID]		= { "tid", "TID", 0, 7 },
	[COMM]		= { "comm", "Thread", COLUMN_OPTIONAL, -15 },
	[IP]		= { "ip", "IP", COLUMN_OPTIONAL, 18 },
	[FUNCTION]	= { "function", "Function", COLUMN_OPTIONAL, -24 },
	[ADDR]		= { "addr", "Address", 0, 18 },
	[PHYS]		= { "phys", NULL, COLUMN_DATA_ONLY },
	[MEM_NODE]	= { "mem_node", "At", 0, 2 },
	[OP]		= { "op", "Op", 0, -5 },
	[LEVEL]		= { "level", "Level", 0, -12 },
	[LATENCY]	= { "latency", "Cycles", 0, 6 },
	[OBJECT]	= { "object", "Object" },
	[KIND]		= { "kind", NULL, COLUMN_DATA_ONLY },
	[OFFSET]	= { "offset", NULL, COLUMN_DATA_ONLY },
	[SITE]		= { "site", NULL, COLUMN_DATA_ONLY },
	[MAPPING]	= { "mapping", NULL, COLUMN_DATA_ONLY },
	[MODULE]	= { "module", NULL, COLUMN_DATA_ONLY },
	[SOURCE_FILE]	= { "file", NULL, COLUMN_DATA_ONLY },
	[SOURCE_LINE]	= { "line", NULL, COLUMN_DATA_ONLY },
	[MODE]		= { "mode", NULL, COLUMN_DATA_ONLY },
	[WIDTH]		= { "width", NULL, COLUMN_DATA_ONLY },
	[PAGE_BYTES]	= { "page_size", NULL, COLUMN_DATA_ONLY },
	[FLAGS]		= { "flags", NULL, COLUMN_DATA_ONLY },
	[SP]		= { "sp", NULL, COLUMN_DATA_ONLY },
	[IBS_DATA]	= { "ibs_data", NULL, COLUMN_DATA_ONLY },
	[IBS_DATA2]	= { "ibs_data2", NULL, COLUMN_DATA_ONLY },
	[IBS_DATA3]	= { "ibs_data3", NULL, COLUMN_DATA_ONLY },
	[CALLERS]	= { "callers", NULL, COLUMN_BELOW },
	[GAP]		= { "gap_ns", NULL, COLUMN_DATA_ONLY },
	[PREVIOUS_TID]	= { "previous_tid", NULL, COLUMN_DATA_ONLY },
	[NR_FIELDS]	= {}
};

static const struct {
	u8 bit;
	const char *name;
} flag_names[] = {
	{ TRACE_LOCKED, "locked" },
	{ TRACE_ALSO_LOAD, "also-load" },
	{ TRACE_L1_MISS, "l1-miss" },
	{ TRACE_TLB_MISS, "tlb-miss" },
	{ TRACE_DIRTY_HIT, "dirty-hit" },
};

static struct {
	int format;
	const char *output;
	uint64_t limit;
} settings;

struct dump {
	struct query query;
	struct row_stream rows;
	DECLARE_VEC(const char *, callers);
	struct column columns[NR_FIELDS + 1];
	u64 previous_time;
	u32 previous_tid;
};

static struct cell known_address(u64 address)
{
	return cell_if(address, cell_address(address));
}

static void describe_raw(const struct trace_sample *raw, struct cell *cells)
{
	bool has_ibs = raw->ibs[0] | raw->ibs[1] | raw->ibs[2];

	cells[TIME] = cell_time(raw->time);
	cells[CPU] = cell_trace_id(raw->cpu);
	cells[CPU_NODE] = cell_node(raw->cpu_node);
	cells[PID] = cell_trace_id(raw->pid);
	cells[TID] = cell_trace_id(raw->tid);
	cells[IP] = known_address(raw->ip);
	cells[ADDR] = known_address(raw->addr);
	cells[PHYS] = known_address(raw->phys);
	cells[MEM_NODE] = cell_node(raw->mem_node);
	cells[OP] = cell_text(trace_op_name(raw->op));
	cells[LEVEL] = cell_text(trace_level_name(raw->level));
	cells[LATENCY] = cell_nonzero(raw->latency);
	cells[MODE] = cell_text(replay_mode_name(raw));
	cells[WIDTH] = cell_nonzero(raw->width);
	cells[PAGE_BYTES] = cell_if(raw->page_shift, cell_bytes(1ULL << sample_page_shift(raw)));
	cells[SP] = known_address(raw->sp);
	for (size_t i = 0; i < ARRAY_SIZE(raw->ibs); i++)
		cells[IBS_DATA + i] = cell_if(has_ibs, cell_address(raw->ibs[i]));
}

static void describe_names(const struct replay *replay, const struct replay_sample *sample,
			   struct cell *cells)
{
	const struct replay_function *function = replay_function(replay, sample->function);
	const struct replay_line *line = replay_line(replay, sample->line);

	cells[COMM] = cell_text(sample->comm);
	cells[FUNCTION] = cell_text(function->name);
	cells[MODULE] = cell_text(function->module);
	cells[SOURCE_FILE] = cell_text(line->file);
	cells[SOURCE_LINE] = cell_nonzero(line->line);
	cells[KIND] = cell_text(replay_kind_name(sample->kind));
	cells[OFFSET] = cell_if(sample->object, cell_count(sample->offset));
	cells[SITE] = cell_text(replay_site(replay, sample->site)->function);
	cells[MAPPING] = cell_text(replay_mapping(replay, sample->mapping)->name);
}

static struct cell list_callers(struct dump *dump, const struct replay_sample *sample)
{
	struct replay_stack callers = replay_callers(dump->query.replay, sample);

	if (!sample->raw.chain.depth)
		return cell_unknown();
	dump->callers.count = 0;
	for (u32 i = 0; i < callers.depth; i++)
		vec_push(&dump->callers, callers.frames[i].function ?: UNKNOWN_NAME);
	vec_push(&dump->callers, NULL);
	return cell_list(dump->callers.items);
}

static void dump_sample(struct dump *dump, const struct replay_sample *sample)
{
	char *object = object_label(dump->query.replay, sample->object);
	const char *flags[ARRAY_SIZE(flag_names) + 1] = {};
	struct cell cells[NR_FIELDS];
	size_t flag_count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++)
		if (sample->raw.flags & flag_names[i].bit)
			flags[flag_count++] = flag_names[i].name;
	describe_raw(&sample->raw, cells);
	describe_names(dump->query.replay, sample, cells);
	cells[OBJECT] = cell_text(object);
	cells[FLAGS] = cell_list(flags);
	cells[CALLERS] = list_callers(dump, sample);
	cells[GAP] =
		cell_if(dump->rows.row_count, cell_time(sample->raw.time - dump->previous_time));
	cells[PREVIOUS_TID] = cell_if(dump->rows.row_count, cell_trace_id(dump->previous_tid));
	dump->previous_time = sample->raw.time;
	dump->previous_tid = sample->raw.tid;
	row_stream_add(&dump->rows, cells);
	free(object);
}

/* JSON ends with a summary of every sample, so only the other formats can stop at the limit. */
static int dump_batch(void *context, const struct replay_sample *samples, size_t count)
{
	struct dump *dump = context;

	for (size_t i = 0; i < count; i++) {
		if (settings.limit && dump->rows.row_count == settings.limit)
			return settings.format == FORMAT_JSON ? 0 : ENOUGH;
		dump_sample(dump, &samples[i]);
	}
	/* Closing the output reports the error. */
	return ferror(dump->rows.out) ? ENOUGH : 0;
}

static int write_dump(struct dump *dump, struct output *output)
{
	struct document about = {};

	dump->query.quiet = isatty(output->fd);
	row_stream_begin(&dump->rows, output->stream, settings.format, dump->columns);
	if (query_run(&dump->query, DUMP_WANTS, dump_batch, dump) > 0) {
		output_discard(output);
		return EXIT_FAILURE;
	}
	query_describe(&dump->query, &about);
	row_stream_end(&dump->rows, &about);
	fflush(output->stream);
	for (size_t i = 0; settings.format != FORMAT_JSON && i < about.note_count; i++)
		msg_note("%s", about.notes[i]);
	document_free(&about);
	return output_close(output);
}

/* A flow's text leaves out what is the same in every row, to have room for the other party. */
static void choose_columns(struct column *chosen, enum sample_view view)
{
	static const enum field hidden[] = { CPU, PID, IP, ADDR };

	memcpy(chosen, columns, sizeof(columns));
	if (view == VIEW_DUMP) {
		chosen[GAP] = (struct column){};
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(hidden); i++)
		chosen[hidden[i]].flags = COLUMN_DATA_ONLY;
	chosen[OBJECT].width = -24;
	chosen[OFFSET] = (struct column){ "offset", "Offset", COLUMN_OPTIONAL, 10 };
	if (view == VIEW_THREAD_FLOW)
		chosen[COMM].flags = COLUMN_DATA_ONLY;
	else
		chosen[OBJECT].flags = COLUMN_OPTIONAL;
}

int print_samples(enum sample_view view)
{
	struct dump dump = {};
	struct output output;
	int status;

	choose_columns(dump.columns, view);
	if (query_open(&dump.query, NULL))
		return EXIT_FAILURE;
	status = query_open_output(&dump.query, &output, settings.output) ?:
		 write_dump(&dump, &output);
	vec_free(&dump.callers);
	query_close(&dump.query);
	return status;
}

const struct cli_option sample_options[] = {
	{ .include = query_options },
	{ 0, "format", FORMAT_CHOICES, "how to write the samples (default: text)",
	  NULL, &settings.format },
	{ 0, "limit", "N", "write only the first N samples (default: 0, for all)",
	  parse_number, &settings.limit },
	{ 'o', "output", "FILE", "write to FILE instead of standard output",
	  parse_text, &settings.output },
	{}
};
