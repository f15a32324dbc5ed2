// SPDX-License-Identifier: GPL-2.0
/* What perf.data says of its events and of the machine, in sections or in records. */
#include <stdio.h>
#include <sys/utsname.h>

#include "import/bounds.h"
#include "import/perf_state.h"

#define BUILD_ID_FIELD		24
#define IBS_COUNT_OPS		BIT(19)
#define INTEL_LOAD_LATENCY	0x01cd

int perf_add_kind(struct perf_state *perf, const u8 *attr, size_t size)
{
	struct perf_kind *kind;

	if (perf->kinds.count == IMPORT_MAX_EVENTS)
		return perf_damaged(perf, "it has more events than the limit of %u",
				    IMPORT_MAX_EVENTS);
	kind = vec_add(&perf->kinds);
	memcpy(&kind->attr, attr, min(size, sizeof(kind->attr)));
	return 0;
}

int perf_add_ids(struct perf_state *perf, struct byte_source ids)
{
	size_t count = (ids.end - ids.at) / sizeof(u64);

	perf->nr_ids += count;
	if (perf->nr_ids > IMPORT_MAX_EVENT_IDS)
		return perf_damaged(perf, "it has more event ids than the limit of %u",
				    IMPORT_MAX_EVENT_IDS);
	while (count--)
		hashmap_set(&perf->kind_by_id, take_u64(&ids), 0, perf->kinds.count);
	return 0;
}

/* A length, and then that many bytes, padded with NULs. */
static const char *take_string(struct byte_source *in)
{
	u32 size = take_u32(in);
	const u8 *bytes = bytes_take(in, size);

	if (bytes && memchr(bytes, 0, size))
		return (const char *)bytes;
	in->bad = true;
	return "";
}

static const char *keep_string(struct perf_state *perf, struct byte_source *in)
{
	const char *text = take_string(in);

	return *text && strlen(text) < TRACE_MAX_NAME ? strtab_keep(&perf->intake->strings, text) :
							 NULL;
}

/* Each of these returns NULL, or what is wrong other than running out of bytes. */
static const char *read_host(struct perf_state *perf, struct byte_source *in)
{
	perf->intake->machine.host = keep_string(perf, in);
	return NULL;
}

static const char *read_release(struct perf_state *perf, struct byte_source *in)
{
	perf->intake->machine.kernel = keep_string(perf, in);
	return NULL;
}

static const char *read_cpu_name(struct perf_state *perf, struct byte_source *in)
{
	struct trace_machine *machine = &perf->intake->machine;

	machine->cpu_model = keep_string(perf, in);
	/* The test machine's processors say so. */
	if (machine->cpu_model && strstr(machine->cpu_model, "QEMU emulated"))
		machine->flags |= TRACE_EMULATED;
	return NULL;
}

/* "GenuineIntel,6,85,4", or the MIDR of an Arm processor. */
static const char *read_cpu_id(struct perf_state *perf, struct byte_source *in)
{
	struct trace_machine *machine = &perf->intake->machine;
	const char *text = take_string(in);

	perf->intel = !strncmp(text, "GenuineIntel", 12);
	if (sscanf(text, "%*[^,],%u,%u,%u", &machine->cpu_family, &machine->cpu_model_id,
		   &machine->cpu_stepping) < 2 && !strncmp(text, "0x", 2))
		perf->midr = strtoull(text, NULL, 16);
	return NULL;
}

static const char *read_command(struct perf_state *perf, struct byte_source *in)
{
	struct bytes line = {};

	for (u32 left = take_u32(in); left && !in->bad && line.count < TRACE_MAX_NAME; left--) {
		const char *word = take_string(in);

		if (line.count)
			vec_push(&line, ' ');
		bytes_put(&line, word, strnlen(word, TRACE_MAX_NAME));
	}
	vec_push(&line, 0);
	perf->intake->machine.command = strtab_keep(&perf->intake->strings, (char *)line.items);
	vec_free(&line);
	return NULL;
}

/* "0-27,56-83". @budget bounds the work, however often a list names the same CPUs. */
static const char *read_cpu_list(struct topology *topology, u16 node, const char *list, u64 *budget)
{
	while (*list >= '0' && *list <= '9') {
		char *rest;
		u64 first = strtoull(list, &rest, 10), last = first;

		if (*rest == '-')
			last = strtoull(rest + 1, &rest, 10);
		if (last >= TRACE_MAX_CPUS || first > last || last - first >= *budget)
			return "more CPUs than the limit of 65536";
		*budget -= last - first + 1;
		while (first <= last)
			topology_set_cpu(topology, first++, node);
		list = rest + (*rest == ',');
	}
	return NULL;
}

#define TOO_MANY_NODES "more nodes than the limit of 1024"

static const char *read_nodes(struct perf_state *perf, struct byte_source *in)
{
	u64 budget = TRACE_MAX_CPUS;
	const char *wrong = NULL;
	u32 left = take_u32(in);

	if (left > TRACE_MAX_NODES)
		return TOO_MANY_NODES;
	for (; left && !in->bad && !wrong; left--) {
		u32 id = take_u32(in);

		if (id >= TRACE_MAX_NODES)
			return TOO_MANY_NODES;
		topology_node(&perf->topology, id)->memory = take_u64(in) << 10;
		take_u64(in);
		wrong = read_cpu_list(&perf->topology, id, take_string(in), &budget);
	}
	return wrong;
}

static const char *read_blocks(struct topology *topology, u16 node, u64 block_size,
			       struct byte_source *in)
{
	u64 blocks = take_u64(in), end;
	const u8 *bitmap = take_array(in, blocks / 64 + !!(blocks % 64), sizeof(u64));

	if (__builtin_mul_overflow(blocks, block_size, &end))
		return "more memory than can be addressed";
	/* By runs of equal bits, so that the work goes with the ranges and not with the blocks. */
	for (u64 i = 0, next; bitmap && i < blocks; i = next) {
		u64 bits, changes;

		memcpy(&bits, bitmap + i / 64 * sizeof(bits), sizeof(bits));
		bits >>= i % 64;
		changes = bits & 1 ? ~bits : bits;
		next = min(changes ? i + __builtin_ctzll(changes) : (i | 63) + 1, blocks);
		if (bits & 1)
			topology_add_memory(topology, node, i * block_size, next * block_size);
		if (topology->extents.count > IMPORT_MAX_EXTENTS)
			return "more ranges of memory than the limit of 1048576";
	}
	return NULL;
}

static const char *read_memory(struct perf_state *perf, struct byte_source *in)
{
	const char *wrong = NULL;
	u64 block_size, left;

	if (take_u64(in) != 1)		/* the version */
		return NULL;
	block_size = take_u64(in);
	left = take_u64(in);
	if (left > TRACE_MAX_NODES)
		return TOO_MANY_NODES;
	for (; left && !in->bad && !wrong; left--) {
		u64 id = take_u64(in);

		if (id >= TRACE_MAX_NODES)
			return TOO_MANY_NODES;
		take_u64(in);
		topology_node(&perf->topology, id);
		wrong = read_blocks(&perf->topology, id, block_size, in);
	}
	return wrong;
}

static const char *read_pmus(struct perf_state *perf, struct byte_source *in)
{
	for (u32 left = take_u32(in); left && !in->bad; left--) {
		u32 type = take_u32(in);

		if (!strcmp(take_string(in), "ibs_op"))
			perf->ibs_type = type;
	}
	return NULL;
}

static const char *read_clock(struct perf_state *perf, struct byte_source *in)
{
	take_u64(in);			/* the version and the clock */
	perf->intake->machine.start_realtime = take_u64(in);
	perf->intake->machine.start_time = take_u64(in);
	return NULL;
}

bool perf_build_id(struct perf_state *perf, u16 misc, struct byte_source in)
{
	u32 mode = misc & PERF_RECORD_MISC_CPUMODE_MASK, size = BUILD_ID_SIZE;
	const char *path;
	const u8 *id;

	take_u32(&in);
	id = bytes_take(&in, BUILD_ID_FIELD);
	path = take_text(&in);
	if (in.bad)
		return false;
	/* Old files give no size, and pad the 16 bytes of an MD5 sum with zeros. */
	if (misc & MISC_BUILD_ID_SIZE)
		size = min(id[BUILD_ID_SIZE], BUILD_ID_SIZE);
	else if (!memcmp(id + 16, "\0\0\0", 4))
		size = 16;
	if (mode == PERF_RECORD_MISC_USER && size)
		intake_build_id(perf->intake, 0, path, id, size);
	return true;
}

static const char *read_build_ids(struct perf_state *perf, struct byte_source *in)
{
	while (in->at < in->end && !in->bad) {
		struct perf_event_header header;
		const u8 *body;

		take_copy(in, &header, sizeof(header));
		body = bytes_take(in, header.size - sizeof(header));
		if (body && !perf_build_id(perf, header.misc, (struct byte_source){ body, in->at }))
			return "a build id without a path";
	}
	return NULL;
}

static const struct {
	const char *name;
	const char *(*read)(struct perf_state *perf, struct byte_source *in);
} features[] = {
	[FEATURE_BUILD_ID]	= { "list of build ids", read_build_ids },
	[FEATURE_HOSTNAME]	= { "host name", read_host },
	[FEATURE_OSRELEASE]	= { "kernel release", read_release },
	[FEATURE_CPUDESC]	= { "processor name", read_cpu_name },
	[FEATURE_CPUID]		= { "processor id", read_cpu_id },
	[FEATURE_CMDLINE]	= { "command line", read_command },
	[FEATURE_NUMA_TOPOLOGY]	= { "list of nodes", read_nodes },
	[FEATURE_PMU_MAPPINGS]	= { "list of PMUs", read_pmus },
	[FEATURE_MEM_TOPOLOGY]	= { "memory topology", read_memory },
	[FEATURE_CLOCK_DATA]	= { "clock reference", read_clock },
};

bool perf_wants_feature(u64 feature)
{
	return feature < ARRAY_SIZE(features) && features[feature].read;
}

int perf_feature(struct perf_state *perf, u64 feature, struct byte_source in)
{
	const char *wrong;

	/* perf leaves a section empty if it could not learn what belongs there. */
	if (!perf_wants_feature(feature) || in.at == in.end || perf->features_read & BIT(feature))
		return 0;
	perf->features_read |= BIT(feature);
	wrong = features[feature].read(perf, &in);
	if (wrong)
		return perf_damaged(perf, "its %s has %s", features[feature].name, wrong);
	if (in.bad)
		return perf_damaged(perf, "its %s claims more than it holds",
				    features[feature].name);
	topology_publish(&perf->topology, &perf->intake->machine);
	return 0;
}

static void describe_event(struct perf_state *perf, const struct perf_kind *kind)
{
	struct trace_machine *machine = &perf->intake->machine;
	const struct perf_event_attr *attr = &kind->attr;
	bool pebs = perf->intel && attr->precise_ip;

	machine->engine = perf->spe ? "spe" : kind->ibs ? "ibs" : pebs ? "pebs" : NULL;
	machine->period = attr->freq ? 0 : attr->sample_period;
	if (kind->ibs && !(attr->config & IBS_COUNT_OPS))
		machine->flags |= TRACE_PERIOD_CYCLES;
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK)
		machine->flags |= TRACE_PERIOD_NS;
	if (attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES)
		machine->flags |= TRACE_PERIOD_CYCLES;
	if (pebs && (attr->config & U16_MAX) == INTEL_LOAD_LATENCY)
		machine->min_latency = attr->config1 & U16_MAX;
}

/* No record names the idle task. */
static void name_idle_task(struct perf_state *perf)
{
	struct trace_event event = { .type = TRACE_COMM, .cpu = TRACE_NO_ID };

	event.task.parent_pid = TRACE_NO_ID;
	event.task.parent_tid = TRACE_NO_ID;
	event.task.comm = "swapper";
	intake_event(perf->intake, &event);
}

void perf_describe(struct perf_state *perf)
{
	if (perf->described)
		return;
	perf->described = true;
	perf->intake->machine.producer = "perf.data";
	perf->intake->machine.clock = "perf";
	name_idle_task(perf);
	vec_for_each(kind, &perf->kinds) {
		kind->ibs = perf->ibs_type && kind->attr.type == perf->ibs_type;
		if (perf_kind_has_memory(kind) && !perf->has_memory_kind) {
			perf->has_memory_kind = true;
			describe_event(perf, kind);
		}
	}
	if (!perf->has_memory_kind && perf->kinds.count)
		describe_event(perf, perf->kinds.items);
}

/* The same release with a symbol at the same address is the same kernel, laid out the same. */
void perf_match_kernel(struct perf_state *perf, const char *symbol, u64 address)
{
	const char *release = perf->intake->machine.kernel;
	char line[512], name[256];
	struct utsname here;
	FILE *file;
	u64 found;

	if (perf->kernel_sought || !release || uname(&here) || strcmp(release, here.release))
		return;
	perf->kernel_sought = true;
	file = fopen("/proc/kallsyms", "re");
	if (!file)
		return;
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%llx %*c %255s", &found, name) != 2 || strcmp(name, symbol))
			continue;
		if (found && found == address)
			perf->intake->symbols.kallsyms = "/proc/kallsyms";
		break;
	}
	fclose(file);
}
