/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets a pool allocator name the ranges that it hands out, so that they are objects in a profile.
 * There is nothing to link, but for -ldl before glibc 2.34. Unless the program is being recorded,
 * a call costs a load and a test.
 */
#ifndef MEMPROF_POOL_H
#define MEMPROF_POOL_H

#include <dlfcn.h>
#include <stddef.h>

/* The allocation tracker's side of these calls. More hooks would have a new symbol. */
struct memprof_pool_hooks {
	void (*allocated)(const void *start, size_t size, const char *name);
	void (*freeing)(const void *start);
};

static inline const struct memprof_pool_hooks *memprof_pool_find_hooks(void)
{
	static __thread int seeking;
	static const struct memprof_pool_hooks none = { NULL, NULL };
	static const struct memprof_pool_hooks *known;
	const struct memprof_pool_hooks *hooks = __atomic_load_n(&known, __ATOMIC_RELAXED);

	if (hooks)
		return hooks;
	/* dlsym() may call malloc(), which may be the very allocator that called us. */
	if (__atomic_exchange_n(&seeking, 1, __ATOMIC_SEQ_CST))
		return &none;
	/* NULL is RTLD_DEFAULT, which needs _GNU_SOURCE. */
	hooks = (const struct memprof_pool_hooks *)dlsym(NULL, "memprof_pool_hooks_1");
	if (!hooks) {
		hooks = &none;
		(void)dlerror();
	}
	__atomic_store_n(&known, hooks, __ATOMIC_RELAXED);
	return hooks;
}

/**
 * memprof_pool_alloc() - say that a range has been handed out
 * @start: its first byte, which may lie in a heap block or in any mapping
 * @size: its length in bytes
 * @name: what reports call it, or NULL; the first 63 bytes are copied
 *
 * The range takes the place of what it lies in until memprof_pool_free(). Its allocation site
 * is the call chain of this call. It is recorded whatever the minimum size.
 */
static __attribute__((always_inline)) inline
void memprof_pool_alloc(const void *start, size_t size, const char *name)
{
	const struct memprof_pool_hooks *hooks = memprof_pool_find_hooks();

	if (hooks->allocated)
		hooks->allocated(start, size, name);
	/* A tail call would drop the caller from the chain. */
	__asm__ volatile("");
}

/**
 * memprof_pool_free() - say that a range is being taken back
 * @start: as given to memprof_pool_alloc()
 *
 * Call it before another thread can be handed the same bytes.
 */
static inline void memprof_pool_free(const void *start)
{
	const struct memprof_pool_hooks *hooks = memprof_pool_find_hooks();

	if (hooks->freeing)
		hooks->freeing(start);
}

#endif
