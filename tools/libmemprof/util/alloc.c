// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/alloc.h"

void *alloc_checked(void *memory)
{
	if (!memory) {
		fputs("memprof: out of memory\n", stderr);
		exit(1);
	}
	return memory;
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

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return alloc_checked(text);
}
