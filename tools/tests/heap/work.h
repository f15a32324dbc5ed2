/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the heapwork test program share. */
#ifndef TESTS_HEAP_WORK_H
#define TESTS_HEAP_WORK_H

/* Allocates under frames of many shapes, and prints each block's size and expected chain. */
#include <stddef.h>

extern char **arguments;

/* Allocates and frees a block, and prints who did. */
void sign(size_t size);

void work_chains(void);
void work_scribble(void);
void work_lie(void);
void work_cut(void);
void work_deaf(void);
void work_sites(void);
void work_breed(void);

#endif
