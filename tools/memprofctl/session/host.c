// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <numa.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "session/host.h"
#include "util/clock.h"
#include "util/vec.h"

#ifdef __x86_64__
#include <cpuid.h>

#define LEAF_HYPERVISOR		0x40000000
#define LEAF_AMD_FEATURES	0x80000001
#define LEAF_NAME		0x80000002
#define FEATURE_HYPERVISOR	BIT(31)
#define FEATURE_IBS		BIT(10)

static void read_name(char *name)
{
	u32 words[13] = {};
	const char *text = (const char *)words;
	size_t length;

	for (u32 i = 0, *word = words; i < 3; i++, word += 4)
		__get_cpuid(LEAF_NAME + i, word, word + 1, word + 2, word + 3);
	text += strspn(text, " ");
	for (length = strlen(text); length && text[length - 1] == ' ';)
		length--;
	memcpy(name, text, length);
}

void host_cpu(struct host_cpu *cpu)
{
	u32 a, b, c, d;

	*cpu = (struct host_cpu){};
	read_name(cpu->name);
	__cpuid(0, a, b, c, d);
	cpu->amd = b == signature_AMD_ebx;

	__cpuid(1, a, b, c, d);
	cpu->stepping = a & 15;
	cpu->model = (a >> 4 & 15) | (a >> 12 & 0xf0);
	cpu->family = (a >> 8 & 15) + (a >> 20 & 0xff);
	cpu->virtual = c & FEATURE_HYPERVISOR;
	cpu->ibs = cpu->amd && __get_cpuid(LEAF_AMD_FEATURES, &a, &b, &c, &d) && (c & FEATURE_IBS);
	if (cpu->virtual) {
		/* QEMU's instruction translator signs itself so. */
		__cpuid(LEAF_HYPERVISOR, a, b, c, d);
		cpu->emulated = !memcmp((u32[]){ b, c, d }, "TCGTCGTCGTCG", 12);
	}
}
#else
void host_cpu(struct host_cpu *cpu)
{
	*cpu = (struct host_cpu){};
}
#endif

static u8 *read_distances(const struct trace_node *nodes, size_t count)
{
	u8 *distances = xcalloc(count, count);

	for (size_t i = 0; i < count * count; i++)
		distances[i] = numa_distance(nodes[i / count].id, nodes[i % count].id);
	return distances;
}

static void place_cpus(u16 *cpu_nodes, unsigned int nr_cpus, unsigned int node)
{
	struct bitmask *cpus = numa_allocate_cpumask();

	if (!numa_node_to_cpus(node, cpus))
		for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
			if (numa_bitmask_isbitset(cpus, cpu))
				cpu_nodes[cpu] = node;
	numa_free_cpumask(cpus);
}

void host_topology(struct trace_machine *machine, unsigned int nr_cpus)
{
	u16 *cpu_nodes = xcalloc(nr_cpus, sizeof(*cpu_nodes));
	DECLARE_VEC(struct trace_node, nodes) = {};

	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		cpu_nodes[cpu] = TRACE_NO_NODE;
	for (int id = 0; id <= numa_max_node(); id++) {
		struct trace_node node = { id };

		if (!numa_bitmask_isbitset(numa_nodes_ptr, id))
			continue;
		node.memory = max(numa_node_size64(id, NULL), 0LL);
		vec_push(&nodes, node);
		place_cpus(cpu_nodes, nr_cpus, id);
	}
	if (nodes.count) {
		machine->distances = read_distances(nodes.items, nodes.count);
	} else {
		/* A kernel without NUMA calls everything node 0. */
		vec_add(&nodes);
		memset(cpu_nodes, 0, nr_cpus * sizeof(*cpu_nodes));
		machine->distances = NULL;
	}
	machine->nr_cpus = nr_cpus;
	machine->cpu_nodes = cpu_nodes;
	machine->nr_nodes = nodes.count;
	machine->nodes = nodes.items;
}

void host_topology_free(struct trace_machine *machine)
{
	free((void *)machine->cpu_nodes);
	free((void *)machine->nodes);
	free((void *)machine->distances);
}

char *host_line(const char *path, char *text, size_t size)
{
	FILE *file = fopen(path, "re");

	if (!file)
		return NULL;
	text = fgets(text, size, file);
	fclose(file);
	if (text)
		*strchrnul(text, '\n') = '\0';
	return text;
}

long host_number(const char *path, long fallback)
{
	char text[32];

	return host_line(path, text, sizeof(text)) ? atol(text) : fallback;
}

long host_status(int tid, const char *key)
{
	size_t length = strlen(key);
	char line[256];
	long value = -1;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/status", tid);
	file = fopen(line, "re");
	if (!file)
		return -1;
	while (value < 0 && fgets(line, sizeof(line), file))
		if (!strncmp(line, key, length) && line[length] == ':')
			value = atol(line + length + 1);
	fclose(file);
	return value;
}

u64 host_tick(void)
{
	return NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
}

bool host_task(int pid, int tid, struct host_task *task)
{
	char text[1024], *name, *end;
	ssize_t length;
	u64 ticks;
	int fd;

	snprintf(text, sizeof(text), "/proc/%d/task/%d/stat", pid, tid);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	text[max(length, 0)] = '\0';

	/* The name may hold anything, brackets and newlines too. The start time is field 22. */
	*task = (struct host_task){};
	name = strchr(text, '(');
	end = strrchr(text, ')');
	if (!name || !end ||
	    sscanf(end, ") %*c %u %*d %*d %*d %*d %*u %*u %*u %*u %*u %*u %*u %*d %*d %*d %*d %*d %*d %llu",
		   &task->parent, &ticks) != 2)
		return false;
	memcpy(task->comm, name + 1, min((size_t)(end - name - 1), sizeof(task->comm) - 1));
	task->start_time = ticks * host_tick();
	return true;
}
