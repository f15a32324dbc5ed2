/* SPDX-License-Identifier: GPL-2.0 */
/* The resolver for the kernel and its modules, from /proc/kallsyms or a copy of it. */
#ifndef SYMBOLS_KALLSYMS_H
#define SYMBOLS_KALLSYMS_H

#include "symbols/image.h"
#include "symbols/resolver.h"

/* @path must last as long as the resolver. */
struct resolver *kallsyms_resolver(u32 module, const char *path);

struct build_id running_kernel_build_id(void);

#endif
