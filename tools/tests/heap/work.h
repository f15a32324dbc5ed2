/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the heapwork test program share. */
#ifndef TESTS_HEAP_WORK_H
#define TESTS_HEAP_WORK_H

/* Allocates under frames of many shapes, and prints each block's size and expected chain. */
void work_chains(void);

#endif
