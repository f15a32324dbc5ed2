// SPDX-License-Identifier: GPL-2.0
/*
 * A program that measures itself. Its dispatch loop runs two stages, and knows of memprof only as
 * a pair of callbacks with a context pointer. One stage's table was filled from the first CPU and
 * the other's from the last, where the loop runs: on a NUMA machine, the first is remote.
 *
 *	cc regions.c -lmemprof
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <err.h>
#include <linux/perf_event.h>
#include <memprof/regions.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#define ENTRIES	(1024 * 1024)
#define ROUNDS	16

struct stage {
	long *table;
	void (*before)(void *context);
	void (*after)(void *context);
	void *context;
};

static void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot move to CPU %d", cpu);
}

static struct stage make_stage(const char *name, int cpu)
{
	struct stage stage = {
		.table = malloc(ENTRIES * sizeof(long)),
		.before = memprof_region_begin,
		.after = memprof_region_end,
		.context = memprof_region_get(name),
	};

	if (!stage.table || !stage.context)
		err(1, "cannot make the stage %s", name);
	move_to(cpu);
	for (long i = 0; i < ENTRIES; i++)
		stage.table[i] = i;
	return stage;
}

static long dispatch(const struct stage *stage)
{
	long sum = 0;

	stage->before(stage->context);
	for (long i = 0; i < ENTRIES; i += 8)
		sum += stage->table[i];
	stage->after(stage->context);
	return sum;
}

static void print_region(const struct memprof_region *region)
{
	struct memprof_region_totals totals;

	memprof_region_read(region, &totals);
	printf("%-8s %6llu %8llu %8llu %8llu %8llu", memprof_region_name(region), totals.calls,
	       totals.samples, totals.loads, totals.local, totals.remote);
	if (totals.counters[0].calls)
		printf(" %12llu\n", totals.counters[0].value / totals.counters[0].calls);
	else
		printf(" %12s\n", "-");
}

int main(void)
{
	const struct memprof_regions_config config = {
		.period = 16384,
		.nr_counters = 1,
		.counters = { { .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES } },
	};
	int first = 0, last = CPU_SETSIZE - 1;
	struct stage stages[2];
	cpu_set_t allowed;
	long sum = 0;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "cannot list the CPUs");
	while (!CPU_ISSET(first, &allowed))
		first++;
	while (!CPU_ISSET(last, &allowed))
		last--;
	stages[0] = make_stage("lookup", first);
	stages[1] = make_stage("format", last);

	/* A machine without IBS, or with a higher minimum, refuses that period. */
	if (memprof_regions_start(&config) && memprof_regions_start(NULL))
		err(1, "cannot sample ('memprofctl info' says why)");
	for (int round = 0; round < 2 * ROUNDS; round++)
		sum += dispatch(&stages[round % 2]);
	memprof_regions_stop();

	printf("region    calls  samples    loads    local   remote  cycles/call\n");
	for (int i = 0; i < 2; i++) {
		print_region(stages[i].context);
		free(stages[i].table);
	}
	return sum == 0;
}
