/* SPDX-License-Identifier: GPL-2.0 */
/* Imports a source that may be damaged in any way, and aborts if the outcome is not a fair one. */
#ifndef TESTS_IMPORT_H
#define TESTS_IMPORT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "import/import.h"
#include "tests/lib/drain.h"

/*
 * Either the message names the source or the trace reads back. Returns the number of samples, or
 * -1 if refused. Without symbols, no file that the source names is opened.
 */
static inline s64 import_or_refuse(const char *source)
{
	struct import_request request = {
		.source = source, .output = memfd_create("trace", 0), .output_name = "trace",
		.no_symbols = true,
	};
	struct trace_writer_stats stats;
	struct trace_reader *reader;
	struct error error;
	bool refused = import_recording(&request, &stats, &error), fair;

	if (refused) {
		fair = strstr(error.text, source);
	} else {
		lseek(request.output, 0, SEEK_SET);
		reader = trace_reader_open_fd(request.output, "trace", &error);
		fair = reader && drain(reader, &error) >= 0;
		trace_reader_close(reader);
	}
	if (!fair) {
		fprintf(stderr, "%s\n", error.text);
		abort();
	}
	close(request.output);
	return refused ? -1 : (s64)stats.samples;
}

#endif
