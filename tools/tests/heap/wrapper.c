// SPDX-License-Identifier: GPL-2.0
/* A preloaded library that is no allocator: it passes its calls on to the next one. */
#include <dlfcn.h>
#include <stdlib.h>

void *malloc(size_t size)
{
	void *(*next)(size_t size) = dlsym(RTLD_NEXT, "malloc");

	return next(size);
}

void free(void *block)
{
	static void (*next)(void *block);

	if (!next)
		next = dlsym(RTLD_NEXT, "free");
	next(block);
}
