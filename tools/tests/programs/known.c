// SPDX-License-Identifier: GPL-2.0
/*
 * A program whose every access is known. Its arguments are steps, done in order:
 *
 *	cpu=N  name=N			pin this thread; call it "known-N"
 *	map=SLOT,NODE  thp=  hugetlb=	put 4 MiB at 0x5S000000 on that node
 *	move=SLOT,NODE			migrate them
 *	load=SLOT,N  store=SLOT,N	N accesses, at 8 modulo 64, in 5 N instructions
 *	deep=SLOT,N			the same loads, by way of outer() and middle()
 *	zero=SLOT,N			have the kernel clear the slot N times
 *	thread ... end			do these steps in a new thread
 *	exec				do the rest in a new run of this program
 *	ready  wait			print the thread's id; wait for SIGUSR1
 *	crowd=N				N threads, which load from slot 0 after "wait"
 *	latecomers=N			N more, born once somebody attaches to the first thread
 *	forks=N				N short processes; "known-S" maps slot S and loads from it
 */
#include <err.h>
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <memprof/memprof.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/random.h"

#define SLOT_SIZE	(4UL << 20)
#define SHORT_WORK	10000
#define KNOWN		__attribute__((noipa, optimize("no-omit-frame-pointer")))

static sigset_t go;
static sem_t released;
static int crowd_size;

static char *slot_at(long slot)
{
	return (char *)(0x50000000 + (slot << 24));
}

/* The frame is for deep=: a function without one hides its caller. */
#define SWEEP(access) ({								\
	unsigned long offset = 8, value = (unsigned long)__builtin_frame_address(0);	\
	asm volatile("1:" access "; add $64, %[offset]; and %[mask], %[offset];"	\
		     "dec %[count]; jnz 1b"						\
		     : [offset] "+&r"(offset), [count] "+&r"(count), [value] "+&r"(value) \
		     : [base] "r"(base), [mask] "r"(size - 1) : "memory");		\
})

static KNOWN void known_load(char *base, unsigned long size, long count)
{
	SWEEP("mov (%[base], %[offset]), %[value]");
}

static KNOWN void known_store(char *base, unsigned long size, long count)
{
	SWEEP("mov %[value], (%[base], %[offset])");
}

static KNOWN void middle(long slot, long count)
{
	known_load(slot_at(slot), SLOT_SIZE, count);
	asm volatile("");
}

static KNOWN void outer(long slot, long count)
{
	middle(slot, count);
	asm volatile("");
}

static void place(long slot, unsigned long size, long node)
{
	unsigned long mask = 1UL << node;

	if (syscall(SYS_mbind, slot_at(slot), size, MPOL_BIND, &mask, 32,
		    MPOL_MF_MOVE | MPOL_MF_STRICT))
		err(1, "mbind");
}

static void map(long slot, unsigned long size, long node, int flags, int advice)
{
	void *start = mmap(slot_at(slot), size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | flags, -1, 0);

	if (start == MAP_FAILED)
		err(1, "mmap");
	place(slot, size, node);
	if (madvise(start, size, advice) || madvise(start, size, MADV_POPULATE_WRITE))
		err(1, "madvise");
}

static void pin(long cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_setaffinity");
}

static void take_name(long number)
{
	char name[32];

	snprintf(name, sizeof(name), "known-%ld", number);
	prctl(PR_SET_NAME, name);
}

static void clear_by_kernel(long slot, long count)
{
	int fd = open("/dev/zero", O_RDONLY);

	while (count--)
		if (read(fd, slot_at(slot), SLOT_SIZE) < 0)
			err(1, "/dev/zero");
	close(fd);
}

static void spawn(void *(*function)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 64 << 10);
	pthread_attr_setguardsize(&attributes, 0);
	if (pthread_create(&thread, &attributes, function, argument))
		errx(1, "no thread");
}

static void *crowd_member(void *unused)
{
	while (sem_wait(&released))
		continue;
	known_load(slot_at(0), 4096, SHORT_WORK);
	return NULL;
}

static void *crowd(void *size)
{
	for (long i = 0; i < (long)size; i++)
		spawn(crowd_member, NULL);
	return NULL;
}

/* A tool attaches in the order of birth, so it comes to this thread last. */
static void *latecomers(void *size)
{
	int context;

	while ((context = memprof_open(getpid())) < 0)
		usleep(5000);
	close(context);
	return crowd(size);
}

static void forks(long count)
{
	u64 state = 1;

	while (count--) {
		long slot = random_below(&state, 8);
		pid_t child = fork();

		if (!child) {
			take_name(slot);
			map(slot, 4096, slot % 2, 0, MADV_NORMAL);
			known_load(slot_at(slot), 4096, 4 * SHORT_WORK);
			_exit(0);
		}
		if (child < 0 || waitpid(child, NULL, 0) < 0)
			err(1, "fork");
	}
}

static void await_signal(void)
{
	while (sigwaitinfo(&go, NULL) < 0)
		continue;
	for (; crowd_size; crowd_size--)
		sem_post(&released);
}

static void do_step(const char *word)
{
	char step[16];
	long a = 0, b = 0;

	if (sscanf(word, "%15[a-z]=%ld,%ld", step, &a, &b) < 1)
		errx(2, "no step: %s", word);
	if (!strcmp(step, "crowd") || !strcmp(step, "latecomers"))
		crowd_size += a;

	if (!strcmp(step, "cpu"))
		pin(a);
	else if (!strcmp(step, "name"))
		take_name(a);
	else if (!strcmp(step, "map"))
		map(a, SLOT_SIZE, b, 0, MADV_NOHUGEPAGE);
	else if (!strcmp(step, "thp"))
		map(a, SLOT_SIZE, b, 0, MADV_HUGEPAGE);
	else if (!strcmp(step, "hugetlb"))
		map(a, SLOT_SIZE, b, MAP_HUGETLB, MADV_NORMAL);
	else if (!strcmp(step, "move"))
		place(a, SLOT_SIZE, b);
	else if (!strcmp(step, "load"))
		known_load(slot_at(a), SLOT_SIZE, b);
	else if (!strcmp(step, "store"))
		known_store(slot_at(a), SLOT_SIZE, b);
	else if (!strcmp(step, "deep"))
		outer(a, b);
	else if (!strcmp(step, "zero"))
		clear_by_kernel(a, b);
	else if (!strcmp(step, "ready"))
		dprintf(STDOUT_FILENO, "%d\n", gettid());
	else if (!strcmp(step, "wait"))
		await_signal();
	else if (!strcmp(step, "crowd"))
		crowd((void *)a);
	else if (!strcmp(step, "latecomers"))
		spawn(latecomers, (void *)a);
	else if (!strcmp(step, "forks"))
		forks(a);
	else
		errx(2, "no such step: %s", word);
}

static void *do_steps(void *list)
{
	for (char **word = list; *word && strcmp(*word, "end"); word++) {
		if (!strcmp(*word, "exec") && execv("/proc/self/exe", word))
			err(1, "exec");
		if (strcmp(*word, "thread")) {
			do_step(*word);
			continue;
		}
		spawn(do_steps, word + 1);
		while (word[1] && strcmp(*word, "end"))
			word++;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	sem_init(&released, 0, 0);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	do_steps(argv + 1);
	/* The process lasts as long as its other threads. */
	pthread_exit(NULL);
}
