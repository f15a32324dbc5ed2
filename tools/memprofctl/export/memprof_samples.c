// SPDX-License-Identifier: GPL-2.0
/* Writes ibs.raw. Its reader finds a page's node from the physical address alone. */
#include "cli/message.h"
#include "export/memprof.h"
#include "memprof/ibs_decode.h"
#include "util/vec.h"

/* Each node gets this much of a made-up physical address space. */
#define STAND_IN_SHIFT	40

struct frames {
	u64 first, end;
};

struct sample_file {
	FILE *out;
	DECLARE_VEC(struct frames, nodes);	/* by id */
	u32 nr_cpus;
	bool stand_ins;
};

static int survey(void *context, const struct replay_sample *samples, size_t count)
{
	struct sample_file *file = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		u64 frame = sample->raw.phys >> MP_PAGE_SHIFT;
		struct frames *node;

		if (sample->raw.mem_node == TRACE_NO_NODE)
			continue;
		node = vec_at(&file->nodes, sample->raw.mem_node);
		node->first = node->end ? min(node->first, frame) : frame;
		node->end = max(node->end, frame + 1);
		file->stand_ins |= !sample->raw.phys;
	}
	return 0;
}

/* Real addresses serve only if every node's lie above those of the nodes before it. */
static void lay_out_nodes(struct sample_file *file)
{
	u64 end = 0;

	vec_for_each(node, &file->nodes) {
		if (!node->end)
			*node = (struct frames){ end, end };
		file->stand_ins |= node->first < end;
		end = node->end;
	}
	for (u64 id = 0; file->stand_ins && id < file->nodes.count; id++)
		file->nodes.items[id] = (struct frames){
			(id + 1) << (STAND_IN_SHIFT - MP_PAGE_SHIFT),
			(id + 2) << (STAND_IN_SHIFT - MP_PAGE_SHIFT)
		};
}

static void write_header(struct sample_file *file, const struct trace_machine *machine)
{
	s32 period = min_t(u64, machine->period, INT32_MAX);
	struct mp_machine header = {
		.sorted = 1, .period = period,
		.nr_cpus = file->nr_cpus, .nr_nodes = file->nodes.count,
	};

	mp_set_name(header.host, sizeof(header.host), machine->host);
	fwrite(&(s32){ MP_SAMPLES_VERSION }, sizeof(s32), 1, file->out);
	fwrite(&header, sizeof(header), 1, file->out);
	vec_for_each(node, &file->nodes)
		fwrite(&node->first, sizeof(u64), 1, file->out);
	vec_for_each(node, &file->nodes)
		fwrite(&node->end, sizeof(u64), 1, file->out);
	for (u32 cpu = 0; cpu < file->nr_cpus; cpu++) {
		u16 node = cpu < machine->nr_cpus ? machine->cpu_nodes[cpu] : TRACE_NO_NODE;

		fwrite(&(s32){ node == TRACE_NO_NODE ? 0 : node }, sizeof(s32), 1, file->out);
	}
}

/* In the codes of the Opterons that MemProf knew. */
static u32 data2_of(const struct trace_sample *raw)
{
	static const u8 sources[TRACE_NR_LEVELS] = {
		[TRACE_LEVEL_L3] = 1,
		[TRACE_LEVEL_PEER_CACHE] = 2,
		[TRACE_LEVEL_REMOTE_CACHE] = 2 | IBS_DATA2_REMOTE,
		[TRACE_LEVEL_DRAM] = 3,
		[TRACE_LEVEL_PMEM] = 3,
		[TRACE_LEVEL_CXL] = 3,
		[TRACE_LEVEL_REMOTE_DRAM] = 3 | IBS_DATA2_REMOTE,
		[TRACE_LEVEL_REMOTE_PMEM] = 3 | IBS_DATA2_REMOTE,
		[TRACE_LEVEL_REMOTE_CXL] = 3 | IBS_DATA2_REMOTE,
		[TRACE_LEVEL_IO] = 7,
	};

	return raw->level < TRACE_NR_LEVELS ? sources[raw->level] : 0;
}

static u64 data3_of(const struct trace_sample *raw, bool placed)
{
	bool load = raw->op == TRACE_OP_LOAD || (raw->flags & TRACE_ALSO_LOAD);
	bool miss = raw->level > TRACE_LEVEL_L1 || (raw->flags & TRACE_L1_MISS);

	return (load ? IBS_DATA3_LOAD : 0) |
	       (raw->op == TRACE_OP_STORE ? IBS_DATA3_STORE : 0) |
	       (raw->flags & TRACE_TLB_MISS ? IBS_DATA3_L1_TLB_MISS | IBS_DATA3_L2_TLB_MISS : 0) |
	       (miss ? IBS_DATA3_L1_MISS : 0) |
	       (raw->level == TRACE_LEVEL_FILL_BUFFER ? IBS_DATA3_MERGED : 0) |
	       (raw->level == TRACE_LEVEL_UNCACHED ? IBS_DATA3_UNCACHED : 0) |
	       (raw->flags & TRACE_LOCKED ? IBS_DATA3_LOCKED : 0) |
	       (raw->addr ? IBS_DATA3_ADDR_VALID : 0) |
	       (placed ? IBS_DATA3_PHYS_VALID : 0) |
	       (u64)min(raw->latency, U16_MAX) << 32;
}

/* An address above every node's is what the reader takes for "no node". */
static u64 phys_of(const struct sample_file *file, const struct trace_sample *raw)
{
	if (raw->mem_node == TRACE_NO_NODE)
		return file->nodes.items[file->nodes.count - 1].end << MP_PAGE_SHIFT;
	if (!file->stand_ins)
		return raw->phys;
	return file->nodes.items[raw->mem_node].first << MP_PAGE_SHIFT |
	       (raw->addr & (BIT(STAND_IN_SHIFT) - 1));
}

static int write_batch(void *context, const struct replay_sample *samples, size_t count)
{
	struct sample_file *file = context;

	for (const struct replay_sample *sample = samples; sample < samples + count; sample++) {
		const struct trace_sample *raw = &sample->raw;
		u64 data3 = data3_of(raw, raw->mem_node != TRACE_NO_NODE);
		struct mp_sample record = {
			.time = raw->time, .cpu = raw->cpu < file->nr_cpus ? raw->cpu : 0,
			.ip = raw->ip, .data1_high = raw->ibs[0] >> 32, .data1_low = raw->ibs[0],
			.data2_low = data2_of(raw), .data3_high = data3 >> 32, .data3_low = data3,
			.addr = raw->addr, .phys = phys_of(file, raw), .tid = raw->tid,
			.pid = raw->pid, .kernel = !!(raw->flags & TRACE_KERNEL),
			.user_sp = raw->sp,
		};

		mp_set_name(record.comm, sizeof(record.comm) - 1, sample->comm);
		fwrite(&record, sizeof(record), 1, file->out);
	}
	return 0;
}

int mp_write_samples(struct query *query, FILE *out)
{
	const struct trace_machine *machine = &query->info->machine;
	struct sample_file file = { .out = out, .nr_cpus = machine->nr_cpus ?: 1 };
	int status;

	vec_at(&file.nodes, machine->nr_nodes ? machine->nodes[machine->nr_nodes - 1].id : 0);
	status = query_run(query, TRACE_ALL_FIELDS, survey, &file);
	if (!status) {
		lay_out_nodes(&file);
		write_header(&file, machine);
		status = query_run(query, TRACE_ALL_FIELDS, write_batch, &file);
	}
	if (!status && file.stand_ins)
		msg_note("the physical addresses in %s are made up, and say only the page's node",
			 MP_SAMPLES_FILE);
	vec_free(&file.nodes);
	return status;
}
