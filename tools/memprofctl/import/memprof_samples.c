// SPDX-License-Identifier: GPL-2.0
/* Reads ibs.raw: the machine, and then the samples. */
#include <xxhash.h>

#include "import/ibs.h"
#include "import/memprof_state.h"

#define FIXED_HEADER	(sizeof(s32) + sizeof(struct mp_machine))
#define MAX_FRAME	BIT(52 - MP_PAGE_SHIFT)
#define ROUND		16384		/* samples */
/* The file names no processor. This is the first that MemProf ran on, and it has every code. */
#define OPTERON_FAMILY	0x10

struct node_frames {
	u64 first, end;
	bool has_cpus, accepted;
};

static bool read_cpus(struct mp_state *mp, struct mp_file *file, const struct mp_machine *machine,
		      struct node_frames *nodes)
{
	for (s32 cpu = 0, node; cpu < machine->nr_cpus; cpu++) {
		if (!mp_take(file, &node, sizeof(node)) || node < -1 || node >= machine->nr_nodes)
			return false;
		topology_set_cpu(&mp->topology, cpu, node < 0 ? TRACE_NO_NODE : (u32)node);
		if (node >= 0)
			nodes[node].has_cpus = true;
	}
	return true;
}

/*
 * An absent node's bounds are junk, so a node without CPUs is believed only if its memory is
 * nobody else's. Where real nodes overlap, MemProf gives the memory to the lower one.
 */
static void add_node(struct mp_state *mp, struct node_frames *nodes, u32 count, u32 id)
{
	struct node_frames *node = &nodes[id];

	for (const struct node_frames *other = nodes; other < nodes + count; other++) {
		if (other->accepted && node->first < other->end && other->first < node->end)
			node->first = node->has_cpus ? other->end : node->end;
	}
	node->accepted = node->first < node->end && node->end < MAX_FRAME;
	if (node->accepted || node->has_cpus)
		topology_node(&mp->topology, id);
	if (node->accepted)
		topology_add_memory(&mp->topology, id, node->first << MP_PAGE_SHIFT,
				    node->end << MP_PAGE_SHIFT);
}

static bool read_topology(struct mp_state *mp, struct mp_file *file,
			  const struct mp_machine *machine)
{
	struct node_frames nodes[TRACE_MAX_NODES] = {};
	u32 count = machine->nr_nodes;
	bool whole = true;

	for (u32 id = 0; id < count; id++)
		whole &= mp_take(file, &nodes[id].first, sizeof(u64));
	for (u32 id = 0; id < count; id++)
		whole &= mp_take(file, &nodes[id].end, sizeof(u64));
	if (!whole || !read_cpus(mp, file, machine, nodes))
		return false;
	for (u32 id = 0; id < count; id++) {
		if (nodes[id].has_cpus)
			add_node(mp, nodes, count, id);
	}
	for (u32 id = 0; id < count; id++) {
		if (!nodes[id].has_cpus)
			add_node(mp, nodes, count, id);
	}
	topology_publish(&mp->topology, &mp->intake.machine);
	return true;
}

static int check_version(struct mp_state *mp, struct mp_file *file)
{
	struct error *error = mp->intake.error;
	s32 version = 0;

	if (!file->input.end)
		return error_set(error,
				 "%s is empty, as MemProf leaves it with fewer than two samples; record for longer",
				 file->path);
	mp_take(file, &version, sizeof(version));
	if (version >= 1 && version < MP_SAMPLES_VERSION)
		return error_set(error,
				 "%s is of MemProf's sample format %d, which has no table of nodes; only format %d can be imported",
				 file->path, version, MP_SAMPLES_VERSION);
	if (version != MP_SAMPLES_VERSION)
		return error_set(error, "%s is not MemProf's ibs.raw; give that, or its folder",
				 file->path);
	return 0;
}

int mp_read_machine(struct mp_state *mp, struct mp_file *file)
{
	struct trace_machine *machine = &mp->intake.machine;
	size_t host_size;
	struct mp_machine header;
	bool sound;

	if (check_version(mp, file))
		return -1;
	if (!mp_take(file, &header, sizeof(header)))
		return mp_damaged(mp, file, "it ends inside its header");
	if ((u32)header.nr_cpus > TRACE_MAX_CPUS || (u32)header.nr_nodes > TRACE_MAX_NODES)
		return mp_damaged(mp, file,
				  "it claims %d CPUs and %d nodes, and the limits are %d and %d",
				  header.nr_cpus, header.nr_nodes, TRACE_MAX_CPUS, TRACE_MAX_NODES);
	sound = read_topology(mp, file, &header);
	if (file->input.end % sizeof(struct mp_sample) == FIXED_HEADER &&
	    file->input.end > FIXED_HEADER &&
	    (!sound || input_left(&file->input) % sizeof(struct mp_sample)))
		return error_set(mp->intake.error,
				 "%s is the damaged variant that the -V option of MemProf's parser writes, which has lost its topology; import the file that it was made from",
				 file->path);
	if (!sound)
		return mp_damaged(mp, file,
				  "its table of nodes is cut short or names a node that it lacks");
	mp->first_sample = file->input.offset;

	host_size = strnlen(header.host, sizeof(header.host));
	if (host_size)
		machine->host = strtab_get(&mp->intake.strings,
					   strtab_add_bytes(&mp->intake.strings, header.host,
							    host_size));
	machine->producer = "MemProf";
	machine->engine = "ibs";
	machine->keep = "misses";
	machine->clock = "tsc";
	machine->flags = TRACE_GLOBAL | TRACE_ATTACHED | TRACE_PERIOD_CYCLES;
	machine->period = max(header.period, 0);
	return 0;
}

/* The header's word that the samples are sorted is not relied on. */
int mp_survey_samples(struct mp_state *mp, struct mp_file *file)
{
	struct mp_sample record;
	u64 last = 0;

	mp->sorted = true;
	for (u64 i = 0; mp_take(file, &record, sizeof(record)); i++) {
		if (!(i % ROUND))
			intake_progress(&mp->intake, file->input.offset / 4, file->input.end);
		mp->sorted &= record.time >= last;
		last = record.time;
		mp_saw_code(mp, record.ip);
	}
	if (file->input.failure)
		return mp_damaged(mp, file, "it cannot be read");
	if (input_left(&file->input))
		intake_note(&mp->intake, NULL, "ibs.raw is cut short: it ends inside a sample");
	input_free(&file->input);
	file->input.offset = mp->first_sample;
	return 0;
}

/* Each sample has its thread's name, which the events may lack. */
static void follow_name(struct mp_state *mp, struct hashmap *names, const struct mp_sample *record)
{
	struct trace_event event = TRACE_EVENT_INIT(TRACE_COMM);
	size_t size = strnlen(record->comm, sizeof(record->comm));
	u32 hash = XXH3_64bits(record->comm, size) | 1;
	char name[sizeof(record->comm) + 1] = {};

	if (!size || hashmap_get(names, record->tid, record->pid) == hash)
		return;
	hashmap_set(names, record->tid, record->pid, hash);
	event.time = mp_time(mp, record->time);
	event.pid = record->pid;
	event.tid = record->tid;
	event.task.parent_pid = TRACE_NO_ID;
	event.task.parent_tid = TRACE_NO_ID;
	event.task.comm = memcpy(name, record->comm, size);
	intake_event(&mp->intake, &event);
}

static void add_sample(struct mp_state *mp, const struct ibs_model *model,
		       const struct mp_sample *record)
{
	struct trace_sample sample = TRACE_SAMPLE_INIT;
	struct ibs_registers registers = {
		.ip = record->ip,
		.data = (u64)record->data1_high << 32 | record->data1_low,
		.data2 = record->data2_low,
		.data3 = (u64)record->data3_high << 32 | record->data3_low,
		.addr = record->addr,
		.phys = record->phys,
	};

	sample.time = mp_time(mp, record->time);
	sample.pid = record->pid;
	sample.tid = record->tid;
	sample.cpu = record->cpu;
	sample.sp = record->user_sp;
	/* The file's own flag tells where the interrupt came, which is a little later. */
	sample.flags = (s64)record->ip < 0 ? TRACE_KERNEL : 0;
	import_ibs(model, &registers, &sample);
	sample.mem_node = topology_find(&mp->topology, sample.phys);
	intake_sample(&mp->intake, &sample);
}

int mp_read_samples(struct mp_state *mp, struct mp_file *file)
{
	struct hashmap names = {};
	struct mp_sample record;
	struct ibs_model model;
	int status = 0;

	ibs_model_init(&model, OPTERON_FAMILY, 0, 0);
	for (u64 i = 1; !status && mp_take(file, &record, sizeof(record)); i++) {
		follow_name(mp, &names, &record);
		add_sample(mp, &model, &record);
		if (i % ROUND)
			continue;
		intake_progress(&mp->intake, file->input.end + 3 * file->input.offset,
				4 * file->input.end);
		if (mp->sorted)
			status = intake_release(&mp->intake, mp_time(mp, record.time));
	}
	hashmap_free(&names);
	return file->input.failure ? mp_damaged(mp, file, "it cannot be read") : status;
}
