/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the program's real allocator, and puts the hooks in front of it whatever the load order. */
#ifndef TRACKER_ALLOCATOR_H
#define TRACKER_ALLOCATOR_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * An exported hook interposes in the ordinary way. The others are bound only where a replacement
 * allocator has the function: programs test whether mallocx() exists, and the C++ runtime's
 * operator new, like the C library's strdup(), comes to malloc() by itself.
 */
struct hook {
	const char *name;
	void *function;
	void *real;
	bool exported;
};

/* hooks.c puts a pointer to each of its hooks in this section. */
#define HOOK_SECTION "memprof_hooks"

extern bool allocator_found;

/* The real malloc_usable_size(), or NULL if the allocator has none of its own. */
extern size_t (*allocator_block_size)(void *block);

/* Sets every exported hook's real function. It may be called before any constructor has run. */
void allocator_find(void);

/* Whether @pc, in @object, is the tracker's or an operator new's: call chains begin outside. */
bool allocator_has_code(const struct link_map *object, uint64_t pc);

#endif
