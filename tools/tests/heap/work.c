// SPDX-License-Identifier: GPL-2.0
/*
 * heapwork SCENE [ARGUMENT...]: uses the heap in a known way, and prints what must be seen.
 * The blocks that matter have sizes from 7,000 to 8,192, which the C library does not ask for.
 */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <memprof/pool.h>

#include "tests/heap/work.h"
#include "util/types.h"

char **arguments;
static pthread_barrier_t barrier;

static void *made(void *block, size_t size)
{
	printf("alloc %p %zu\nfree %p 0\n", block, size, block);
	return block;
}

static void family(void)
{
	void *(*mallocx)(size_t size, int flags) = dlsym(RTLD_DEFAULT, "mallocx");
	void (*dallocx)(void *block, int flags) = dlsym(RTLD_DEFAULT, "dallocx");
	static char text[7011];
	void *block;

	free(made(malloc(7001), 7001));
	free(made(calloc(2, 3501), 7002));
	block = made(realloc(NULL, 7003), 7003);
	block = made(realloc(block, 7004), 7004);
	free(made(reallocarray(block, 5, 1401), 7005));
	if (!posix_memalign(&block, 256, 7006))
		free(made(block, 7006));
	free(made(aligned_alloc(64, 7040), 7040));
	free(made(memalign(128, 7008), 7008));
	free(made(valloc(7009), 7009));
	free(made(strdup(memset(text, 'x', sizeof(text) - 1)), sizeof(text)));
	if (mallocx)
		dallocx(made(mallocx(7012, 0), 7012), 0);
}

static void failures(void)
{
	size_t huge = strtoul("0x4000000000000000", NULL, 0);
	void *block = made(malloc(7001), 7001), *none;

	errno = 0;
	// cppcheck-suppress leakReturnValNotUsed
	if (malloc(huge) || errno != ENOMEM || calloc(huge, 8) || !posix_memalign(&none, 3, 7002))
		errx(1, "a call that must fail did not");
	none = realloc(block, huge);
	if (none)
		errx(1, "realloc() did not fail");
	free(made(block, malloc_usable_size(block)));
	free(made(pvalloc(7003), 8192));
	free(realloc(made(malloc(7004), 7004), 0));
}

void sign(size_t size)
{
	free(malloc(size));
	dprintf(STDOUT_FILENO, "%d %d %zu\n", getpid(), gettid(), size);
}

static void *signing_thread(void *unused)
{
	sign(7001);
	pthread_barrier_wait(&barrier);
	return NULL;
}

static void run_threads(int count, void *(*function)(void *))
{
	pthread_t *all = calloc(count, 256);
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 65536);
	pthread_barrier_init(&barrier, NULL, count);
	for (int i = 0; i < count; i++)
		if (pthread_create(&all[i], &small, function, NULL))
			errx(1, "cannot create thread %d", i);
	for (int i = 0; i < count; i++)
		pthread_join(all[i], NULL);
	free(all);
}

static void threads(void)
{
	run_threads(atoi(arguments[0]), signing_thread);
}

/* Each block is freed by whichever thread finds it, so addresses pass between threads. */
static void *trading_thread(void *unused)
{
	static void *shelf;

	pthread_barrier_wait(&barrier);
	for (int i = 0; i < 20000; i++)
		free(__atomic_exchange_n(&shelf, malloc(7001), __ATOMIC_ACQ_REL));
	return NULL;
}

static void trade(void)
{
	run_threads(4, trading_thread);
}

static void sign_in_child(pid_t pid, size_t size)
{
	if (!pid) {
		sign(size);
		_exit(0);
	}
	waitpid(pid, NULL, 0);
}

static void forks(void)
{
	sign(7001);
	sign_in_child(fork(), 7002);
	sign_in_child(syscall(SYS_fork), 7003);
	sign(7004);
}

/* Does what a daemon does to itself, and then runs the arguments. */
static void daemon_exec(void)
{
	sign(7002);
	closefrom(STDERR_FILENO + 1);
	sign(7003);
	execvp(arguments[0], arguments);
	err(1, "%s", arguments[0]);
}

static void crash(void)
{
	sign(7001);
	raise(arguments[0] ? atoi(arguments[0]) : SIGKILL);
}

static void pinned(void)
{
	cpu_set_t one;
	int cpu = sched_getcpu();

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
	free(malloc(7001));
	printf("%d\n", cpu);
}

static void flood(void)
{
	for (long i = atol(arguments[0]); i > 0; i--)
		free(malloc(24));
}

static void name_ranges(void)
{
	char *slab = malloc(7001);

	memprof_pool_alloc(slab, 16, "first");
	memprof_pool_alloc(slab + 16, 32, NULL);
	memprof_pool_free(slab);
	printf("pool-alloc %p 16 first\npool-alloc %p 32 -\npool-free %p 0 -\n", slab, slab + 16,
	       slab);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "family", family }, { "failures", failures }, { "chains", work_chains },
		{ "threads", threads }, { "trade", trade }, { "forks", forks },
		{ "daemon", daemon_exec }, { "crash", crash }, { "pinned", pinned },
		{ "flood", flood }, { "pool", name_ranges }, { "scribble", work_scribble },
		{ "lie", work_lie }, { "cut", work_cut }, { "deaf", work_deaf },
		{ "sites", work_sites }, { "breed", work_breed },
	};

	arguments = argv + 2;
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	errx(2, "no such scene");
}
