/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The raw system call, with marshalling written from the ABI's description so
 * that a wrong tag in the kernel's tables shows. Failures are negative errnos.
 */
#ifndef SELFTESTS_CALL_H
#define SELFTESTS_CALL_H

#include <stdbool.h>
#include <linux/memprof.h>

/* The smallest that the settings allow. Every case starts with that floor. */
#define PERIOD		1024
#define TIMER_PERIOD	1000000

#define IBS(...) \
	(&(struct memprof_control){ .engine = MEMPROF_ENGINE_IBS, .period = PERIOD, __VA_ARGS__ })
/* For a case that needs no samples: the debug kernel crawls at PERIOD. */
#define SPARSE(...)	IBS(.period = 1000000, __VA_ARGS__)
#define EMPTY(...)	(&(struct memprof_control){ __VA_ARGS__ })
#define INTO(rings, more) .rings_fd = (rings)->fd, .flags = MEMPROF_F_RINGS | (more)

struct buffer {
	__u32 rdsize;
	__u32 wrsize;
	__u32 words[MEMPROF_MAX_WORDS + 8];
};

long memprof(unsigned int cmd, int whom, const void *arg);
bool takes_buffer(unsigned int cmd);

void put32(struct buffer *b, unsigned int tag, unsigned int index, __u32 value);
void put64(struct buffer *b, unsigned int tag, unsigned int index, __u64 value);
void put_control(struct buffer *b, unsigned int base, const struct memprof_control *c);

int creat_context(int tid);
int open_context(int tid);
int control(int context, const struct memprof_control *c);
int global_control(int set, unsigned int cpu, const struct memprof_control *c);
int global_read(int set, unsigned int cpu, struct memprof_cpu_state *state);
int rings_create(struct memprof_rings *shape);

/* These end the case if the kernel refuses. */
struct memprof_info read_info(void);
struct memprof_sum read_sum(int fd);
struct memprof_control read_control(int context);
struct memprof_sum cpu_sum(int set, unsigned int cpu);
/* Gives the thread a context with this control. */
int start(int tid, const struct memprof_control *c);
/* Stops the context and returns its totals. */
struct memprof_sum stop(int context);
/* Starts global mode on CPUs 0 to @nr_cpus - 1. */
void start_global(int set, unsigned int nr_cpus, const struct memprof_control *c);

#endif
