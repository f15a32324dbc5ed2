// SPDX-License-Identifier: GPL-2.0
#include <alloca.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "heap/heap.h"
#include "tests/heap/work.h"

#define FRAME __attribute__((noipa))

/* The judge is the compiler's own unwinder. Its first address differs: it is another call's. */
static FRAME void allocate(size_t size)
{
	void *frames[HEAP_MAX_FRAMES];
	int count = backtrace(frames, HEAP_MAX_FRAMES);

	free(malloc(size));
	printf("%zu", size);
	for (int i = 1; i < count; i++)
		printf(" %p", frames[i]);
	putchar('\n');
}

static FRAME void recurse(int depth, size_t size)
{
	if (depth)
		recurse(depth - 1, size);
	else
		allocate(size);
}

static FRAME void variable_frame(size_t size)
{
	memset(alloca(size), 0, size);
	recurse(2, size);
}

static FRAME void large_frame(size_t size)
{
	char room[300000];

	memset(room, 0, sizeof(room));
	variable_frame(size);
}

/* Alignment, alloca() and arguments on the stack together make the frame address an expression. */
static FRAME void realigned_frame(size_t size)
{
	_Alignas(64) char line[64];

	snprintf(alloca(size), size, "%p %d %d %d %d %d", line, 1, 2, 3, 4, 5);
	variable_frame(size);
}

static FRAME void above_realigned_frame(size_t size)
{
	memset(alloca(size), 0, size);
	realigned_frame(size);
}

static int compare(const void *a, const void *b)
{
	allocate(7006);
	return 0;
}

static void *in_thread(void *unused)
{
	large_frame(7007);
	return NULL;
}

static void in_coroutine(void)
{
	large_frame(7008);
}

/* Its table says that the return address is 3 MB up, far beyond the end of the stack. */
void lying_frame(void);
__asm__(".pushsection .text\n"
	"lying_frame:\n"
	".cfi_startproc\n"
	"push %rax\n"
	".cfi_def_cfa_offset 3000000\n"
	"mov $6999, %edi\n"
	"call malloc@PLT\n"
	"pop %rax\n"
	"ret\n"
	".cfi_endproc\n"
	".popsection");

void work_chains(void)
{
	static char stack[1 << 20];
	ucontext_t caller, coroutine;
	pthread_t thread;
	int pair[2] = {};

	/* The second time, every step comes from the cache. */
	for (int pass = 0; pass < 2; pass++) {
		recurse(5, 7001);
		recurse(100, 7002);
		variable_frame(7003);
		large_frame(7004);
		above_realigned_frame(7005);
		qsort(pair, 2, sizeof(*pair), compare);
		pthread_create(&thread, NULL, in_thread, NULL);
		pthread_join(thread, NULL);
		getcontext(&coroutine);
		coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
		coroutine.uc_link = &caller;
		makecontext(&coroutine, in_coroutine, 0);
		swapcontext(&caller, &coroutine);
		lying_frame();
	}
}
