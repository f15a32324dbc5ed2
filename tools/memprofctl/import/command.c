// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/plural.h"
#include "cli/progress.h"
#include "import/import.h"

static const char *path = DEFAULT_TRACE;
static struct import_request request;

static const struct cli_option options[] = {
	{ 'o', "output", "FILE", "write the trace to FILE (default: " DEFAULT_TRACE ")", parse_text,
	  &path },
	{ 0, "binaries", "FOLDER", "look for the recorded programs and libraries in FOLDER first",
	  parse_text, &request.binaries },
	{ 0, "kallsyms", "FILE", "a copy of the recorded kernel's /proc/kallsyms", parse_text,
	  &request.kallsyms },
	{ 0, "no-symbols", NULL, "open no binary, and leave functions and variables unnamed", NULL,
	  &request.no_symbols },
	{ 0, "tsc-khz", "N", "the rate of a MemProf recording's clock (default: 1000000)",
	  parse_positive, &request.tsc_khz },
	{}
};

static void show_note(const char *lack, const char *remedy)
{
	msg_note("%s%s%s", lack, remedy ? "; " : "", remedy ?: "");
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat left, right;

	return !stat(a, &left) && !stat(b, &right) && left.st_dev == right.st_dev &&
	       left.st_ino == right.st_ino;
}

static int run(int count, char **operands)
{
	struct trace_writer_stats stats;
	struct output output;
	struct error error;
	int status;

	if (is_same_file(operands[0], path))
		return msg_usage("%s is the source: give -o another name", path);
	if (request.kallsyms && access(request.kallsyms, R_OK))
		return msg_error("cannot read %s: %m", request.kallsyms);
	if (request.binaries && access(request.binaries, X_OK))
		return msg_error("cannot look in %s: %m", request.binaries);
	if (output_open(&output, path, OUTPUT_PRIVATE | OUTPUT_KEEP_OLD))
		return EXIT_FAILURE;
	if (isatty(output.fd)) {
		output_discard(&output);
		return msg_usage("a trace is not text: give -o a file, or redirect the output");
	}
	request.source = operands[0];
	request.output = output.fd;
	request.output_name = output.path;
	request.progress = progress_update;
	request.note = show_note;
	progress_begin("importing");
	status = import_recording(&request, &stats, &error);
	progress_end();
	if (status) {
		output_discard(&output);
		return msg_error("%s", error.text);
	}
	if (output_close(&output))
		return EXIT_FAILURE;
	msg_note("wrote %s and %s to %s", COUNTED(stats.samples, "sample", "samples"),
		 COUNTED(stats.allocations, "allocation", "allocations"), output.path);
	return 0;
}

COMMAND(import) = {
	.name = "import",
	.summary = "turn a recording of perf or MemProf into a trace",
	.description =
		"SOURCE is a perf.data file or folder, \"-\" for perf's pipe form on standard input, or the folder or the ibs.raw of a MemProf recording.\n\n"
		"For perf to record all that the reports can use:\n"
		"perf mem record --phys-data --data-page-size --sample-cpu -g -- COMMAND",
	.operands = "SOURCE",
	.min_operands = 1,
	.max_operands = 1,
	.options = options,
	.run = run,
};
