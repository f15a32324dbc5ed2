// SPDX-License-Identifier: GPL-2.0
/* Reads a PERF_RECORD_SAMPLE, whose fields are those that its event asked for. */
#include "import/ibs.h"
#include "import/perf_source.h"
#include "import/perf_state.h"

#define MEMORY_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR)
#define BRANCH_COUNTERS	BIT(19)		/* of branch_sample_type, since Linux 6.8 */
#define X86_SP		7
#define ARM64_SP	31

bool perf_kind_has_memory(const struct perf_kind *kind)
{
	const struct perf_event_attr *attr = &kind->attr;

	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY)
		return false;
	return attr->sample_type & MEMORY_FIELDS ||
	       (kind->ibs && attr->sample_type & PERF_SAMPLE_RAW);
}

static u64 take_if(struct byte_source *in, u64 present)
{
	return present ? take_u64(in) : 0;
}

static void skip_counts(struct byte_source *in, u64 format)
{
	u64 count = format & PERF_FORMAT_GROUP ? take_u64(in) : 1;
	u64 words = 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);

	take_if(in, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	take_if(in, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	take_array(in, count, words * sizeof(u64));
}

/* Leaves out the markers, and the first address, which is where the interrupt came. */
static u32 take_chain(struct byte_source *in, bool kernel, u64 *ips)
{
	u64 count = take_u64(in);
	struct byte_source chain = { take_array(in, count, sizeof(u64)), in->at };
	bool first = true;
	u32 depth = 0;

	for (; chain.at && count && depth < TRACE_MAX_CHAIN; count--) {
		u64 ip = take_u64(&chain);

		if (ip >= (u64)PERF_CONTEXT_MAX) {
			/* With user callers only, a kernel sample's first one is a caller. */
			first &= !(kernel && ip == (u64)PERF_CONTEXT_USER);
			continue;
		}
		if (!first)
			ips[depth++] = ip;
		first = false;
	}
	return depth;
}

static void skip_branches(struct byte_source *in, u64 type)
{
	u64 count = take_u64(in);

	take_if(in, type & PERF_SAMPLE_BRANCH_HW_INDEX);
	take_array(in, count, sizeof(struct perf_branch_entry) + (type & BRANCH_COUNTERS ? 8 : 0));
}

/* Returns register number @wanted, or 0. */
static u64 take_registers(struct byte_source *in, u64 mask, u32 wanted)
{
	u64 value = 0;

	if (take_u64(in) == PERF_SAMPLE_REGS_ABI_NONE)
		return 0;
	for (; mask; mask &= mask - 1) {
		u64 next = take_u64(in);

		if ((mask & -mask) == BIT(wanted))
			value = next;
	}
	return value;
}

static void skip_stack(struct byte_source *in)
{
	u64 size = take_u64(in);

	bytes_take(in, size);
	take_if(in, size);
}

/* The raw data of ibs_op is the capabilities, the control register and then the sample. */
static void add_raw_ibs(struct perf_state *perf, struct byte_source raw,
			struct trace_sample *sample)
{
	const struct trace_machine *machine = &perf->intake->machine;
	u8 page_shift = sample->page_shift;
	struct ibs_registers registers;
	u32 caps = take_u32(&raw);
	struct ibs_model model;

	take_u64(&raw);
	take_copy(&raw, &registers, sizeof(registers));
	if (raw.bad || !machine->cpu_family)
		return;
	ibs_model_init(&model, machine->cpu_family, machine->cpu_model_id, caps);
	sample->flags &= TRACE_KERNEL;
	import_ibs(&model, &registers, sample);
	sample->page_shift = page_shift ?: sample->page_shift;
}

static void take_identity(struct byte_source *in, u64 type, struct trace_sample *sample)
{
	take_if(in, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(in, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID) {
		sample->pid = take_u32(in);
		sample->tid = take_u32(in);
	}
	sample->time = take_if(in, type & PERF_SAMPLE_TIME);
	sample->addr = take_if(in, type & PERF_SAMPLE_ADDR);
	take_if(in, type & PERF_SAMPLE_ID);
	take_if(in, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU)
		sample->cpu = take_u64(in);
	take_if(in, type & PERF_SAMPLE_PERIOD);
}

static void take_access(struct byte_source *in, const struct perf_kind *kind,
			struct trace_sample *sample)
{
	u64 type = kind->attr.sample_type, page_size;

	/* The low half of either kind of weight is the latency of the access. */
	sample->latency = take_if(in, type & PERF_SAMPLE_WEIGHT_TYPE);
	if (type & PERF_SAMPLE_DATA_SRC)
		perf_decode_source(take_u64(in), kind->ibs, sample);
	take_if(in, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		take_registers(in, kind->attr.sample_regs_intr, 0);
	sample->phys = take_if(in, type & PERF_SAMPLE_PHYS_ADDR);
	take_if(in, type & PERF_SAMPLE_CGROUP);
	page_size = take_if(in, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	if (page_size && sample->addr)
		sample->page_shift = __builtin_ctzll(page_size);
}

void perf_keep(struct perf_state *perf, struct trace_sample *sample)
{
	struct perf_census *census = &perf->census;

	sample->mem_node = topology_find(&perf->topology, sample->phys);
	census->time += !!sample->time;
	census->cpu += sample->cpu != TRACE_NO_ID;
	census->addr += !!sample->addr;
	census->phys += !!sample->phys;
	census->level += !!sample->level;
	census->latency += !!sample->latency;
	census->kernel += !!(sample->flags & TRACE_KERNEL);
	perf->newest = max(perf->newest, sample->time);
	intake_sample(perf->intake, sample);
}

int perf_sample(struct perf_state *perf, struct perf_kind *kind, u16 misc, struct byte_source in)
{
	u32 mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const struct perf_event_attr *attr = &kind->attr;
	struct trace_sample sample = TRACE_SAMPLE_INIT;
	u64 type = attr->sample_type, ips[TRACE_MAX_CHAIN];
	struct byte_source raw = {};

	perf_describe(perf);
	if (perf->has_memory_kind && !perf_kind_has_memory(kind)) {
		perf->left_out++;
		return 0;
	}
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER) {
		perf->guests++;
		return 0;
	}
	if (mode == PERF_RECORD_MISC_KERNEL || mode == PERF_RECORD_MISC_HYPERVISOR)
		sample.flags = TRACE_KERNEL;
	take_identity(&in, type, &sample);
	if (type & PERF_SAMPLE_READ)
		skip_counts(&in, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		sample.chain = (struct trace_chain){ ips, take_chain(&in, sample.flags, ips) };
	if (type & PERF_SAMPLE_RAW) {
		raw.at = bytes_take(&in, take_u32(&in));
		raw.end = in.at;
	}
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(&in, attr->branch_sample_type);
	if (type & PERF_SAMPLE_REGS_USER)
		sample.sp = take_registers(&in, attr->sample_regs_user,
					   perf->midr ? ARM64_SP : X86_SP);
	if (type & PERF_SAMPLE_STACK_USER)
		skip_stack(&in);
	take_access(&in, kind, &sample);
	if (in.bad)
		return perf_damaged(perf, "a sample claims more than its record holds");
	if (kind->ibs && raw.at)
		add_raw_ibs(perf, raw, &sample);
	perf->fields |= type;
	perf_keep(perf, &sample);
	return 0;
}
