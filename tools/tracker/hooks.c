// SPDX-License-Identifier: GPL-2.0
/*
 * The functions that stand in for the allocator's. An allocation is stamped after the real call
 * and a free before it, so that the lives of two blocks at one address never overlap.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include <memprof/pool.h>
#include "tracker/allocator.h"
#include "tracker/attach.h"
#include "tracker/log.h"
#include "tracker/site.h"
#include "tracker/unwind.h"

#define EXPORT	__attribute__((visibility("default")))
#define FRAME	__builtin_frame_address(0)

#define HOOK(id, symbol, is_exported)							\
	static struct hook hook_##id = { symbol, own_##id, NULL, is_exported };		\
	static struct hook *const entry_##id __attribute__((used, section(HOOK_SECTION))) = \
		&hook_##id

/* Defines own_ID under its public name too; that name itself may resolve to another library. */
#define EXPORTED_HOOK(id)							\
	static __typeof__(id) own_##id;						\
	extern __typeof__(id) id EXPORT __attribute__((alias("own_" #id)));	\
	HOOK(id, #id, true)

#define REAL(id) ((__typeof__(own_##id) *)real_function(&hook_##id))

/* The remaining hooks have up to three integer arguments, and pass three on whatever they are. */
#define ALLOCATING_HOOK(id, symbol, size)					\
	static void *own_##id(size_t a, size_t b, size_t c);			\
	HOOK(id, symbol, false);						\
	static void *own_##id(size_t a, size_t b, size_t c)			\
	{									\
		return allocated(REAL(id)(a, b, c), size, FRAME);		\
	}

#define FREEING_HOOK(id, symbol)						\
	static void own_##id(void *block, size_t b, size_t c);			\
	HOOK(id, symbol, false);						\
	static void own_##id(void *block, size_t b, size_t c)			\
	{									\
		freeing(block);							\
		REAL(id)(block, b, c);						\
		self.freed = NULL;						\
	}

/*
 * One hooked function may call another, and only one of the two must log. A flag around the
 * real call would stay set when operator new throws, so the block itself is remembered.
 */
static __thread struct {
	void *allocated;	/* logged since the last real call began */
	void *freed;		/* logged, and its real call has not returned */
} self;

static inline void *real_function(const struct hook *hook)
{
	if (!allocator_found)
		allocator_find();
	self.allocated = NULL;
	return hook->real;
}

static inline bool recording(void)
{
	return arena && !load_relaxed(&arena->closed);
}

/* Inlined, since a tail call from a hook would give up @frame. */
static __always_inline void *allocated(void *block, size_t size, const void *frame)
{
	if (recording() && block && block != self.allocated && size >= arena->min_size)
		log_event(HEAP_ALLOC, block, size, site_here(frame, NULL));
	self.allocated = block;
	return block;
}

static bool too_small(void *block)
{
	return arena->min_size && allocator_block_size &&
	       allocator_block_size(block) < arena->min_size;
}

static void freeing(void *block)
{
	if (recording() && block && block != self.freed && !too_small(block))
		log_event(HEAP_FREE, block, 0, 0);
	self.freed = block;
}

/* The free had to be logged before the outcome was known, so a failure brings the block back. */
static __always_inline void *resized(void *old, void *block, size_t size, const void *frame)
{
	self.freed = NULL;
	if (block || !size || !old)
		return allocated(block, size, frame);
	if (allocator_block_size)
		allocated(old, allocator_block_size(old), frame);
	return NULL;
}

EXPORTED_HOOK(malloc);
EXPORTED_HOOK(calloc);
EXPORTED_HOOK(realloc);
EXPORTED_HOOK(reallocarray);
EXPORTED_HOOK(free);
EXPORTED_HOOK(posix_memalign);
EXPORTED_HOOK(aligned_alloc);
EXPORTED_HOOK(memalign);
EXPORTED_HOOK(valloc);
EXPORTED_HOOK(pvalloc);
EXPORTED_HOOK(dlclose);

static void *own_malloc(size_t size)
{
	return allocated(REAL(malloc)(size), size, FRAME);
}

static void *own_calloc(size_t count, size_t size)
{
	return allocated(REAL(calloc)(count, size), count * size, FRAME);
}

static void *own_realloc(void *old, size_t size)
{
	freeing(old);
	return resized(old, REAL(realloc)(old, size), size, FRAME);
}

static void *own_reallocarray(void *old, size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total))
		total = SIZE_MAX;
	freeing(old);
	return resized(old, REAL(reallocarray)(old, count, size), total, FRAME);
}

static void own_free(void *block)
{
	freeing(block);
	REAL(free)(block);
	self.freed = NULL;
}

static int own_posix_memalign(void **block, size_t alignment, size_t size)
{
	int error = REAL(posix_memalign)(block, alignment, size);

	allocated(error ? NULL : *block, size, FRAME);
	return error;
}

static void *own_aligned_alloc(size_t alignment, size_t size)
{
	return allocated(REAL(aligned_alloc)(alignment, size), size, FRAME);
}

static void *own_memalign(size_t alignment, size_t size)
{
	return allocated(REAL(memalign)(alignment, size), size, FRAME);
}

static void *own_valloc(size_t size)
{
	return allocated(REAL(valloc)(size), size, FRAME);
}

static void *own_pvalloc(size_t size)
{
	return allocated(REAL(pvalloc)(size), (size + 4095) & ~4095UL, FRAME);
}

static int own_dlclose(void *handle)
{
	int error = REAL(dlclose)(handle);

	unwind_forget();
	return error;
}

static void *own_rallocx(void *old, size_t size, int flags);
HOOK(rallocx, "rallocx", false);

static void *own_rallocx(void *old, size_t size, int flags)
{
	freeing(old);
	return resized(old, REAL(rallocx)(old, size, flags), size, FRAME);
}

ALLOCATING_HOOK(mallocx, "mallocx", a)
ALLOCATING_HOOK(strdup, "strdup", a ? strlen((char *)a) + 1 : 0)
ALLOCATING_HOOK(strndup, "strndup", a ? strnlen((char *)a, b) + 1 : 0)
ALLOCATING_HOOK(new, "_Znwm", a)
ALLOCATING_HOOK(new_nothrow, "_ZnwmRKSt9nothrow_t", a)
ALLOCATING_HOOK(new_aligned, "_ZnwmSt11align_val_t", a)
ALLOCATING_HOOK(new_aligned_nothrow, "_ZnwmSt11align_val_tRKSt9nothrow_t", a)
ALLOCATING_HOOK(new_array, "_Znam", a)
ALLOCATING_HOOK(new_array_nothrow, "_ZnamRKSt9nothrow_t", a)
ALLOCATING_HOOK(new_array_aligned, "_ZnamSt11align_val_t", a)
ALLOCATING_HOOK(new_array_aligned_nothrow, "_ZnamSt11align_val_tRKSt9nothrow_t", a)

FREEING_HOOK(dallocx, "dallocx")
FREEING_HOOK(sdallocx, "sdallocx")
FREEING_HOOK(free_sized, "free_sized")
FREEING_HOOK(free_aligned_sized, "free_aligned_sized")
FREEING_HOOK(delete, "_ZdlPv")
FREEING_HOOK(delete_nothrow, "_ZdlPvRKSt9nothrow_t")
FREEING_HOOK(delete_sized, "_ZdlPvm")
FREEING_HOOK(delete_aligned, "_ZdlPvSt11align_val_t")
FREEING_HOOK(delete_aligned_nothrow, "_ZdlPvSt11align_val_tRKSt9nothrow_t")
FREEING_HOOK(delete_sized_aligned, "_ZdlPvmSt11align_val_t")
FREEING_HOOK(delete_array, "_ZdaPv")
FREEING_HOOK(delete_array_nothrow, "_ZdaPvRKSt9nothrow_t")
FREEING_HOOK(delete_array_sized, "_ZdaPvm")
FREEING_HOOK(delete_array_aligned, "_ZdaPvSt11align_val_t")
FREEING_HOOK(delete_array_aligned_nothrow, "_ZdaPvSt11align_val_tRKSt9nothrow_t")
FREEING_HOOK(delete_array_sized_aligned, "_ZdaPvmSt11align_val_t")

static void pool_alloc(const void *start, size_t size, const char *name)
{
	if (recording() && start)
		log_event(HEAP_POOL_ALLOC, start, size, site_here(FRAME, name));
}

static void pool_free(const void *start)
{
	if (recording() && start)
		log_event(HEAP_POOL_FREE, start, 0, 0);
}

EXPORT const struct memprof_pool_hooks memprof_pool_hooks_1 = { pool_alloc, pool_free };
