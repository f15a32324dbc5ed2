/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about the machine that we run on, none of which needs the driver. */
#ifndef SESSION_HOST_H
#define SESSION_HOST_H

#include "trace/records.h"

struct host_cpu {
	char name[49];		/* empty if unknown */
	u32 family, model, stepping;
	bool amd;
	bool ibs;		/* as CPUID has it */
	bool virtual;
	bool emulated;
};

void host_cpu(struct host_cpu *cpu);

/* Sets the CPUs, nodes and distances of @machine, which host_topology_free() releases. */
void host_topology(struct trace_machine *machine, unsigned int nr_cpus);
void host_topology_free(struct trace_machine *machine);

/* The first line of a file, in @text; NULL if it cannot be read. */
char *host_line(const char *path, char *text, size_t size);
long host_number(const char *path, long fallback);
/* A number from /proc/@tid/status, such as "Tgid"; -1 if there is none. */
long host_status(int tid, const char *key);

struct host_task {
	char comm[16];
	u32 parent;		/* a pid */
	u64 start_time;		/* in nanoseconds since boot, rounded down to host_tick() */
};

u64 host_tick(void);
/* Returns false if the thread has gone. */
bool host_task(int pid, int tid, struct host_task *task);

#define HOST_BOOT_ID "/proc/sys/kernel/random/boot_id"
#define HOST_PARANOID "/proc/sys/kernel/perf_event_paranoid"

#endif
