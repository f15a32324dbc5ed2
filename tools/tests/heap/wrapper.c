// SPDX-License-Identifier: GPL-2.0
/* A preloaded library that is no allocator: it passes its calls on to the next one. */
#include <dlfcn.h>
#include <stdlib.h>

static void *(*next_malloc)(size_t size);
static void (*next_free)(void *block);

/* Both at once: a later dlsym() may free the message of one that failed, and so come back here. */
static void find_next(void)
{
	next_malloc = dlsym(RTLD_NEXT, "malloc");
	next_free = dlsym(RTLD_NEXT, "free");
}

void *malloc(size_t size)
{
	if (!next_malloc)
		find_next();
	return next_malloc(size);
}

void free(void *block)
{
	if (!next_free)
		find_next();
	next_free(block);
}
