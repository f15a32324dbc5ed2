// SPDX-License-Identifier: GPL-2.0
/*
 * kernel-cost loads|arithmetic|switches none|memprof|timer|perf
 * kernel-cost loop ROUNDS
 *
 * Runs fixed work under one profiler, and prints the TSC cycles that it took,
 * the samples taken, and the IBS MSR accesses if the model counts them. Under
 * --icount a cycle is an instruction. The second form is only the work.
 */

#include <cpuid.h>
#include <err.h>
#include <linux/perf_event.h>
#include <memprof/memprof.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

#include "util/types.h"
#include "vm/model/counters.h"

#define PERIOD		16384
#define LONG_PERIOD	0x7fffff0	/* few samples among the switches */
#define TIMER_PERIOD	100000
#define ROUNDS		500000		/* of 66 instructions */
#define SWITCHES	20000
#define RING_SIZE	(1024 * 1024)
#define PERF_COUNT_OPS	BIT(19)
#define PERF_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_WEIGHT | \
			 PERF_SAMPLE_DATA_SRC)

static struct perf_event_mmap_page *perf_page;
static int context = -1;

static void loads(long rounds)
{
	static long data = 1;

	while (rounds--)
		asm volatile(".rept 64; mov (%0), %%rax; .endr" : : "r" (&data) : "rax", "memory");
}

static void arithmetic(long rounds)
{
	while (rounds--)
		asm volatile(".rept 64; inc %%rax; .endr" : : : "rax");
}

static void switches(long rounds)
{
	while (rounds--)
		sched_yield();
}

/* It would hold a CPU for ever, so it dies with its parent however that ends. */
static void start_partner(void)
{
	pid_t parent = getpid(), child = fork();

	if (child < 0)
		err(1, "cannot fork");
	if (child)
		return;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(1);
	for (;;)
		sched_yield();
}

static void start_memprof(__u32 engine, __u64 period)
{
	struct memprof_rings layout = { .size = { RING_SIZE }, .wakeup_percent = 100 };
	struct memprof_ring_set *rings = memprof_rings_create(&layout);
	struct memprof_control control = {
		.engine = engine, .period = period, .keep = MEMPROF_KEEP_MEMORY,
		.flags = MEMPROF_F_RINGS | MEMPROF_F_KERNEL | MEMPROF_F_PHYS,
	};

	if (!rings)
		err(1, "cannot create the rings");
	control.rings_fd = memprof_rings_fd(rings);
	context = memprof_create(0);
	if (context < 0 || memprof_set_control(context, &control))
		err(1, "cannot start memprof");
}

static void start_perf(__u64 period)
{
	FILE *file = fopen("/sys/bus/event_source/devices/ibs_op/type", "r");
	struct perf_event_attr attr = {
		.size = sizeof(attr), .config = PERF_COUNT_OPS, .sample_period = period,
		.sample_type = PERF_FIELDS, .watermark = 1, .wakeup_watermark = RING_SIZE,
	};
	int fd;

	if (!file || fscanf(file, "%u", &attr.type) != 1)
		errx(1, "perf has no ibs_op here");
	fclose(file);
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	if (fd < 0)
		err(1, "cannot open ibs_op");
	perf_page = mmap(NULL, RING_SIZE + getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
			 fd, 0);
	if (perf_page == MAP_FAILED)
		err(1, "cannot map perf's buffer");
}

static __u64 samples_so_far(void)
{
	struct memprof_sum sum = {};

	if (perf_page)
		return perf_page->data_head / (8 * (1 + __builtin_popcountll(PERF_FIELDS)));
	if (context >= 0 && (memprof_read_sum(context, &sum) || sum.lost || sum.throttles))
		errx(1, "samples were lost or throttled; set max_cpu_percent to 0");
	return sum.taken;
}

/* Returns -1 on a real processor. */
static long long msr_accesses(void)
{
	unsigned int reads, writes, signature, ecx, edx;

	__cpuid_count(IBS_COUNTER_LEAF, IBS_COUNT_MSR_READS, reads, signature, ecx, edx);
	__cpuid_count(IBS_COUNTER_LEAF, IBS_COUNT_MSR_WRITES, writes, signature, ecx, edx);
	return signature == IBS_COUNTER_SIGNATURE ? (long long)reads + writes : -1;
}

static void measure(void (*work)(long), long rounds)
{
	__u64 samples = samples_so_far(), cycles;
	long long msrs = msr_accesses();

	cycles = __rdtsc();
	work(rounds);
	cycles = __rdtsc() - cycles;
	if (msrs >= 0)
		msrs = msr_accesses() - msrs;
	samples = work == switches ? (__u64)rounds : samples_so_far() - samples;
	printf("%llu %llu %lld\n", cycles, samples, msrs);
}

int main(int argc, char **argv)
{
	bool switching = argc == 3 && !strcmp(argv[1], "switches");
	__u64 period = switching ? LONG_PERIOD : PERIOD;
	cpu_set_t cpus;

	if (argc != 3)
		errx(2, "usage: kernel-cost loads|arithmetic|switches none|memprof|timer|perf");
	if (!strcmp(argv[1], "loop")) {
		loads(strtol(argv[2], NULL, 0));
		return 0;
	}

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot stay on one CPU");
	/* Under SCHED_FIFO every yield is a switch. */
	if (switching && sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		err(1, "cannot use SCHED_FIFO");
	if (switching)
		start_partner();

	if (!strcmp(argv[2], "memprof"))
		start_memprof(MEMPROF_ENGINE_IBS, period);
	else if (!strcmp(argv[2], "timer"))
		start_memprof(MEMPROF_ENGINE_TIMER, TIMER_PERIOD);
	else if (!strcmp(argv[2], "perf"))
		start_perf(period);

	if (switching)
		measure(switches, SWITCHES);
	else
		measure(strcmp(argv[1], "loads") ? arithmetic : loads, ROUNDS);
	return 0;
}
