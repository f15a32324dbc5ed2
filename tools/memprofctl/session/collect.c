// SPDX-License-Identifier: GPL-2.0
#include <numa.h>
#include <pthread.h>
#include <signal.h>

#include "session/collect.h"
#include "session/host.h"

/* With fewer CPUs, waking threads costs more than the copies that they would share. */
#define READERS_FROM_CPUS	8
#define MAX_BACKLOG		(256 << 20)

/* Queue 0 is for made-up records. The others go by kind, in this order, and then by CPU. */
static const enum memprof_ring_kind kinds[] = {
	MEMPROF_RING_EVENTS, MEMPROF_RING_TOUCHES, MEMPROF_RING_SAMPLES,
};

/* It runs only while the collector's thread waits for it, or reads other rings. */
struct reader {
	struct collector *collector;
	unsigned int node;
	pthread_t thread;
	sem_t go;
};

enum memprof_ring_kind collector_kind(const struct collector *collector, size_t queue)
{
	return kinds[queue ? (queue - 1) / collector->nr_cpus : 0];
}

static void preview_all(struct collector *collector, const char *records, size_t size)
{
	const struct memprof_record *record;

	for (size_t at = 0; at < size; at += record->header.size) {
		record = (const void *)(records + at);
		if (record->header.type != MEMPROF_RECORD_PAD &&
		    record->header.type != MEMPROF_RECORD_LOST)
			collector->preview(record, collector->context);
	}
}

static void empty_ring(struct collector *collector, unsigned int cpu, unsigned int rank)
{
	struct queue *queue = &collector->merge.queues[1 + rank * collector->nr_cpus + cpu];

	/* What was there at first lies in one piece or two. */
	for (int piece = 0; piece < 2; piece++) {
		const void *records;
		size_t size = memprof_ring_peek(collector->rings, cpu, kinds[rank], &records);

		if (!size)
			return;
		records = queue_append(queue, records, size);
		memprof_ring_consume(collector->rings, cpu, kinds[rank], size);
		if (kinds[rank] == MEMPROF_RING_EVENTS)
			preview_all(collector, records, size);
	}
}

static void empty_busy_rings(struct collector *collector, const struct reader *reader)
{
	for (unsigned int cpu = 0; cpu < collector->nr_cpus; cpu++)
		if (collector->reader_of[cpu] == reader)
			for (unsigned int rank = 1; rank < ARRAY_SIZE(kinds); rank++)
				empty_ring(collector, cpu, rank);
}

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		continue;
}

/* It stays within the CPUs that the user gave us, and anywhere in them if the node has none. */
static void move_to_node(unsigned int node)
{
	struct bitmask *cpus = numa_allocate_cpumask();

	numa_sched_getaffinity(0, cpus);
	for (unsigned int cpu = 0; cpu < cpus->size; cpu++)
		if (numa_bitmask_isbitset(cpus, cpu) && numa_node_of_cpu(cpu) != (int)node)
			numa_bitmask_clearbit(cpus, cpu);
	numa_sched_setaffinity(0, cpus);
	numa_free_cpumask(cpus);
}

static void *run_reader(void *argument)
{
	struct reader *reader = argument;
	struct collector *collector = reader->collector;

	move_to_node(reader->node);
	for (;;) {
		sem_post(&collector->done);
		await(&reader->go);
		if (collector->closing)
			return NULL;
		empty_busy_rings(collector, reader);
	}
}

/* Without a thread, the node's rings are read like those of a small machine. */
static struct reader *start_reader(struct collector *collector, unsigned int node)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));
	sigset_t all, old;
	int failed;

	reader->collector = collector;
	reader->node = node;
	sem_init(&reader->go, 0, 0);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	failed = pthread_create(&reader->thread, NULL, run_reader, reader);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (failed) {
		free(reader);
		return NULL;
	}
	pthread_setname_np(reader->thread, "memprof-reader");
	await(&collector->done);
	vec_push(&collector->readers, reader);
	return reader;
}

static void start_readers(struct collector *collector)
{
	struct trace_machine machine;

	host_topology(&machine, collector->nr_cpus);
	for (u32 i = 0; machine.nr_nodes > 1 && i < machine.nr_nodes; i++) {
		struct reader *reader = NULL;

		for (unsigned int cpu = 0; cpu < collector->nr_cpus; cpu++) {
			if (machine.cpu_nodes[cpu] != machine.nodes[i].id)
				continue;
			reader = reader ?: start_reader(collector, machine.nodes[i].id);
			collector->reader_of[cpu] = reader;
		}
	}
	host_topology_free(&machine);
}

void collector_init(struct collector *collector)
{
	merge_init(&collector->merge, 1 + ARRAY_SIZE(kinds) * collector->nr_cpus);
	collector->reader_of = xcalloc(collector->nr_cpus, sizeof(struct reader *));
	sem_init(&collector->done, 0, 0);
	if (collector->nr_cpus >= READERS_FROM_CPUS)
		start_readers(collector);
}

void collector_free(struct collector *collector)
{
	collector->closing = true;
	vec_for_each(reader, &collector->readers) {
		sem_post(&(*reader)->go);
		pthread_join((*reader)->thread, NULL);
		free(*reader);
	}
	vec_free(&collector->readers);
	free(collector->reader_of);
	merge_free(&collector->merge);
}

void collect(struct collector *collector)
{
	vec_for_each(reader, &collector->readers)
		sem_post(&(*reader)->go);
	empty_busy_rings(collector, NULL);
	/* Events come last, so that none is missing that a collected sample depends on. */
	for (size_t i = 0; i < collector->readers.count; i++)
		await(&collector->done);
	for (unsigned int cpu = 0; cpu < collector->nr_cpus; cpu++)
		empty_ring(collector, cpu, 0);
}

void collect_meanwhile(struct collector *collector)
{
	if (merge_backlog(&collector->merge) < MAX_BACKLOG)
		collect(collector);
}

void collect_made_up(struct collector *collector, const struct memprof_record *record)
{
	collector->preview(queue_append(collector->merge.queues, record, record->header.size),
			   collector->context);
}
