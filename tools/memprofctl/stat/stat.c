// SPDX-License-Identifier: GPL-2.0
/* memprofctl stat: totals of memory accesses and of ordinary counters, with no trace. */
#include <errno.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/output.h"
#include "stat/sheet.h"
#include "util/clock.h"

#define ROUND_MS	100
/* An interval's samples arrive up to a round after its end. */
#define MIN_INTERVAL	(100 * NSEC_PER_MSEC)

static struct text_list event_words;
static bool per_thread, per_cpu, per_cgroup;
static uint64_t interval;
static const char *output_path;
static int format;

/* A bare number is milliseconds, as it is for perf stat. */
static const char *parse_interval(const char *text, void *target)
{
	char *time = xasprintf("%s%s", text, text[strspn(text, "0123456789.")] ? "" : "ms");
	bool good = !parse_duration(time, target) && *(uint64_t *)target >= MIN_INTERVAL;

	free(time);
	return good ? NULL : "a time of 100ms or more, such as 1s";
}

static const struct cli_option options[] = {
	{ 'e', "event", "EVENTS", "also count this group of events, such as cycles,instructions",
	  parse_text_list, &event_words },
	{ 0, "per-thread", NULL, "add a row for each thread", NULL, &per_thread },
	{ 'A', "per-cpu", NULL, "add a row for each CPU", NULL, &per_cpu },
	{ 0, "per-cgroup", NULL, "add a row for each cgroup", NULL, &per_cgroup },
	{ 'I', "interval", "TIME", "print each interval's counts; a bare number is milliseconds",
	  parse_interval, &interval },
	{ 0, "format", FORMAT_CHOICES, "text is the default", NULL, &format },
	{ 'o', "output", "FILE", "write to FILE", parse_text, &output_path },
	{ .include = session_target_options, .help = "What to count" },
	{ .include = session_engine_options, .help = "How to sample" },
	{}
};

static void preview(const struct memprof_record *record, void *cgroups)
{
	cgroups_preview(cgroups, record);
}

/* Prints the interval that ended at *@end, if there is one and @time is beyond it. */
static void print_if_past(struct sheet *sheet, u64 *end, u64 time)
{
	if (!*end || time <= *end)
		return;
	sheet_add(sheet, *end - session_setup(sheet->ledger->session)->start_time);
	ledger_clear(sheet->ledger);
	*end = 0;
}

static void count(struct sheet *sheet)
{
	struct ledger *ledger = sheet->ledger;
	struct session *session = ledger->session;
	const struct session_setup *setup = session_setup(session);
	u64 due = range_end(setup->start_time, interval ?: U64_MAX), end = 0;
	const struct memprof_record *record;
	bool more;

	sheet_begin(sheet);
	do {
		u64 now = memprof_now(), wait = (due - min(due, now)) / NSEC_PER_MSEC + 1;

		/* The totals are read on time; the rows then wait for their last samples. */
		more = session_wait(session, min(wait, end ? ROUND_MS / 4ULL : ROUND_MS), -1);
		now = memprof_now();
		if (more && !end && now >= due) {
			ledger_read(ledger);
			end = now;
			due = range_end(due, ((now - due) / interval + 1) * interval);
		}
		cgroups_begin_round(&ledger->cgroups);
		while ((record = session_next(session))) {
			print_if_past(sheet, &end, record->time);
			ledger_add_record(ledger, record);
		}
		print_if_past(sheet, &end,
			      ledger->from_samples ? session_horizon(session) : U64_MAX);
		if (ferror(sheet->out))
			session_stop(session, false);
	} while (more);
	ledger_read(ledger);
	sheet_add(sheet, setup->stop_time - setup->start_time);
	sheet_end(sheet, setup->stop_time - setup->start_time);
}

struct outlet {
	struct session *session;
	int fd;
	int failure;		/* errno */
};

static ssize_t write_outlet(void *cookie, const char *bytes, size_t size)
{
	struct outlet *outlet = cookie;

	if (!outlet->failure && session_write(outlet->session, outlet->fd, bytes, size))
		outlet->failure = errno;
	return outlet->failure ? 0 : size;
}

/* All but a terminal is written by session_write(), so that a full pipe cannot hold off Ctrl-C. */
static int count_to(const struct output *output, struct ledger *ledger)
{
	static const cookie_io_functions_t functions = { .write = write_outlet };
	struct sheet sheet = { output->stream, format, interval, ledger };
	struct outlet outlet = { ledger->session, output->fd };

	if (!isatty(output->fd))
		sheet.out = alloc_checked(fopencookie(&outlet, "w", functions));
	count(&sheet);
	if (sheet.out != output->stream)
		fclose(sheet.out);
	errno = outlet.failure;
	return errno ? msg_error("cannot write %s: %m", output->path) : 0;
}

/* Closes the output. */
static int run_session(char **command, struct ledger *ledger, struct events *events,
		       struct output *output)
{
	struct session_config config = {
		.command = command,
		.samples = ledger->from_samples,
		.preview = per_cgroup ? preview : NULL,
		.context = &ledger->cgroups,
	};
	int status = session_open(&config, &ledger->session), command_status;

	if (status) {
		output_discard(output);
		return status;
	}
	if (per_cgroup && session_setup(ledger->session)->mode != SESSION_COMMAND)
		cgroups_survey(&ledger->cgroups);
	status = counters_open(ledger->counters, events, session_setup(ledger->session)) ?:
		 session_start(ledger->session) ?: interval ? output_publish(output) : 0;
	status = status ?: count_to(output, ledger);
	if (status)
		output_discard(output);
	else
		status = output_close(output);
	counters_close(ledger->counters);
	command_status = session_close(ledger->session);
	return status ?: command_status;
}

static int run(int argc, char **command)
{
	struct counters counters;
	struct ledger ledger = { .counters = &counters };
	struct events events = {};
	enum session_mode mode;
	struct output output;
	int status;

	if (per_thread + per_cpu + per_cgroup > 1)
		return msg_usage("choose one of --per-thread, --per-cpu and --per-cgroup");
	if (session_check(command, &mode))
		return EXIT_USAGE;
	ledger.split = per_thread ? SPLIT_THREAD : per_cpu ? SPLIT_CPU :
		       per_cgroup ? SPLIT_CGROUP : SPLIT_NONE;
	ledger.from_samples = split_needs_samples(ledger.split, mode);
	session_options.keep = MEMPROF_KEEP_ALL;

	status = events_parse(&events, &event_words) ?: output_open(&output, output_path, 0) ?:
		 run_session(command, &ledger, &events, &output);
	ledger_free(&ledger);
	events_free(&events);
	return status;
}

COMMAND(stat) = {
	.name = "stat",
	.summary = "count loads, stores and remote accesses, without a trace",
	.description = "Prints how many samples were loads and stores, how many reached local and remote pages and DRAM, and their mean latency in cycles. It exits with the command's status.",
	.operands = "[-- COMMAND...]",
	.runs_program = true,
	.options = options,
	.run = run,
};
