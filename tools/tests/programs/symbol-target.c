// SPDX-License-Identifier: GPL-2.0
/*
 * Code and data with known names, which tests build in many ways: as a program and as a library,
 * with -DTAG=x to have hot_x(), data_x and bss_x. The arguments are steps, done in order:
 *
 *	self		use our own function on our own variables
 *	lib=PATH	load that library, use its, and unload it
 *	jit		use code made at run time
 *	map		name that code in /tmp/perf-PID.map
 *	vdso		use the vDSO's clock_getres()
 *	at=IP,ADDR	claim that this code used that address
 *	run=COMMAND	run it in a shell
 *
 * With SPIN set, using is doing so that many times. Without, it is telling symbol-probe.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifndef TAG
#define TAG a
#endif
#define PASTE(a, b)	a##b
#define JOIN(a, b)	PASTE(a, b)
#define HOT		JOIN(hot_, TAG)
#define DATA		JOIN(data_, TAG)
#define BSS		JOIN(bss_, TAG)
#define BSS_WORDS	(256 * 1024)

typedef unsigned long code_t(const long *word, long count);

static long DATA[64] = { 1 };
static long BSS[BSS_WORDS];	/* the variable's line */
static code_t *jit_code;

static inline __attribute__((always_inline)) unsigned long load(const long *word)
{
	unsigned long ip;

	asm volatile("1: mov %1, %0; lea 1b(%%rip), %0" /* the load's line */
		     : "=&r"(ip) : "m"(*word));
	return ip;
}

/* Returns the address of its load. */
static __attribute__((noinline)) unsigned long HOT(const long *word, long count)
{
	unsigned long ip;

	do
		ip = load(word);
	while (--count > 0);
	return ip;
}

static void tell(unsigned long ip, unsigned long addr)
{
	char answer;

	dprintf(STDOUT_FILENO, "%lx %lx\n", ip, addr);
	if (read(STDIN_FILENO, &answer, 1) != 1)
		errx(1, "no answer");
}

static long spins(void)
{
	return atol(getenv("SPIN") ?: "0");
}

static void use(code_t *code, const long *word)
{
	unsigned long ip;

	/* Or the compiler would make a copy of the function for each variable. */
	asm volatile("" : "+r"(code), "+r"(word));
	ip = code(word, spins());
	if (!spins())
		tell(ip, (unsigned long)word);
}

static void use_own(void)
{
	use(HOT, &DATA[3]);
	use(HOT, &BSS[BSS_WORDS - 1]);
}

/* What a library exports. */
void (*const entry)(void) = use_own;

static void use_library(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);

	if (!library)
		errx(1, "%s", dlerror());
	(*(void (**)(void))dlsym(library, "entry"))();
	dlclose(library);
}

static void use_jit(void)
{
	/* 1: mov (%rdi), %rax; dec %rsi; jg 1b; lea 1b(%rip), %rax; ret */
	static const char code[] =
		"\x48\x8b\x07\x48\xff\xce\x7f\xf8\x48\x8d\x05\xf1\xff\xff\xff\xc3";
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED ||
	    mprotect(memcpy(page, code, sizeof(code)), 4096, PROT_READ | PROT_EXEC))
		err(1, "no memory for code");
	jit_code = page;
	use(jit_code, DATA);
}

static void write_map(void)
{
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (!map)
		err(1, "%s", path);
	fprintf(map, "%lx 10 replaced\nnonsense\n%p 0x10 Late::compiled method\n",
		(unsigned long)jit_code, jit_code);
	fclose(map);
}

static void use_vdso(void)
{
	void *vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
	int (*call)(clockid_t clock, struct timespec *time) = dlsym(vdso, "__vdso_clock_getres");
	struct timespec time;

	for (long count = spins(); count; count--)
		call(CLOCK_MONOTONIC, &time);
	if (!spins())
		tell((unsigned long)call, 0);
}

int main(int argc, char **argv)
{
	unsigned long ip, addr;

	while (*++argv) {
		if (!strcmp(*argv, "self"))
			use_own();
		else if (!strncmp(*argv, "lib=", 4))
			use_library(*argv + 4);
		else if (!strcmp(*argv, "jit"))
			use_jit();
		else if (!strcmp(*argv, "map"))
			write_map();
		else if (!strcmp(*argv, "vdso"))
			use_vdso();
		else if (sscanf(*argv, "at=%lx,%lx", &ip, &addr) == 2)
			tell(ip, addr);
		else if (strncmp(*argv, "run=", 4) || system(*argv + 4))
			errx(1, "failed: %s", *argv);
	}
	return 0;
}
