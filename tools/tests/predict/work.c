// SPDX-License-Identifier: GPL-2.0
/* Work for step-compare: the C library's string functions, and loops that get vectorised. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT 300

static char text[2 * COUNT], copy[2 * COUNT];
static float weights[COUNT];
static int numbers[COUNT];

__attribute__((target_clones("avx512f", "avx2", "default"), optimize("O3")))
static long vector_loops(int count)
{
	long sum = 0;

	for (int i = 0; i < count; i++) {
		numbers[i] = numbers[i] * 3 + text[i];
		weights[i] += 0.5f * numbers[i];
	}
	for (int i = 0; i < count; i++)
		sum += numbers[i] >> 3;
	return sum;
}

int main(void)
{
	long sum = 0;

	if (!getppid())
		return 1;
	for (int round = 1; round < 2000; round++) {
		int length = round * 37 % COUNT + 1;

		memset(text, 'a' + round % 26, length);
		snprintf(text + length, COUNT, "%d", round);
		memcpy(copy + round % 7, text, length + 8);
		sum += strlen(copy) + !!strchr(copy, '7') + !!strrchr(copy, 'c');
		sum += memcmp(copy, text, length) + strcmp(copy, text) + strspn(copy, "abc");
		sum += !!strstr(text, "12") + vector_loops(length);
	}
	return printf("%ld\n", sum) < 0;
}
