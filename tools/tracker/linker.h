/* SPDX-License-Identifier: GPL-2.0 */
/* Finds and rebinds dynamic symbols. Unlike dlsym(), it never allocates, and looks unlocked. */
#ifndef TRACKER_LINKER_H
#define TRACKER_LINKER_H

#include <link.h>

/* The default definition of the function @name in @object alone, or NULL. */
Elf64_Sym *linker_symbol(const struct link_map *object, const char *name);

/* Its address, or NULL. */
void *linker_function(const struct link_map *object, const char *name);

/* Whatever is bound to @object's function @name, now or later, reaches @replacement instead. */
void linker_rebind(const struct link_map *object, const char *name, void *replacement);

#endif
