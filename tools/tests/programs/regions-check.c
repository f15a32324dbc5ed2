// SPDX-License-Identifier: GPL-2.0
/* Uses the regions API in the guest, and prints "NAME NUMBER" for a test to judge. */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <memprof/memprof.h>
#include <memprof/regions.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS	4
#define CALLS	50
#define TURNS	10000L

static const struct memprof_regions_config config = { .period = 1024 };
static struct memprof_region *outer, *loading, *storing;

/* Each turn is three instructions, one of them the access. */
#define LOOP(access) ({								\
	long word = 0, turns = TURNS;						\
	asm volatile("1:" access "; dec %0; jnz 1b" : "+r"(turns), "+m"(word) : : "rax"); \
})

static void work(void)
{
	for (int i = 0; i < CALLS; i++) {
		memprof_region_begin(outer);
		memprof_region_begin(loading);
		memprof_region_begin(loading);
		memprof_region_end(loading);
		LOOP("mov %1, %%rax");
		memprof_region_end(loading);
		memprof_region_begin(storing);
		LOOP("mov %0, %1");
		memprof_region_end(storing);
		memprof_region_end(storing);
		memprof_region_end(outer);
	}
}

static void start(void)
{
	if (memprof_regions_start(&config))
		err(1, "memprof_regions_start");
}

static void *work_and_exit(void *unused)
{
	start();
	work();
	return NULL;
}

static struct memprof_region_totals totals_of(const struct memprof_region *region)
{
	struct memprof_region_totals totals;

	memprof_region_read(region, &totals);
	return totals;
}

/* Exits with 0 if it began with nothing and needed no system call but the one to exit. */
static void work_without_the_kernel(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };

	start();
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		err(1, "seccomp");
	work();
	_exit(totals_of(outer).calls == CALLS && totals_of(outer).samples ? 0 : 1);
}

static void print(const char *name, unsigned long long value)
{
	dprintf(STDOUT_FILENO, "%s %llu\n", name, value);
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];
	int status;

	if (argc > 1) {
		print("executed", memprof_open(0) >= 0);
		return 0;
	}
	outer = memprof_region_get("outer");
	loading = memprof_region_get("loading");
	storing = memprof_region_get("storing");
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work_and_exit, NULL);
	start();
	work();
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	print("again", memprof_regions_start(NULL) && errno == EALREADY);
	print("calls", totals_of(loading).calls + totals_of(storing).calls);
	print("samples", totals_of(loading).samples);
	print("loads", totals_of(loading).loads);
	print("stores", totals_of(storing).stores);
	print("strays", totals_of(loading).stores + totals_of(storing).loads);
	print("nested", totals_of(outer).samples >=
			totals_of(loading).samples + totals_of(storing).samples &&
			totals_of(outer).run_ns > totals_of(loading).run_ns);
	if (!fork())
		work_without_the_kernel();
	wait(&status);
	print("confined", status);
	memprof_regions_stop();
	work();
	print("stopped", totals_of(outer).calls);
	print("context", memprof_open(0) >= 0);
	start();
	execl("/proc/self/exe", argv[0], "executed", NULL);
	err(1, "exec");
}
