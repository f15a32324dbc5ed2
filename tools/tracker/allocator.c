// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "tracker/allocator.h"
#include "tracker/attach.h"
#include "tracker/linker.h"

extern struct hook *const first_hook[] __asm__("__start_" HOOK_SECTION);
extern struct hook *const end_of_hooks[] __asm__("__stop_" HOOK_SECTION);

bool allocator_found;
size_t (*allocator_block_size)(void *block);

static const struct link_map *tracker;

/* The first object from @object on that defines @name. */
static const struct link_map *provider(const struct link_map *object, const char *name)
{
	while (object && !linker_symbol(object, name))
		object = object->l_next;
	return object;
}

static void use_allocator(const struct link_map *allocator, bool precedes_tracker)
{
	bool is_libc = linker_symbol(allocator, "gnu_get_libc_version");

	allocator_block_size = linker_function(allocator, "malloc_usable_size");
	for (struct hook *const *entry = first_hook; entry != end_of_hooks && !is_libc; entry++) {
		struct hook *hook = *entry;
		void *real = linker_function(allocator, hook->name);

		if (real && (precedes_tracker || !hook->exported)) {
			hook->real = real;
			linker_rebind(allocator, hook->name, hook->function);
		}
	}
}

void allocator_find(void)
{
	int saved_errno = errno;

	for (tracker = _r_debug.r_map; tracker->l_ld != _DYNAMIC; tracker = tracker->l_next)
		;
	for (struct hook *const *entry = first_hook; entry != end_of_hooks; entry++) {
		struct hook *hook = *entry;

		if (hook->exported)
			hook->real = linker_function(provider(tracker->l_next, hook->name),
						     hook->name);
	}
	allocator_found = true;
	/* A program's .preinit_array runs before the C library has the environment. */
	if (environ)
		attach();
	if (arena && provider(_r_debug.r_map, "malloc") == tracker)
		use_allocator(provider(tracker->l_next, "malloc"), false);
	errno = saved_errno;
}

/* A wrapper passes its calls on to the next malloc(), which is ours; an allocator does not. */
static bool passes_calls_on(const struct link_map *library)
{
	void *(*its_malloc)(size_t size) = linker_function(library, "malloc");
	void (*its_free)(void *block) = linker_function(library, "free");

	if (!its_free)
		return true;
	its_free(its_malloc(1));
	return allocator_found;
}

static __attribute__((constructor)) void start(void)
{
	const struct link_map *program = _r_debug.r_map;
	const struct link_map *first = provider(program, "malloc");
	bool take_over = !allocator_found && first != program && first->l_ld != _DYNAMIC &&
			 !passes_calls_on(first);

	if (!allocator_found)
		allocator_find();
	else if (!arena)
		attach();
	if (arena && take_over)
		use_allocator(first, true);
	if (arena && first == program)
		store_relaxed(&arena->own_allocator, 1);
}

bool allocator_has_code(const struct link_map *object, uint64_t pc)
{
	if (object == tracker)
		return true;
	for (struct hook *const *entry = first_hook; entry != end_of_hooks; entry++) {
		const Elf64_Sym *symbol = linker_symbol(object, (*entry)->name);

		if (symbol && pc - object->l_addr - symbol->st_value < symbol->st_size)
			return true;
	}
	return false;
}
