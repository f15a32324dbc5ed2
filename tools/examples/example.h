/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the examples of the access patterns share. Each runs as NAME [--fixed] [SCALE] on a machine
 * with two nodes. The sizes suit the test machine's small caches: on a server, try a SCALE of 100.
 */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <err.h>
#include <numa.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A function that is to show under its own name. */
#define NAMED __attribute__((noipa, unused))

/* One value to a cache line, so that every access goes to memory. */
struct item {
	long value;
	char rest[56];
};

static bool fixed;
static size_t nr_items = 128 * 1024;
static pthread_barrier_t barrier;
static void (*worker_body)(int node);

/* MPOL_LOCAL also keeps automatic NUMA balancing from mending the example. */
static inline void move_to(int node)
{
	if (numa_run_on_node(node))
		err(1, "cannot run on node %d; the examples need nodes 0 and 1", node);
	numa_set_localalloc();
}

static inline void start(int argc, char **argv)
{
	fixed = argc > 1 && !strcmp(argv[1], "--fixed");
	if (argc > 1 + fixed)
		nr_items *= strtoul(argv[1 + fixed], NULL, 10);
	if (!nr_items || argc > 2 + fixed)
		errx(2, "usage: %s [--fixed] [SCALE]", argv[0]);
	pthread_barrier_init(&barrier, NULL, 2);
	move_to(0);
}

static inline void *checked(void *memory)
{
	if (!memory)
		err(1, "cannot allocate");
	return memory;
}

static NAMED void fill(volatile struct item *items, size_t count)
{
	for (size_t i = 0; i < count; i++)
		items[i].value = i;
}

static NAMED long sum(const volatile struct item *items, size_t count)
{
	long total = 0;

	for (size_t i = 0; i < count; i++)
		total += items[i].value;
	return total;
}

/* Waits for the other worker. */
static inline void meet(void)
{
	pthread_barrier_wait(&barrier);
}

static inline void *worker_main(void *node)
{
	pthread_setname_np(pthread_self(), node ? "worker-1" : "worker-0");
	move_to(!!node);
	worker_body(!!node);
	return NULL;
}

/* Runs @body in two threads, one on each node. */
static inline void run_workers(void (*body)(int node))
{
	pthread_t threads[2];

	worker_body = body;
	for (long node = 0; node < 2; node++)
		if (pthread_create(&threads[node], NULL, worker_main, (void *)node))
			errx(1, "cannot start a thread");
	for (int node = 0; node < 2; node++)
		pthread_join(threads[node], NULL);
}

#endif
