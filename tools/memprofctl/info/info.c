// SPDX-License-Identifier: GPL-2.0
/* memprofctl info */

#include <errno.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "cli/text.h"
#include "info/info.h"
#include "session/diagnose.h"
#include "table/spelling.h"

#define LABEL_WIDTH 14

struct flag_name {
	u32 flag;
	const char *name;
};

void info_line(const char *label, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	printf("%-*s", LABEL_WIDTH, label);
	text_wrap(stdout, text, LABEL_WIDTH, LABEL_WIDTH, terminal_width(stdout) ?: U32_MAX);
	free(text);
}

static void print_flags(const char *label, const struct flag_name *names, u32 flags)
{
	char text[256] = "", *end = text;

	for (; names->name; names++)
		if (flags & names->flag)
			end = stpcpy(stpcpy(end, end == text ? "" : ", "), names->name);
	info_line(label, "%s", *text ? text : "none");
}

static void print_node(const struct trace_machine *machine, u32 index)
{
	const struct trace_node *node = &machine->nodes[index];
	char path[64], cpus[1024], label[16], distances[1024] = "";
	size_t length = 0;

	for (u32 i = 0; machine->distances && i < machine->nr_nodes && length < 1000; i++)
		length += sprintf(distances + length, "%s %u", i ? "" : ", distances",
				  machine->distances[index * machine->nr_nodes + i]);
	snprintf(path, sizeof(path), "/sys/devices/system/node/node%u/cpulist", node->id);
	snprintf(label, sizeof(label), "node %u", node->id);
	if (host_line(path, cpus, sizeof(cpus)))
		info_line(label, "%s%s, %s%s", *cpus ? "CPUs " : "no CPUs", cpus,
			  node->memory ? READABLE(cell_bytes(node->memory)) : "no memory",
			  distances);
}

static void print_machine(const struct host_cpu *cpu)
{
	struct trace_machine machine;
	struct utsname system;
	long balancing = host_number("/proc/sys/kernel/numa_balancing", 0);
	char text[1024];

	uname(&system);
	info_line("memprofctl", MEMPROF_VERSION);
	info_line("kernel", "%s", system.release);
	info_line("processor", "%s (family %#x, model %#x, stepping %u)%s",
		  *cpu->name ? cpu->name : system.machine, cpu->family, cpu->model, cpu->stepping,
		  cpu->emulated ? ", emulated" : cpu->virtual ? ", in a virtual machine" : "");
	if (host_line("/sys/devices/system/cpu/online", text, sizeof(text)))
		info_line("online CPUs", "%s", text);
	host_topology(&machine, sysconf(_SC_NPROCESSORS_CONF));
	for (u32 i = 0; i < machine.nr_nodes; i++)
		print_node(&machine, i);
	host_topology_free(&machine);
	info_line("balancing", "automatic NUMA balancing is %s", balancing ? "on" : "off");
}

static void print_ibs(const struct memprof_info *info)
{
	static const struct flag_name filters[] = {
		{ MEMPROF_HAS_L3_MISS_FILTER, "L3 miss" },
		{ MEMPROF_HAS_LATENCY_FILTER, "load latency" },
		{}
	}, errata[] = {
		{ MEMPROF_ERRATUM_420, "420" }, { MEMPROF_ERRATUM_484, "484" },
		{ MEMPROF_ERRATUM_717, "717" }, { MEMPROF_ERRATUM_718, "718" },
		{ MEMPROF_ERRATUM_1293, "1293" },
		{}
	};

	info_line("ibs", "yes: a period of %u to %u %s, capabilities %#x", info->min_period,
		  info->max_period, info->features & MEMPROF_HAS_OP_COUNTING ? "ops" : "cycles",
		  info->ibs_caps);
	print_flags("filters", filters, info->features);
	print_flags("errata", errata, info->errata);
}

static void print_driver(const struct memprof_info *info, const struct host_cpu *cpu)
{
	static const struct flag_name modes[] = {
		{ MEMPROF_HAS_VIRTUAL, "per thread" }, { MEMPROF_HAS_GLOBAL, "global" }, {}
	}, users[] = {
		{ MEMPROF_BUSY_THREADS, "memprof, per thread" },
		{ MEMPROF_BUSY_GLOBAL, "memprof, global" },
		{ MEMPROF_BUSY_PERF, "perf" },
		{}
	};
	char text[1024];

	info_line("driver", "ABI %u, system call %d", info->abi_version, memprof_syscall_number());
	print_flags("modes", modes, info->features);
	if (info->engines & BIT(MEMPROF_ENGINE_IBS))
		print_ibs(info);
	else
		info_line("ibs", "no: %s", diagnose_no_ibs(cpu));
	if (info->engines & BIT(MEMPROF_ENGINE_TIMER))
		info_line("timer", "yes: a period of %u to %u ns", info->min_timer_period,
			  info->max_timer_period);
	else
		info_line("timer", "no: the kernel was built without CONFIG_MEMPROF_TIMER");
	if (info->max_cpu_percent)
		info_line("throttle", "at %u%% of a CPU", info->max_cpu_percent);
	else
		info_line("throttle", "off");
	if (host_line(MEMPROF_SYSFS "/cpus_forbidden", text, sizeof(text)) && *text)
		info_line("forbidden", "CPUs %s", text);
	print_flags("samplers now", users, info->busy);
}

/* Setting a CPU up asks for the right to global mode, and starts nothing. */
static bool may_sample_cpus(int rings, const struct memprof_info *info)
{
	bool ibs = info->engines & BIT(MEMPROF_ENGINE_IBS);
	struct memprof_control control = {
		.engine = ibs ? MEMPROF_ENGINE_IBS : MEMPROF_ENGINE_TIMER,
		.period = ibs ? info->min_period : info->min_timer_period,
		.flags = ibs ? MEMPROF_F_CYCLES : 0,
	};

	for (unsigned int cpu = 0; cpu < info->nr_cpus; cpu++) {
		if (memprof_global_control(rings, cpu, &control) >= 0)
			return true;
		if (errno != EINVAL)
			break;
	}
	return false;
}

/* Only trying tells: capabilities, lockdown and security modules all have a say. */
static int print_rights(const struct memprof_info *info, struct error *error)
{
	struct memprof_rings shape = {};
	struct memprof_ring_set *set = memprof_rings_create(&shape);

	if (!set)
		return diagnose_refusal(ATTEMPT_RINGS, 0, error);
	info_line("rights", "uid %u, with kernel.perf_event_paranoid at %ld, may have:", geteuid(),
		  host_number(HOST_PARANOID, 2));
	info_line("", "its own programs: yes");
	info_line("", "kernel samples and physical addresses: %s",
		  shape.flags & MEMPROF_RINGS_PRIVILEGED ? "yes" :
		  "no; they need root, CAP_PERFMON or a level of 1, and no lockdown");
	info_line("", "whole CPUs: %s", may_sample_cpus(memprof_rings_fd(set), info) ? "yes" :
		  "no; they need root, CAP_PERFMON or a level of 0");
	memprof_rings_close(set);
	return 0;
}

int info_print(void)
{
	struct memprof_info info;
	struct host_cpu cpu;
	struct error error;

	host_cpu(&cpu);
	print_machine(&cpu);
	if (diagnose_driver(&info, &error)) {
		info_line("driver", "not available");
		info_line("ibs", "%s%s", cpu.ibs ? "the processor has it" : "no: ",
			  cpu.ibs ? "" : diagnose_no_ibs(&cpu));
	} else {
		print_driver(&info, &cpu);
		if (!info.engines)
			error_set(&error, "no engine works here: %s", diagnose_no_ibs(&cpu));
		else if (!print_rights(&info, &error))
			return 0;
	}
	fflush(stdout);
	return msg_error("%s", error.text);
}

static int run(int count, char **operands)
{
	return info_print();
}

COMMAND(info) = {
	.name = "info",
	.summary = "say what this machine and this user can sample",
	.description = "Exits with status 1, after giving the cause and the next step, if 'memprofctl record' cannot work.",
	.run = run,
};
