// SPDX-License-Identifier: GPL-2.0
#include "cli/plural.h"
#include "session/host.h"
#include "stat/sheet.h"
#include "table/spelling.h"

static const char *const scopes[] = { "total", "thread", "cpu", "cgroup" };

static void add_column(struct sheet *sheet, const char *key, const char *title, unsigned int flags,
		       int width)
{
	vec_push(&sheet->columns, (struct column){ key, title, flags, width });
}

/* In the order of fill_row(). */
static void add_columns(struct sheet *sheet)
{
	static const struct column counts[] = {
		{ "samples", NULL, 0, 9 },
		{ "loads", NULL, 0, 9 },
		{ "stores", NULL, 0, 9 },
		{ "local", NULL, COLUMN_OPTIONAL, 9 },
		{ "remote", NULL, 0, 9 },
		{ "remote_percent", NULL, COLUMN_DATA_ONLY },
		{ "local_dram", "local DRAM", COLUMN_OPTIONAL, 10 },
		{ "remote_dram", "remote DRAM", COLUMN_OPTIONAL, 11 },
		{ "mean_latency", "latency", COLUMN_OPTIONAL, 7 },
		{ "run_ns", NULL, COLUMN_DATA_ONLY },
	};
	enum split split = sheet->ledger->split;

	add_column(sheet, "elapsed_ns", "time", sheet->intervals ? 0 : COLUMN_DATA_ONLY, 10);
	add_column(sheet, "scope", NULL, COLUMN_DATA_ONLY, 0);
	add_column(sheet, "name", split ? scopes[split] : NULL, split ? 0 : COLUMN_DATA_ONLY,
		   split == SPLIT_CGROUP ? -32 : split == SPLIT_THREAD ? -15 : -7);
	add_column(sheet, "cpu", NULL, COLUMN_DATA_ONLY, 0);
	add_column(sheet, "pid", NULL, COLUMN_DATA_ONLY, 0);
	add_column(sheet, "tid", NULL, split == SPLIT_THREAD ? 0 : COLUMN_DATA_ONLY, 7);
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		vec_push(&sheet->columns, counts[i]);
	vec_for_each(event, &sheet->ledger->counters->events->list) {
		char *key = xasprintf("%s_running_percent", event->name);

		add_column(sheet, event->name, NULL, 0, max(strlen(event->name), 14UL));
		add_column(sheet, strtab_keep(&sheet->keys, key), NULL, COLUMN_DATA_ONLY, 0);
		free(key);
	}
	vec_add(&sheet->columns);
}

static struct cell *fill_identity(struct sheet *sheet, const struct ledger_row *row,
				  enum split scope, struct cell *cell)
{
	const struct task_thread *thread = NULL;
	struct ledger *ledger = sheet->ledger;
	const char *name = scopes[SPLIT_NONE];
	char cpu[16];

	if (scope == SPLIT_THREAD) {
		thread = ledger->tasks.threads.items[row->key - 1];
		name = thread->comm;
	} else if (scope == SPLIT_CGROUP) {
		name = strtab_get(&ledger->cgroups.paths, row->key);
	} else if (scope == SPLIT_CPU) {
		snprintf(cpu, sizeof(cpu), "%u", row->key);
		name = strtab_keep(&sheet->keys, cpu);
	}
	*cell++ = cell_text(scopes[scope]);
	*cell++ = cell_text(name);
	*cell++ = cell_if(scope == SPLIT_CPU, cell_count(row->key));
	*cell++ = cell_id(thread ? (s32)thread->process->pid : -1);
	*cell++ = cell_id(thread ? (s32)thread->tid : -1);
	return cell;
}

/* The kernel times whole CPUs, whichever cgroup runs on them. */
static struct cell run_time(const struct ledger *ledger, const struct memprof_sum *sum)
{
	return cell_if(!(session_setup(ledger->session)->control.flags & MEMPROF_F_CGROUP),
		       cell_time(sum->run_ns));
}

static void fill_row(struct sheet *sheet, const struct ledger_row *row, enum split scope,
		     u64 elapsed, struct cell *cell)
{
	struct ledger *ledger = sheet->ledger;
	bool levels = session_setup(ledger->session)->control.engine == MEMPROF_ENGINE_IBS;
	const struct events *events = ledger->counters->events;
	const struct memprof_sum *sum = &row->sum;

	*cell++ = cell_time(elapsed);
	cell = fill_identity(sheet, row, scope, cell);
	*cell++ = cell_count(sum->taken);
	*cell++ = cell_count(sum->loads);
	*cell++ = cell_count(sum->stores);
	*cell++ = cell_count(sum->local);
	*cell++ = cell_count(sum->remote);
	*cell++ = cell_percent(sum->remote, sum->local + sum->remote);
	*cell++ = cell_if(levels, cell_count(sum->levels[MEMPROF_LEVEL_DRAM]));
	*cell++ = cell_if(levels, cell_count(sum->levels[MEMPROF_LEVEL_REMOTE_DRAM]));
	*cell++ = cell_mean(sum->latency, sum->latency_samples);
	*cell++ = cell_if(!scope || !ledger->from_samples, run_time(ledger, sum));
	for (size_t i = 0; i < events->list.count; i++) {
		struct reading reading = row->readings ? row->readings[i] : (struct reading){};
		bool counted = row->readings && !events->list.items[i].unavailable;

		*cell++ = cell_if(counted && reading_is_known(&reading),
				  cell_count(reading.scaled + 0.5));
		*cell++ = cell_if(counted, cell_percent(reading.running, reading.enabled));
	}
}

static void add_row(struct sheet *sheet, const struct ledger_row *row, enum split scope,
		    u64 elapsed)
{
	size_t count = sheet->columns.count - 1;
	struct cell *cells = xcalloc(count, sizeof(*cells));

	fill_row(sheet, row, scope, elapsed, cells);
	if (sheet->intervals)
		row_stream_add(&sheet->stream, cells);
	for (size_t i = 0; !sheet->intervals && i < count; i++)
		table_add(sheet->table, cells[i]);
	free(cells);
}

void sheet_begin(struct sheet *sheet)
{
	add_columns(sheet);
	if (sheet->intervals) {
		row_stream_begin(&sheet->stream, sheet->out, sheet->format, sheet->columns.items);
		fflush(sheet->out);
	} else {
		sheet->table = document_add_table(&sheet->document, MAIN_TABLE, "");
		table_add_columns(sheet->table, sheet->columns.items);
	}
}

void sheet_add(struct sheet *sheet, u64 elapsed)
{
	struct ledger *ledger = sheet->ledger;

	ledger_sort(ledger);
	vec_for_each(row, &ledger->rows)
		add_row(sheet, row, ledger->split, elapsed);
	add_row(sheet, &ledger->total, SPLIT_NONE, elapsed);
	fflush(sheet->out);
}

static void note_gaps(const struct ledger *ledger, struct document *document)
{
	const struct memprof_control *control = &session_setup(ledger->session)->control;
	const struct memprof_sum *whole = &ledger->whole;

	if (ledger->from_samples && whole->filtered)
		document_add_note(document, "%s in the total's samples and nowhere else",
				  COUNTED(whole->filtered, "sample of the kernel counts",
					  "samples of the kernel count"));
	if (whole->lost)
		document_add_note(document, "%s lost, and counted in the total alone; raise -c",
				  COUNTED(whole->lost, "sample was", "samples were"));
	if (whole->stalls)
		document_add_note(document, "the processor lost %s, each leaving a CPU uncounted for up to 4 ms",
				  COUNTED(whole->stalls, "interrupt", "interrupts"));
	if (whole->throttled_ns)
		document_add_note(document, "the kernel throttled sampling for %s, so the counts are too low; raise -c",
				  READABLE(cell_time(whole->throttled_ns)));
	if (whole->forbidden_ns)
		document_add_note(document, "%s on forbidden CPUs went uncounted; see %s/cpus_forbidden",
				  READABLE(cell_time(whole->forbidden_ns)), MEMPROF_SYSFS);
	if (whole->missed_threads)
		document_add_note(document, "%s uncounted, for lack of kernel memory; raise the cgroup's memory limit",
				  COUNTED(whole->missed_threads, "new thread went",
					  "new threads went"));
	if ((control->flags & MEMPROF_F_L3_MISS_ONLY) || control->min_latency)
		document_add_note(document, "the processor counted only slow accesses, so samples times period is not a total");
}

static void add_summary(struct sheet *sheet, u64 elapsed)
{
	const struct memprof_control *control = &session_setup(sheet->ledger->session)->control;
	const char *unit = control->flags & MEMPROF_F_CYCLES ? "cycles" : "ops";
	const struct memprof_sum *whole = &sheet->ledger->whole;
	struct document *document = &sheet->document;
	bool ibs = control->engine == MEMPROF_ENGINE_IBS;
	u64 ticks = session_user_ticks(sheet->ledger->session, whole);
	struct cell unresolved = cell_percent(whole->unresolved, ticks);
	struct host_cpu cpu;

	host_cpu(&cpu);
	if (!ibs)
		unit = "ns";
	document_set(document, "samples", cell_count(whole->taken));
	document_set(document, "filtered",
		     cell_if(sheet->ledger->from_samples, cell_count(whole->filtered)));
	document_set(document, "lost", cell_count(whole->lost));
	document_set(document, "engine", cell_text(session_engine_name(control->engine)));
	document_set(document, "period", cell_count(control->period));
	document_set(document, "period_unit", cell_text(unit));
	document_set(document, "elapsed_ns", cell_time(elapsed));
	document_set(document, "run_ns", run_time(sheet->ledger, whole));
	document_set(document, "throttled_ns", cell_time(whole->throttled_ns));
	document_set(document, "stalls", cell_count(whole->stalls));
	document_set(document, "unresolved", cell_if(ticks, cell_count(whole->unresolved)));
	document_set(document, "unresolved_percent", unresolved);
	document_set(document, "emulated", cell_bool(cpu.emulated));
	document_add_paragraph(document, STYLE_PLAIN,
			       "Accesses are counted in samples, one for every %s %s. Elapsed: %s.",
			       READABLE(cell_count(control->period)), unit,
			       READABLE(cell_time(elapsed)));

	if (!ibs)
		document_add_note(document, "the timer engine sees neither DRAM traffic nor latency");
	else if (cpu.emulated)
		document_add_note(document, "the machine is emulated: latencies are a model's");
	if (ticks)
		document_add_note(document, UNRESOLVED_NOTE, READABLE(unresolved));
	note_gaps(sheet->ledger, document);
}

static void add_event_notes(struct sheet *sheet, size_t index)
{
	const struct counters *counters = sheet->ledger->counters;
	const struct event *event = &counters->events->list.items[index];
	struct document *document = &sheet->document;
	struct reading all = {};

	vec_for_each(target, &counters->targets)
		reading_add(&all, &target->counters[index].total);
	if (event->unavailable)
		document_add_note(document, "%s is unavailable: %s", event->name,
				  event->unavailable);
	else if (!reading_is_known(&all))
		document_add_note(document, "%s never got a hardware counter; make its group smaller",
				  event->name);
	else if (all.running < all.enabled)
		document_add_note(document, "%s is scaled up: it had a counter for %.1f%% of the time",
				  event->name, 100.0 * all.running / all.enabled);
	if (event->user_only && !event->unavailable)
		document_add_note(document, "%s leaves out the kernel's part; run as root to have it",
				  event->name);
}

/* What the kernel returned, unscaled, for programs. */
static void add_raw_counters(struct sheet *sheet)
{
	static const struct column columns[] = {
		{ "name" }, { "group" }, { "id" }, { "cpu" }, { "tid" },
		{ "raw" }, { "enabled_ns" }, { "running_ns" }, {}
	};
	struct table *table = document_add_table(&sheet->document, "counters", NULL);
	const struct counters *counters = sheet->ledger->counters;

	table_add_columns(table, columns);
	vec_for_each(target, &counters->targets) {
		for (size_t i = 0; i < counters->events->list.count; i++) {
			const struct counter *counter = &target->counters[i];

			if (counter->fd < 0)
				continue;
			table_add(table, cell_text(counters->events->list.items[i].name));
			table_add(table, cell_count(counters->events->list.items[i].group));
			table_add(table, cell_count(counter->id));
			table_add(table, cell_id(target->cpu));
			table_add(table, cell_id(target->tid));
			table_add(table, cell_count(counter->total.raw));
			table_add(table, cell_time(counter->total.enabled));
			table_add(table, cell_time(counter->total.running));
		}
	}
}

void sheet_end(struct sheet *sheet, u64 elapsed)
{
	struct document *document = &sheet->document;
	struct ledger *ledger = sheet->ledger;
	size_t events = ledger->counters->events->list.count;

	add_summary(sheet, elapsed);
	for (size_t i = 0; i < events; i++)
		add_event_notes(sheet, i);
	if (events && ledger->split &&
	    !split_has_readings(ledger->split, session_setup(ledger->session)->mode))
		document_add_note(document, "-e is counted in total only: it splits by thread with -p or -t, and by CPU with -a, -C or -G");
	if (sheet->intervals) {
		row_stream_end(&sheet->stream, document);
		fflush(sheet->out);
		for (size_t i = 0; sheet->format != FORMAT_JSON && i < document->note_count; i++)
			msg_note("%s", document->notes[i]);
	} else {
		add_raw_counters(sheet);
		render_document(sheet->out, sheet->format, document);
	}
	document_free(document);
	vec_free(&sheet->columns);
	strtab_free(&sheet->keys);
}
