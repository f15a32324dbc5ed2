// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/output.h"
#include "convert/convert.h"
#include "record/machine.h"
#include "record/outcome.h"
#include "util/clock.h"

/* With the reorder window, these put a record on disk within a second. */
#define ROUND_MS	100
#define FLUSH_INTERVAL	(800 * NSEC_PER_MSEC)
/* The tracker's buffers cannot wake us. */
#define HEAP_ROUND_MS	20

static void preview(const struct memprof_record *record, void *context)
{
	struct recorder *recorder = context;
	struct trace_event event;

	if (convert_event(record, &event))
		symbol_watch_preview(recorder->watch, &event);
}

static void write_event(struct recorder *recorder, struct trace_event *event)
{
	symbol_watch_event(recorder->watch, event);
	trace_write_event(recorder->writer, event);
}

static void write_heap_event(struct recorder *recorder, const struct heap_event *from)
{
	const struct heap_site *site = from->site;
	struct trace_event event = {
		.time = from->time,
		.type = from->type == HEAP_ALLOC || from->type == HEAP_POOL_ALLOC ?
			TRACE_ALLOC : TRACE_FREE,
		.pid = from->pid,
		.tid = from->tid,
		.cpu = from->cpu,
		.heap.addr = from->addr,
		.heap.size = from->size,
		.heap.pool = from->type == HEAP_POOL_ALLOC || from->type == HEAP_POOL_FREE,
	};

	if (site) {
		event.heap.chain.ips = (const u64 *)site->frames;
		event.heap.chain.depth = site->nr_frames;
		event.heap.name = site->name[0] ? site->name : NULL;
	}
	write_event(recorder, &event);
}

static inline void write_record(struct recorder *recorder, const struct memprof_record *record)
{
	struct trace_sample sample;
	struct trace_event event;

	if (likely(record->header.type == MEMPROF_RECORD_SAMPLE)) {
		convert_sample((const void *)record, recorder->options->raw, &sample);
		symbol_watch_sample(recorder->watch, &sample);
		trace_write_sample(recorder->writer, &sample);
	} else if (convert_event(record, &event)) {
		write_event(recorder, &event);
	}
}

/* Symbols are looked up in the mappings of their time, so both sources go in one order. */
static void write_round(struct recorder *recorder)
{
	u64 horizon = session_horizon(recorder->session);
	const struct memprof_record *record;
	struct heap_event block;
	bool pending = recorder->heap && heap_next(recorder->heap, horizon, &block);

	while ((record = session_next(recorder->session))) {
		while (unlikely(pending && block.time <= record->time)) {
			write_heap_event(recorder, &block);
			pending = heap_next(recorder->heap, horizon, &block);
		}
		write_record(recorder, record);
	}
	for (; pending; pending = heap_next(recorder->heap, horizon, &block))
		write_heap_event(recorder, &block);
	symbol_watch_write(recorder->watch);
}

/* Throttling and the tracker's losses have no records, so they are placed by their totals. */
static void write_totals(struct recorder *recorder)
{
	struct session *session = recorder->session;
	const struct memprof_sum *sum = &recorder->sum;
	struct trace_totals before = recorder->totals;
	struct trace_event event = TRACE_EVENT_INIT(TRACE_THROTTLE);

	session_sum(session, &recorder->sum);
	recorder->totals = (struct trace_totals){
		.taken = sum->taken,
		.kept = sum->kept,
		.filtered = sum->filtered,
		.lost = sum->lost,
		.lost_events = session_lost(session, MEMPROF_RING_EVENTS),
		.lost_touches = session_lost(session, MEMPROF_RING_TOUCHES),
		.lost_heap = recorder->heap ? heap_lost(recorder->heap) : 0,
		.throttles = sum->throttles,
		.throttled_ns = sum->throttled_ns,
		.run_ns = sum->run_ns,
		.stalls = sum->stalls,
		.user_ticks = session_user_ticks(session, sum),
		.unresolved = sum->unresolved,
	};
	trace_write_totals(recorder->writer, &recorder->totals);

	event.time = min(session_setup(session)->stop_time ?: U64_MAX, session_horizon(session));
	if (sum->throttled_ns > before.throttled_ns) {
		event.throttle.duration = sum->throttled_ns - before.throttled_ns;
		trace_write_event(recorder->writer, &event);
	}
	if (recorder->totals.lost_heap > before.lost_heap) {
		event.type = TRACE_LOST;
		event.lost.what = TRACE_LOST_HEAP;
		event.lost.count = recorder->totals.lost_heap - before.lost_heap;
		trace_write_event(recorder->writer, &event);
	}
}

static int stream(struct recorder *recorder, struct error *error)
{
	unsigned int round_ms = recorder->heap ? HEAP_ROUND_MS : ROUND_MS;
	u64 flushed = memprof_now();

	while (session_wait(recorder->session, round_ms, -1)) {
		write_round(recorder);
		if (memprof_now() - flushed < FLUSH_INTERVAL)
			continue;
		flushed = memprof_now();
		outcome_watch_heap(recorder);
		write_totals(recorder);
		if (trace_writer_flush(recorder->writer, error))
			return -1;
	}
	write_round(recorder);
	write_totals(recorder);
	/* Looking up the last symbols may take long, and the samples should not wait for it. */
	return trace_writer_flush(recorder->writer, error);
}

static void close_heap(struct recorder *recorder)
{
	if (recorder->heap)
		heap_close(recorder->heap, &recorder->heap_summary);
	recorder->heap = NULL;
}

static int cannot_write(const struct error *error)
{
	return msg_error("%s\nRecording has stopped. What was written before can be read; %s.",
			 error->text, error->code == EPIPE ? "the pipe's reader has gone" :
			 error->code == ECANCELED ? "the pipe's reader has stalled" :
			 "free some space, or choose another place with -o");
}

static int write_bytes(void *session, int fd, const void *bytes, size_t size)
{
	return session_write(session, fd, bytes, size);
}

/* The previous trace is replaced only once sampling has started. */
static int run(struct recorder *recorder, struct output *output)
{
	static const struct symbol_options symbols = { .live = true, .clock = CLOCK_MONOTONIC_RAW };
	struct error error;
	int status;

	recorder->writer = machine_open_trace(recorder, output->fd, output->path, &error);
	if (!recorder->writer)
		return msg_error("%s", error.text);
	trace_writer_divert(recorder->writer, write_bytes, recorder->session);
	recorder->watch = symbol_watch_new(recorder->writer, &symbols);
	status = session_start(recorder->session) ?: output_publish(output);
	if (!status) {
		outcome_begin(recorder);
		if (stream(recorder, &error))
			status = cannot_write(&error);
	}
	session_stop(recorder->session, false);
	close_heap(recorder);
	if (!status)
		outcome_note_gaps(recorder);
	symbol_watch_close(recorder->watch);
	if (trace_writer_close(recorder->writer, &recorder->written, &error) && !status)
		status = cannot_write(&error);
	return status;
}

/* By any name, such as /dev/stdout. Nothing is spoilt by sharing /dev/null. */
static bool is_standard_output(int fd)
{
	struct stat ours, standard;

	return !fstat(fd, &ours) && !fstat(STDOUT_FILENO, &standard) && !S_ISCHR(ours.st_mode) &&
	       ours.st_dev == standard.st_dev && ours.st_ino == standard.st_ino;
}

/* Closes the output. */
static int run_session(struct recorder *recorder, struct output *output)
{
	const struct record_options *options = recorder->options;
	struct session_config config = {
		.command = recorder->command,
		.environment = recorder->heap ? heap_environ(recorder->heap) : NULL,
		.output_taken = is_standard_output(output->fd),
		.samples = true,
		.touches = !options->no_touches,
		.callers = options->callers,
		.preview = preview,
		.context = recorder,
	};
	int status, command_status;

	status = session_open(&config, &recorder->session) ?: run(recorder, output);
	close_heap(recorder);
	if (status)
		output_discard(output);
	else
		status = output_close(output);
	if (!status)
		outcome_print(recorder, output->path);
	command_status = recorder->session ? session_close(recorder->session) : 0;
	return status ?: command_status;
}

static int open_heap(struct recorder *recorder)
{
	recorder->heap = heap_open(recorder->command[0], recorder->options->min_block);
	if (recorder->heap)
		return 0;
	return msg_error("cannot track the heap: %m (%s); check 'ulimit -a', or use --no-heap",
			 strerrorname_np(errno));
}

int record(const struct record_options *options, char **command)
{
	struct recorder recorder = { .options = options, .command = command };
	enum session_mode mode;
	struct output output;
	int status = 0;

	if (session_check(command, &mode))
		return EXIT_USAGE;
	/* A named pipe waits here for its reader, so the signals must not be blocked yet. */
	if (output_open(&output, options->path, OUTPUT_PRIVATE | OUTPUT_KEEP_OLD))
		return EXIT_FAILURE;
	if (isatty(output.fd))
		status = msg_usage("a trace is not for a terminal; name a file with -o");
	else if (mode == SESSION_COMMAND && !options->no_heap)
		status = open_heap(&recorder);
	if (!status)
		return run_session(&recorder, &output);
	output_discard(&output);
	return status;
}
