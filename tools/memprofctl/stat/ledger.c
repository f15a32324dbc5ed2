// SPDX-License-Identifier: GPL-2.0
#include "convert/convert.h"
#include "stat/ledger.h"

bool split_needs_samples(enum split split, enum session_mode mode)
{
	return split != SPLIT_NONE && !(split == SPLIT_CPU && mode == SESSION_GLOBAL);
}

bool split_has_readings(enum split split, enum session_mode mode)
{
	return (split == SPLIT_CPU && mode == SESSION_GLOBAL) ||
	       (split == SPLIT_THREAD && mode == SESSION_ATTACHED);
}

static struct ledger_row *find_row(struct ledger *ledger, u32 key)
{
	struct ledger_row *row = vec_at(&ledger->rows, hashmap_intern(&ledger->by_key, key, 0) - 1);

	row->key = key;
	return row;
}

/* As the kernel counts a sample in its own totals. */
static void count_sample(struct memprof_sum *sum, const struct memprof_record_sample *sample)
{
	sum->taken++;
	sum->loads += sample->op == MEMPROF_OP_LOAD;
	sum->stores += sample->op == MEMPROF_OP_STORE;
	if (sample->node >= 0) {
		sum->local += sample->node == sample->cpu_node;
		sum->remote += sample->node != sample->cpu_node;
	}
	if (sample->flags & MEMPROF_SAMPLE_LATENCY) {
		sum->latency += sample->latency;
		sum->latency_samples++;
	}
	if (sample->level < MEMPROF_MAX_LEVELS)
		sum->levels[sample->level]++;
}

static u32 key_of(struct ledger *ledger, const struct memprof_record_sample *record)
{
	struct trace_sample sample;

	if (ledger->split == SPLIT_CPU)
		return record->record.header.cpu;
	if (ledger->split == SPLIT_CGROUP)
		return cgroups_find(&ledger->cgroups, record->record.tid);
	convert_sample(record, false, &sample);
	return tasks_thread(&ledger->tasks, sample.pid, sample.tid)->id;
}

void ledger_add_record(struct ledger *ledger, const struct memprof_record *record)
{
	const struct memprof_record_sample *sample = (const void *)record;
	struct trace_event event;

	if (record->header.type == MEMPROF_RECORD_SAMPLE)
		count_sample(&find_row(ledger, key_of(ledger, sample))->sum, sample);
	else if (ledger->split == SPLIT_THREAD && convert_event(record, &event) &&
		 event.type != TRACE_MAP)
		tasks_apply(&ledger->tasks, &event);
}

/* Every field that we show only grows, and all are 64 bits wide. */
static void take_difference(struct memprof_sum *recent, struct memprof_sum *whole,
			    const struct memprof_sum *now)
{
	const u64 *new = (const u64 *)now, *old = (const u64 *)whole;
	u64 *difference = (u64 *)recent;

	for (size_t i = 0; i < sizeof(*now) / sizeof(u64); i++)
		difference[i] = new[i] - min(old[i], new[i]);
	*whole = *now;
}

static void add_readings(struct ledger *ledger, struct ledger_row *row,
			 const struct counter_target *target)
{
	size_t count = ledger->counters->events->list.count;

	if (!row->readings)
		row->readings = xcalloc(count, sizeof(*row->readings));
	for (size_t i = 0; i < count; i++)
		reading_add(&row->readings[i], &target->counters[i].recent);
}

static void read_counters(struct ledger *ledger)
{
	bool per_row = split_has_readings(ledger->split, session_setup(ledger->session)->mode);

	counters_read(ledger->counters);
	vec_for_each(target, &ledger->counters->targets) {
		u32 key = target->cpu;

		add_readings(ledger, &ledger->total, target);
		if (!per_row)
			continue;
		if (ledger->split == SPLIT_THREAD)
			key = tasks_thread(&ledger->tasks, target->pid, target->tid)->id;
		add_readings(ledger, find_row(ledger, key), target);
	}
}

/* Other cgroups' samples say nothing about the one that was asked for. */
static void leave_out_foreign(const struct session_setup *setup, struct memprof_sum *sum)
{
	if (setup->control.flags & MEMPROF_F_CGROUP) {
		sum->taken -= sum->foreign;
		sum->filtered -= sum->foreign;
	}
}

void ledger_read(struct ledger *ledger)
{
	const struct session_setup *setup = session_setup(ledger->session);
	bool per_cpu = ledger->split == SPLIT_CPU && !ledger->from_samples;
	struct memprof_sum now;

	read_counters(ledger);
	session_sum(ledger->session, &now);
	leave_out_foreign(setup, &now);
	take_difference(&ledger->total.sum, &ledger->whole, &now);
	for (unsigned int cpu = 0; per_cpu && cpu < setup->info.nr_cpus; cpu++) {
		if (session_cpu_sum(ledger->session, cpu, &now))
			continue;
		leave_out_foreign(setup, &now);
		take_difference(&find_row(ledger, cpu)->sum, vec_at(&ledger->cpu_wholes, cpu),
				&now);
	}
}

static int compare_keys(const void *left, const void *right)
{
	const struct ledger_row *a = left, *b = right;

	return compare_u64(a->key, b->key);
}

static int compare_remote(const void *left, const void *right)
{
	const struct ledger_row *a = left, *b = right;

	return compare_u64(b->sum.remote, a->sum.remote) ?:
	       compare_u64(b->sum.taken, a->sum.taken) ?: compare_keys(a, b);
}

void ledger_sort(struct ledger *ledger)
{
	vec_sort(&ledger->rows, ledger->split == SPLIT_CPU ? compare_keys : compare_remote);
}

void ledger_clear(struct ledger *ledger)
{
	vec_for_each(row, &ledger->rows)
		free(row->readings);
	ledger->rows.count = 0;
	hashmap_clear(&ledger->by_key);
	free(ledger->total.readings);
	ledger->total = (struct ledger_row){};
	/* Only now does no row hold a thread's id. */
	if (tasks_need_sweep(&ledger->tasks))
		tasks_sweep(&ledger->tasks);
}

void ledger_free(struct ledger *ledger)
{
	ledger_clear(ledger);
	vec_free(&ledger->rows);
	hashmap_free(&ledger->by_key);
	tasks_free(&ledger->tasks);
	cgroups_free(&ledger->cgroups);
	vec_free(&ledger->cpu_wholes);
}
