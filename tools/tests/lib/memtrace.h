/* SPDX-License-Identifier: GPL-2.0 */
/* Traces that live in memory, for unit tests. A failure here ends the test. */
#ifndef TESTS_MEMTRACE_H
#define TESTS_MEMTRACE_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trace/reader.h"
#include "trace/writer.h"

static struct error error;

static inline void need(bool good)
{
	if (!good) {
		printf("Bail out! %s\n", error.text);
		exit(1);
	}
}

/* Four CPUs, taking turns on nodes 0 and 8; node 2 has memory alone. */
static inline const struct trace_machine *test_machine(void)
{
	static const struct trace_node nodes[] = { { 0, 1 << 30 }, { 2, 1ULL << 40 }, { 8, 0 } };
	static const u8 distances[] = { 10, 40, 20, 40, 10, 50, 20, 50, 10 };
	static const u16 cpu_nodes[] = { 0, 8, 0, 8 };
	static const struct trace_machine machine = {
		.host = "box", .boot_id = "b007", .engine = "ibs", .command = "", .period = 65536,
		.flags = TRACE_EMULATED, .nr_cpus = 4, .cpu_nodes = cpu_nodes,
		.nr_nodes = 3, .nodes = nodes, .distances = distances,
	};

	return &machine;
}

static inline struct trace_writer *memtrace_begin(int *fd)
{
	struct trace_writer *writer;

	*fd = memfd_create("trace", MFD_CLOEXEC);
	writer = trace_writer_open(*fd, "memory", test_machine(), &error);
	need(writer);
	return writer;
}

static inline struct trace_reader *memtrace_end(struct trace_writer *writer, int fd)
{
	struct trace_reader *reader;

	need(!trace_writer_close(writer, NULL, &error));
	reader = trace_reader_open_fd(fd, "memory", &error);
	need(reader);
	return reader;
}

static inline void memtrace_flush(struct trace_writer *writer)
{
	need(!trace_writer_flush(writer, &error));
}

#endif
