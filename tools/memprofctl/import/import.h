/* SPDX-License-Identifier: GPL-2.0 */
/* Turns another profiler's recording into a trace. It prints nothing. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "trace/writer.h"

struct import_request {
	const char *source;		/* a file, a folder, or "-" */
	int output;
	const char *output_name;

	const char *binaries;		/* the rest may be left out */
	const char *kallsyms;
	bool no_symbols;
	uint64_t tsc_khz;
	void (*progress)(uint64_t done, uint64_t total);
	/* Hears what the recording lacks; the trace is told too. */
	void (*note)(const char *lack, const char *remedy);
};

int import_recording(const struct import_request *request, struct trace_writer_stats *stats,
		     struct error *error);

#endif
