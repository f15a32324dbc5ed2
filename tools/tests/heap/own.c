// SPDX-License-Identifier: GPL-2.0
/* Linked into a program, it gives it a malloc() of its own, which no library can interpose. */
#include <stdlib.h>

void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
	return __libc_malloc(size);
}
