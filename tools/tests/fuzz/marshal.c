// SPDX-License-Identifier: GPL-2.0
/* Any words either are refused, or give a structure that survives a round trip. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>

#include "memprof/marshal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct memprof_layout *const layouts[] = {
		&memprof_info_layout, &memprof_control_layout, &memprof_sum_layout,
		&memprof_cpu_state_layout, &memprof_rings_layout,
	};
	const struct memprof_layout *layout = layouts[size % 5];
	/* Each of just its size, so that ASan sees a step beyond it. */
	void *first = malloc(layout->size), *second = malloc(layout->size);
	__u32 *words = malloc(size), again[MEMPROF_MAX_WORDS];
	int count;

	assert(first && second && words);
	memcpy(words, data, size);
	if (!memprof_unmarshal(layout, first, words, size / 4, size & 1)) {
		count = memprof_marshal(layout, first, again, MEMPROF_MAX_WORDS);
		assert(count >= 0 && (size_t)count <= size / 4);
		if (memprof_unmarshal(layout, second, again, count, false) ||
		    memcmp(first, second, layout->size))
			abort();
		if (count && memprof_marshal(layout, first, words, count - 1) != -EOVERFLOW)
			abort();
	}
	free(first);
	free(second);
	free(words);
	return 0;
}
