// SPDX-License-Identifier: GPL-2.0
/* What every result says about the trace that it came from, and about how far to trust it. */
#include <string.h>

#include "cli/plural.h"
#include "filter/query.h"
#include "table/spelling.h"

static bool knows_attribution(const struct query *query)
{
	return query->wants & (REPLAY_MAPPING | REPLAY_OBJECT);
}

static double kept_or_lost(const struct trace_info *info)
{
	return (double)info->samples + info->totals.lost;
}

static const char *period_unit(const struct trace_machine *machine)
{
	if (machine->flags & TRACE_PERIOD_NS)
		return "ns";
	return machine->flags & TRACE_PERIOD_CYCLES ? "cycles" : "ops";
}

static void summarise_samples(const struct query *query, struct document *document)
{
	const struct query_totals *totals = &query->totals;
	const struct tally *all = &totals->tally;
	bool attributed = knows_attribution(query);

	document_set(document, "samples", cell_count(all->samples));
	document_set(document, "local", cell_count(all->local));
	document_set(document, "remote", cell_count(all->remote));
	document_set(document, "remote_percent",
		     cell_percent(all->remote, all->local + all->remote));
	document_set(document, "loads", cell_count(all->loads));
	document_set(document, "stores", cell_count(all->stores));
	document_set(document, "local_dram", cell_if(all->levelled, cell_count(all->local_dram)));
	document_set(document, "remote_dram", cell_if(all->levelled, cell_count(all->remote_dram)));
	document_set(document, "remote_dram_percent",
		     cell_percent(all->remote_dram, all->local_dram + all->remote_dram));
	document_set(document, "remote_cache",
		     cell_if(all->levelled, cell_count(all->remote_cache)));
	document_set(document, "mean_latency", cell_mean(all->latency, all->timed));
	document_set(document, "unattributed",
		     cell_if(attributed, cell_count(totals->unattributed)));
	document_set(document, "unattributed_percent",
		     cell_if(attributed, cell_percent(totals->unattributed, totals->accesses)));
	document_set(document, "first_time_ns",
		     cell_if(all->samples, cell_time(totals->first_time)));
	document_set(document, "last_time_ns", cell_if(all->samples, cell_time(totals->last_time)));
}

static void summarise_recording(const struct trace_info *info, struct document *document)
{
	const struct trace_machine *machine = &info->machine;
	const struct trace_totals *totals = &info->totals;

	document_set(document, "recorded", cell_count(info->samples));
	document_set(document, "taken", cell_if(totals->taken, cell_count(totals->taken)));
	document_set(document, "filtered", cell_count(totals->filtered));
	document_set(document, "lost", cell_count(totals->lost));
	document_set(document, "lost_percent", cell_percent(totals->lost, kept_or_lost(info)));
	document_set(document, "lost_events", cell_count(totals->lost_events));
	document_set(document, "lost_heap_events", cell_count(totals->lost_heap));
	document_set(document, "lost_touches", cell_count(totals->lost_touches));
	document_set(document, "throttles", cell_count(totals->throttles));
	document_set(document, "throttled_ns", cell_time(totals->throttled_ns));
	document_set(document, "stalls", cell_if(totals->run_ns, cell_count(totals->stalls)));
	document_set(document, "unresolved",
		     cell_if(totals->user_ticks, cell_count(totals->unresolved)));
	document_set(document, "unresolved_percent",
		     cell_percent(totals->unresolved, totals->user_ticks));
	document_set(document, "truncated", cell_bool(info->warning));
	document_set(document, "engine", cell_text(machine->engine));
	document_set(document, "emulated", cell_bool(machine->flags & TRACE_EMULATED));
	document_set(document, "period", cell_if(machine->period, cell_count(machine->period)));
	document_set(document, "period_unit",
		     cell_if(machine->period, cell_text(period_unit(machine))));
	document_set(document, "keep", cell_text(machine->keep));
	document_set(document, "trace", cell_text(info->name));
	document_set(document, "command", cell_text(machine->command));
	document_set(document, "host", cell_text(machine->host));
	document_set(document, "cpu_model", cell_text(machine->cpu_model));
}

static void note_throttling(const struct trace_totals *totals, struct document *document)
{
	char *share;

	if (!totals->throttles)
		return;
	if (totals->throttled_ns && totals->run_ns >= totals->throttled_ns)
		share = xasprintf(", for %s of the time",
				  PERCENT(totals->throttled_ns, totals->run_ns));
	else
		share = xstrdup("");
	document_add_note(document,
			  "Sampling was throttled %s%s, so busy phases count for too little. Record with a longer period (-c).",
			  COUNTED(totals->throttles, "time", "times"), share);
	free(share);
}

static void note_losses(const struct trace_info *info, struct document *document)
{
	const struct trace_totals *totals = &info->totals;

	if (info->warning)
		document_add_note(document, "The file is incomplete: this covers the part that is whole.");
	if (totals->lost)
		document_add_note(document, "%s lost (%s), so shares may be skewed. Record with a longer period (-c).",
				  COUNTED(totals->lost, "sample was", "samples were"),
				  PERCENT(totals->lost, kept_or_lost(info)));
	if (totals->lost_events)
		document_add_note(document, "%s lost, so some names may be wrong or missing.",
				  COUNTED(totals->lost_events, "mapping or task event was",
					  "mapping or task events were"));
	if (totals->lost_heap)
		document_add_note(document, "%s lost, so some blocks may be wrong or missing.",
				  COUNTED(totals->lost_heap, "heap event was", "heap events were"));
	if (totals->lost_touches)
		document_add_note(document, "%s lost.",
				  COUNTED(totals->lost_touches, "first touch was",
					  "first touches were"));
	if (totals->user_ticks)
		document_add_note(document, "Samples are weighted by time, and " UNRESOLVED_NOTE ".",
				  PERCENT(totals->unresolved, totals->user_ticks));
	note_throttling(totals, document);
}

static void note_lacks(const struct query *query, struct document *document)
{
	const struct trace_info *info = query->info;

	for (u32 i = 0; i < info->nr_notes; i++) {
		const struct trace_note *note = &info->notes[i];

		if (note->lack)
			document_add_note(document, "In this trace, %s%s%s.", note->lack,
					  note->remedy ? ": " : "", note->remedy ?: "");
	}
	if (!info->samples)
		document_add_note(document, "The trace has no samples. Record for longer, or with a shorter period (-c).");
	else if (!query->totals.seen && query->filtered)
		document_add_note(document, "No sample is in that window. The samples span %s, from the timestamp %.6f, which --time takes without a unit.",
				  READABLE(cell_time(info->last_time - info->first_time)),
				  info->first_time / 1e9);
	else if (!query->totals.tally.samples)
		document_add_note(document, "No sample passes the filters.");
}

void query_describe(const struct query *query, struct document *document)
{
	summarise_samples(query, document);
	summarise_recording(query->info, document);
	if (query->info->machine.flags & TRACE_EMULATED)
		document_add_note(document, "The machine was emulated: levels and latencies are a model's, not hardware's.");
	note_losses(query->info, document);
	note_lacks(query, document);
}

static void add_title(const struct query *query, struct document *document)
{
	const struct trace_info *info = query->info;
	const struct trace_machine *machine = &info->machine;
	char *title;
	size_t size;
	FILE *out = alloc_checked(open_memstream(&title, &size));

	fprintf(out, "%s: ", info->name);
	if (query->filtered)
		fprintf(out, "%llu of ", query->totals.tally.samples);
	fprintf(out, "%s over %.3f s",
		COUNTED(query->filtered ? info->samples : query->totals.tally.samples, "sample",
			"samples"),
		(query->totals.last_time - query->totals.first_time) / 1e9);
	fprintf(out, " (%s", machine->engine ?: "unknown engine");
	if (machine->period)
		fprintf(out, ", every %llu %s", machine->period, period_unit(machine));
	fputs(machine->flags & TRACE_EMULATED ? ", emulated)" : ")", out);
	fclose(out);
	document_add_paragraph(document, STYLE_BOLD, "%s", title);
	free(title);
}

static void add_locality(const struct tally *all, struct document *document)
{
	u64 placed = all->local + all->remote, dram = all->local_dram + all->remote_dram;

	if (placed)
		document_add_paragraph(document, STYLE_PLAIN, "Remote pages: %s of the %s with known nodes, cache hits included",
				       PERCENT(all->remote, placed),
				       COUNTED(placed, "sample", "samples"));
	else
		document_add_paragraph(document, STYLE_PLAIN,
				       "Remote pages: unknown, as no sample has both nodes");
	if (dram)
		document_add_paragraph(document, STYLE_PLAIN, "Remote DRAM traffic: %s of the %s that DRAM served",
				       PERCENT(all->remote_dram, dram),
				       COUNTED(dram, "sample", "samples"));
	else
		document_add_paragraph(document, STYLE_PLAIN, "Remote DRAM traffic: %s",
				       all->levelled ? "none, as DRAM served no sample" :
				       "unknown, as no sample says where its data came from");
}

void query_add_headline(const struct query *query, struct document *document)
{
	const struct query_totals *totals = &query->totals;
	const struct trace_info *info = query->info;

	add_title(query, document);
	if (!totals->tally.samples)
		return;
	add_locality(&totals->tally, document);
	document_add_paragraph(document, STYLE_PLAIN, "Unattributed: %s; lost: %s",
			       PERCENT(totals->unattributed,
				       knows_attribution(query) ? totals->accesses : 0),
			       PERCENT(info->totals.lost, kept_or_lost(info)));
}
