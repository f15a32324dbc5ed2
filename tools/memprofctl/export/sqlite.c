// SPDX-License-Identifier: GPL-2.0
/* The SQLite export. Ids are replay's; 0, which is "unknown" there, becomes NULL. */
#include <sqlite3.h>

#include "cli/message.h"
#include "cli/text.h"
#include "export/export.h"
#include "filter/label.h"
#include "util/vec.h"

#define SCHEMA_VERSION "1"

static const char schema[] =
	"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
	"PRAGMA user_version = " SCHEMA_VERSION "; BEGIN;"
	"CREATE TABLE info (key TEXT PRIMARY KEY, value);"
	"CREATE TABLE notes (note TEXT);"
	"CREATE TABLE processes (id INTEGER PRIMARY KEY, pid INTEGER, comm TEXT, program TEXT);"
	"CREATE TABLE threads (id INTEGER PRIMARY KEY, process INTEGER REFERENCES processes,\n"
	" tid INTEGER, comm TEXT);"
	"CREATE TABLE functions (id INTEGER PRIMARY KEY, name TEXT, module TEXT);"
	"CREATE TABLE sites (id INTEGER PRIMARY KEY, name TEXT, kind TEXT, function TEXT,\n"
	" file TEXT, line INTEGER);"
	"CREATE TABLE objects (id INTEGER PRIMARY KEY, name TEXT, kind TEXT,\n"
	" site INTEGER REFERENCES sites, process INTEGER REFERENCES processes, start INTEGER,\n"
	" size INTEGER, alloc_time_ns INTEGER, free_time_ns INTEGER,\n"
	" alloc_thread INTEGER REFERENCES threads, alloc_cpu INTEGER, alloc_stack INTEGER);"
	"CREATE TABLE frames (stack INTEGER, depth INTEGER, function TEXT, file TEXT, line INTEGER,\n"
	" PRIMARY KEY (stack, depth));"
	"CREATE TABLE samples (time_ns INTEGER, cpu INTEGER, cpu_node INTEGER,\n"
	" thread INTEGER REFERENCES threads, ip INTEGER, function INTEGER REFERENCES functions,\n"
	" stack INTEGER, mode TEXT, addr INTEGER, phys INTEGER, mem_node INTEGER,\n"
	" locality TEXT, op TEXT, level TEXT, latency INTEGER, object INTEGER REFERENCES objects,\n"
	" offset INTEGER);"
	"CREATE VIEW accesses AS SELECT time_ns, cpu, cpu_node, pid, tid, threads.comm, ip,\n"
	" functions.name AS function, addr, phys, mem_node, locality, op, level, latency,\n"
	" objects.name AS object, sites.function AS site FROM samples\n"
	" LEFT JOIN threads ON threads.id = thread\n"
	" LEFT JOIN processes ON processes.id = threads.process\n"
	" LEFT JOIN functions ON functions.id = samples.function\n"
	" LEFT JOIN objects ON objects.id = object LEFT JOIN sites ON sites.id = objects.site;";

struct database {
	sqlite3 *db;
	struct replay *replay;
	sqlite3_stmt *insert;	/* into the table that is being filled */
	int result;		/* the first failure; nothing more is written after it */
	DECLARE_VEC(bool, stack_used);
};

static void note_result(struct database *out, int result)
{
	if (!out->result && result != SQLITE_DONE)
		out->result = result;
}

static void begin_table(struct database *out, const char *table, int columns)
{
	char *sql = xasprintf("INSERT INTO %s VALUES (?%.*s)", table, 2 * (columns - 1),
				",?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?");

	sqlite3_finalize(out->insert);
	note_result(out, sqlite3_prepare_v2(out->db, sql, -1, &out->insert, NULL));
	free(sql);
}

/* Values are bound and never quoted, so no name can become SQL. */
static int bind_cell(sqlite3_stmt *insert, int column, const struct cell *cell)
{
	switch (cell->type) {
	case CELL_UNKNOWN:
	case CELL_LIST:
		return sqlite3_bind_null(insert, column);
	case CELL_TEXT:
		if (text_is_plain(cell->text))
			return sqlite3_bind_text(insert, column, cell->text, -1, SQLITE_STATIC);
		return sqlite3_bind_text(insert, column, text_safe(cell->text), -1, free);
	case CELL_REAL:
	case CELL_PERCENT:
		return sqlite3_bind_double(insert, column, cell->real);
	default:
		return sqlite3_bind_int64(insert, column, cell->number);
	}
}

static void add_row(struct database *out, const struct cell *cells)
{
	for (int i = 0; !out->result && i < sqlite3_bind_parameter_count(out->insert); i++)
		note_result(out, bind_cell(out->insert, i + 1, &cells[i]));
	if (out->result)
		return;
	note_result(out, sqlite3_step(out->insert));
	sqlite3_reset(out->insert);
}

static int add_samples(void *context, const struct replay_sample *samples, size_t count)
{
	struct database *out = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		const struct trace_sample *raw = &sample->raw;
		const char *locality = replay_is_local(sample) ? "local" :
				       replay_is_remote(sample) ? "remote" : NULL;
		u32 stack = replay_stack(out->replay, sample);

		*vec_at(&out->stack_used, stack) = true;
		add_row(out, (struct cell[]){
			cell_count(raw->time), cell_trace_id(raw->cpu), cell_node(raw->cpu_node),
			cell_nonzero(sample->thread), cell_nonzero(raw->ip),
			cell_nonzero(sample->function), cell_nonzero(stack),
			cell_text(replay_mode_name(raw)),
			cell_nonzero(raw->addr), cell_nonzero(raw->phys), cell_node(raw->mem_node),
			cell_text(locality), cell_text(trace_op_name(raw->op)),
			cell_text(trace_level_name(raw->level)), cell_nonzero(raw->latency),
			cell_nonzero(sample->object),
			cell_if(sample->object, cell_count(sample->offset)),
		});
	}
	return out->result ? -1 : 0;
}

static void add_tasks(struct database *out)
{
	begin_table(out, "processes", 4);
	for (u32 id = 1; id < replay_count(out->replay, REPLAY_PROCESSES); id++) {
		const struct replay_process *process = replay_process(out->replay, id);

		add_row(out, (struct cell[]){
			cell_count(id), cell_trace_id(process->pid),
			cell_text(process->comm), cell_text(process->path),
		});
	}
	begin_table(out, "threads", 4);
	for (u32 id = 1; id < replay_count(out->replay, REPLAY_THREADS); id++) {
		const struct replay_thread *thread = replay_thread(out->replay, id);

		add_row(out, (struct cell[]){
			cell_count(id), cell_nonzero(thread->process),
			cell_trace_id(thread->tid), cell_text(thread->comm),
		});
	}
}

static void add_frames(struct database *out, u64 id, struct replay_stack stack)
{
	for (u32 i = 0; i < stack.depth; i++)
		add_row(out, (struct cell[]){
			cell_count(id), cell_count(i), cell_text(stack.frames[i].function),
			cell_text(stack.frames[i].file), cell_nonzero(stack.frames[i].line),
		});
}

/* Allocations' stacks are numbered after those of the samples. 0 if there is none. */
static u64 origin_stack(const struct database *out, u32 origin)
{
	return replay_origin(out->replay, origin).depth ? out->stack_used.count + origin : 0;
}

static void add_stacks(struct database *out)
{
	bool *added = xcalloc(replay_count(out->replay, REPLAY_ORIGINS), sizeof(*added));

	begin_table(out, "frames", 5);
	for (u32 id = 1; id < out->stack_used.count; id++)
		if (out->stack_used.items[id])
			add_frames(out, id, replay_frames(out->replay, id));
	for (u32 id = 1; id < replay_count(out->replay, REPLAY_OBJECTS); id++) {
		u32 origin = replay_object(out->replay, id)->origin;

		if (!added[origin])
			add_frames(out, origin_stack(out, origin),
				   replay_origin(out->replay, origin));
		added[origin] = true;
	}
	free(added);
}

static void add_functions(struct database *out)
{
	begin_table(out, "functions", 3);
	for (u32 id = 1; id < replay_count(out->replay, REPLAY_FUNCTIONS); id++) {
		const struct replay_function *function = replay_function(out->replay, id);

		add_row(out, (struct cell[]){
			cell_count(id), cell_text(function->name),
			cell_text(function->module),
		});
	}
}

static void add_data(struct database *out)
{
	begin_table(out, "sites", 6);
	for (u32 id = 1; id < replay_count(out->replay, REPLAY_SITES); id++) {
		const struct replay_site *site = replay_site(out->replay, id);

		add_row(out, (struct cell[]){
			cell_count(id), cell_text(site->name),
			cell_text(replay_kind_name(site->kind)), cell_text(site->function),
			cell_text(site->file), cell_nonzero(site->line),
		});
	}
	begin_table(out, "objects", 12);
	for (u32 id = 1; id < replay_count(out->replay, REPLAY_OBJECTS); id++) {
		const struct replay_object *object = replay_object(out->replay, id);
		char *name = object_label(out->replay, id);

		add_row(out, (struct cell[]){
			cell_count(id), cell_text(name), cell_text(replay_kind_name(object->kind)),
			cell_nonzero(object->site), cell_nonzero(object->process),
			cell_count(object->start), cell_count(object->size),
			cell_nonzero(object->alloc_time), cell_nonzero(object->free_time),
			cell_nonzero(replay_allocator(object)), cell_id(object->cpu),
			cell_nonzero(origin_stack(out, object->origin)),
		});
		free(name);
	}
}

static void add_info(struct database *out, const struct query *query)
{
	struct document about = {};

	query_describe(query, &about);
	begin_table(out, "info", 2);
	for (size_t i = 0; i < about.summary_count; i++)
		add_row(out, (struct cell[]){
			cell_text(about.summary[i].key), about.summary[i].value,
		});
	begin_table(out, "notes", 1);
	for (size_t i = 0; i < about.note_count; i++)
		add_row(out, (struct cell[]){ cell_text(about.notes[i]) });
	document_free(&about);
}

static int fill(struct database *out, struct query *query)
{
	int status;

	note_result(out, sqlite3_exec(out->db, schema, NULL, NULL, NULL));
	begin_table(out, "samples", 17);
	status = query_run(query, REPLAY_FUNCTION | REPLAY_OBJECT | TRACE_ALL_FIELDS, add_samples,
			   out);
	if (status > 0)
		return status;
	add_tasks(out);
	add_functions(out);
	add_stacks(out);
	add_data(out);
	add_info(out, query);
	if (!out->result)
		note_result(out, sqlite3_exec(out->db, "COMMIT", NULL, NULL, NULL));
	return 0;
}

int export_sqlite(struct query *query, const char *path)
{
	struct database out = { .replay = query->replay };
	struct output output;
	int status = query_open_output(query, &output, path);

	if (status)
		return status;
	if (!output.temporary) {
		output_discard(&output);
		return msg_error("%s: a database needs an ordinary file; choose another -o", path);
	}
	note_result(&out, sqlite3_open_v2(output.temporary, &out.db, SQLITE_OPEN_READWRITE, NULL));
	if (!out.result)
		status = fill(&out, query);
	sqlite3_finalize(out.insert);
	note_result(&out, sqlite3_close(out.db));
	vec_free(&out.stack_used);
	if (!status && out.result)
		status = msg_error("cannot write %s: %s", path, sqlite3_errstr(out.result));
	if (!status)
		return output_close(&output);
	output_discard(&output);
	return status;
}
