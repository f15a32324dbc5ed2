// SPDX-License-Identifier: GPL-2.0
/* Says what a perf.data file lacks, and which of perf's options would have supplied it. */
#include "cli/plural.h"
#include "import/perf_state.h"

static void note_fields(struct perf_state *perf)
{
	const struct perf_census *has = &perf->census;
	struct intake *intake = perf->intake;

	if (!has->addr)
		intake_note(intake,
			    "record with perf mem record, or give perf record -d and an event that has addresses",
			    "the samples have no data addresses");
	if (!has->phys)
		intake_note(intake, perf->spe ? "record as root with perf's arm_spe/pa_enable=1/" :
						"record as root with perf's --phys-data",
			    "the samples have no physical addresses, so the node of their memory is unknown");
	else if (!perf->topology.extents.count)
		intake_note(intake,
			    "record with perf 4.17 or later, on a kernel with CONFIG_MEMORY_HOTPLUG",
			    "the file has no memory topology, so the node of the memory is unknown");
	if (!has->cpu)
		intake_note(intake, "record with perf's --sample-cpu",
			    "the samples name no CPU, so the node that they ran on is unknown");
	else if (!perf->topology.cpu_nodes.count)
		intake_note(intake, NULL, "the file does not say which node each CPU is on");
	if (!has->level)
		intake_note(intake,
			    "record with perf mem record, or give perf record -d and a memory event",
			    "the samples do not say where their data came from");
	if (!has->latency && !(perf->fields & PERF_SAMPLE_WEIGHT_TYPE))
		intake_note(intake, "record with perf's -W", "the samples have no latencies");
	if (!has->time || perf->spe_untimed)
		intake_note(intake, perf->spe ? "record with perf's arm_spe/ts_enable=1/" :
						"record with perf's -T",
			    "the samples have no times of their own");
	if (has->addr && !perf->spe && !(perf->fields & PERF_SAMPLE_DATA_PAGE_SIZE))
		intake_note(intake, "record with perf's --data-page-size",
			    "the samples have no page sizes");
	if (perf->fields & PERF_SAMPLE_STACK_USER)
		intake_note(intake, "record with perf's --call-graph fp",
			    "the copies of the stack are not unwound");
	else if (!perf->spe && !(perf->fields & PERF_SAMPLE_CALLCHAIN))
		intake_note(intake, "record with perf's -g", "the samples have no call chains");
	if (has->kernel && !intake->symbols.kallsyms && !intake->request->kallsyms)
		intake_note(intake,
			    "import with --kallsyms and a copy of that boot's /proc/kallsyms",
			    "the kernel's functions have no names");
	if (has->addr)
		intake_note(intake, "record with memprofctl record",
			    "perf records no allocations or first touches, so objects are mappings and variables");
}

static void note_left_out(struct intake *intake, const char *remedy, u64 count, const char *whose)
{
	if (count)
		intake_note(intake, remedy, "the trace leaves out %s of %s",
			    COUNTED(count, "sample", "samples"), whose);
}

void perf_write_notes(struct perf_state *perf)
{
	struct intake *intake = perf->intake;

	intake->totals.lost = max(perf->lost_in_rings, perf->lost_by_count);
	intake->totals.filtered += perf->left_out + perf->guests + perf->strays;
	if (intake->totals.kept)
		note_fields(perf);
	else
		intake_note(intake, "record for longer, or with a smaller period (perf's -c)",
			    "the file holds no samples");
	if (intake->totals.lost)
		intake_note(intake, "record with larger buffers (perf's -m)",
			    "perf lost %s, counted as samples though mappings may be lost too",
			    COUNTED(intake->totals.lost, "record", "records"));
	note_left_out(intake, NULL, perf->left_out, "events without memory fields");
	note_left_out(intake, "record inside the guest", perf->guests, "virtual machines");
	note_left_out(intake, NULL, perf->strays, "events that the file does not describe");
	if (perf->foreign_aux)
		intake_note(intake, "turn it into samples with perf inject --itrace",
			    "a hardware trace other than Arm SPE was left out");
	if (perf->spe_bad_bytes)
		intake_note(intake, NULL, "%s of the SPE data could not be decoded",
			    COUNTED(perf->spe_bad_bytes, "byte", "bytes"));
}
