// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/alloc.h"

/* The thread's innermost. */
static __thread typeof(jmp_buf) *guard;

void *alloc_checked(void *memory)
{
	if (memory)
		return memory;
	if (guard)
		longjmp(*guard, 1);
	fputs("memprof: out of memory\n", stderr);
	exit(1);
}

int alloc_guard(int (*work)(void *argument, struct error *error), void *argument,
		struct error *error)
{
	jmp_buf here, *outer = guard;
	int result;

	if (setjmp(here)) {
		*error = ERROR_NO_MEMORY;
		result = -1;
	} else {
		guard = &here;
		result = work(argument, error);
	}
	guard = outer;
	return result;
}

void *xmalloc(size_t size)
{
	return alloc_checked(malloc(size ?: 1));
}

void *xcalloc(size_t count, size_t size)
{
	return alloc_checked(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return alloc_checked(reallocarray(old, count ?: 1, size ?: 1));
}

char *xstrdup(const char *text)
{
	return alloc_checked(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return alloc_checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void prefer_huge_pages(void *memory)
{
	size_t size = malloc_usable_size(memory), before;

	if (size <= HUGE_PAGE_SIZE / 2)
		return;
	/* Advice for only a part of malloc()'s mapping would split it, and realloc() would copy. */
	before = (uintptr_t)memory % sysconf(_SC_PAGESIZE);
	madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
}
