// SPDX-License-Identifier: GPL-2.0
#include "cli/message.h"
#include "cli/plural.h"
#include "record/outcome.h"
#include "table/spelling.h"
#include "util/clock.h"

#define MS(ns)		((double)(ns) / NSEC_PER_MSEC)

static void note_and_warn(const struct recorder *recorder, const char *lack, const char *remedy)
{
	trace_write_note(recorder->writer, lack, remedy);
	msg_warning("%s; %s", lack, remedy);
}

static void tell_heap(struct recorder *recorder, enum heap_status status)
{
	if (status == recorder->heap_told || status == HEAP_TRACKED)
		return;
	recorder->heap_told = status;
	trace_write_note(recorder->writer, "heap blocks were not tracked", heap_explain(status));
	msg_warning("no heap blocks: %s", heap_explain(status));
}

void outcome_watch_heap(struct recorder *recorder)
{
	if (recorder->heap)
		tell_heap(recorder, heap_status(recorder->heap));
}

void outcome_begin(struct recorder *recorder)
{
	const struct session_setup *setup = session_setup(recorder->session);
	struct trace_writer *writer = recorder->writer;

	if (setup->mode != SESSION_COMMAND)
		trace_write_note(writer, "the programs were running already, so there are no heap blocks, only mappings and variables",
				 "start the program with 'memprofctl record -- COMMAND'");
	else if (!recorder->heap)
		trace_write_note(writer, "heap blocks were not tracked",
				 "record without --no-heap");
	outcome_watch_heap(recorder);
	if (recorder->options->no_touches)
		trace_write_note(writer, "first touches were not recorded",
				 "record without --no-touches");
	if ((setup->control.flags & MEMPROF_F_L3_MISS_ONLY) || setup->control.min_latency)
		trace_write_note(writer, "the processor dropped samples without counting them, so shares are of the slow accesses alone",
				 "record without --l3-miss-only and --min-latency");

	if (setup->mode != SESSION_COMMAND && !recorder->options->quiet)
		msg_note("recording%s; programs that are running already have no heap blocks",
			 setup->command || session_options.duration ? "" : " until Ctrl-C");
}

/* Global mode cannot take in a CPU without stopping, which would leave a hole in the events. */
static bool missed_a_cpu(const struct session_setup *setup)
{
	struct memprof_cpu_mask *online, *forbidden;
	bool missed = false;

	if (setup->mode != SESSION_GLOBAL || session_options.cpus.count)
		return false;
	online = memprof_online_cpus();
	forbidden = memprof_forbidden_cpus();
	for (unsigned int cpu = 0; online && forbidden && cpu < setup->info.nr_cpus; cpu++)
		missed |= memprof_mask_has(online, cpu) && !memprof_mask_has(forbidden, cpu) &&
			  !memprof_mask_has(setup->cpus, cpu);
	free(online);
	free(forbidden);
	return missed;
}

void outcome_note_gaps(struct recorder *recorder)
{
	tell_heap(recorder, recorder->heap_summary.status);
	if (recorder->heap_summary.out_of_sites)
		note_and_warn(recorder, "heap blocks came from too many call chains, so later ones have a short chain or no site",
			      "record fewer programs at once, or use --min-block");
	if (session_detached(recorder->session))
		trace_write_note(recorder->writer, "programs that gained privileges were not sampled",
				 "record as root with -a");
	if (recorder->sum.missed_threads)
		note_and_warn(recorder, "some new threads were not sampled, for lack of kernel memory",
			      "raise the cgroup's memory limit");
	if (recorder->sum.forbidden_ns)
		note_and_warn(recorder, "time on forbidden CPUs was not sampled",
			      "see " MEMPROF_SYSFS "/cpus_forbidden");
	if (missed_a_cpu(session_setup(recorder->session)))
		note_and_warn(recorder, "a CPU that was offline at the start was not sampled",
			      "record again now that it is online");
}

static void warn_of_losses(const struct recorder *recorder)
{
	const struct trace_totals *totals = &recorder->totals;
	u64 ring_size = session_setup(recorder->session)->ring_size;

	if (totals->lost)
		msg_warning("lost %s (%s) to full rings; raise -c, or --ring-size from %s",
			    COUNTED(totals->lost, "sample", "samples"),
			    PERCENT(totals->lost, totals->lost + totals->kept),
			    READABLE(cell_bytes(ring_size)));
	if (totals->lost_events)
		msg_warning("lost %s, so some samples may have the wrong name; give the recorder a CPU of its own, or raise 'ulimit -l'",
			    COUNTED(totals->lost_events, "mapping or task event",
				    "mapping and task events"));
	if (totals->lost_touches)
		msg_warning("lost %s; give the recorder a CPU of its own, or raise 'ulimit -l'",
			    COUNTED(totals->lost_touches, "first touch", "first touches"));
	if (totals->lost_heap)
		msg_warning("lost %s; leave small blocks out with --min-block",
			    COUNTED(totals->lost_heap, "heap event", "heap events"));
	if (totals->throttles)
		msg_warning("throttled %s, which left %s of the run unsampled; raise -c",
			    COUNTED(totals->throttles, "time", "times"),
			    PERCENT(totals->throttled_ns, totals->run_ns));
	if (totals->stalls)
		msg_warning("the processor lost %s, each leaving a CPU unsampled for up to 4 ms",
			    COUNTED(totals->stalls, "interrupt", "interrupts"));
	if (recorder->written.samples)
		return;
	if (totals->taken)
		msg_warning("no samples: all %llu that were taken were filtered out; run for longer, lower -c, or use --keep all",
			    totals->taken);
	else
		msg_warning("no samples: the target ran for only %.1f ms while sampled; "
			    "run for longer, or lower -c",
			    MS(totals->run_ns));
}

void outcome_print(const struct recorder *recorder, const char *path)
{
	const struct session_setup *setup = session_setup(recorder->session);
	const struct memprof_sum *sum = &recorder->sum;
	u64 samples = recorder->written.samples, allocations = recorder->written.allocations;
	u64 own_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);

	warn_of_losses(recorder);
	if (recorder->options->quiet)
		return;
	msg_note("wrote %s (%s): %s and %s in %.2f s; %llu filtered, %llu lost",
		 path, READABLE(cell_bytes(recorder->written.bytes)),
		 COUNTED(samples, "sample", "samples"),
		 COUNTED(allocations, "allocation", "allocations"),
		 MS(setup->stop_time - setup->start_time) / 1000, sum->filtered, sum->lost);
	if (recorder->totals.user_ticks)
		msg_note(UNRESOLVED_NOTE, PERCENT(sum->unresolved, recorder->totals.user_ticks));
	if (sum->run_ns)
		msg_note("cost: %.1f ms taking samples (%s of the CPU time sampled), %.1f ms in the recorder (%s)",
			 MS(sum->handler_ns), PERCENT(sum->handler_ns, sum->run_ns), MS(own_ns),
			 PERCENT(own_ns, sum->run_ns));
}
