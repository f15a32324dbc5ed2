/* SPDX-License-Identifier: GPL-2.0 */
/* The resolver for an ELF file: its functions, lines, variables and sections. */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include "symbols/image.h"
#include "symbols/resolver.h"

/* Takes over the image. @root, which may be "", leads to the files of the binary's container. */
struct resolver *binary_resolver(u32 module, struct image image, const char *root,
				 const char *path);

#endif
