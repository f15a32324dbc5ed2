// SPDX-License-Identifier: GPL-2.0
/* The timer engine's interpreter stays within its bounds on any code, registers and memory. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>

#include "memprof/predict/predict.h"

static const uint8_t *memory;
static size_t memory_size;

/* The input repeats through the address space, with a hole after each copy. */
static unsigned int read_input(struct predict *p, __u64 address, void *to, unsigned int size)
{
	size_t offset = address % (memory_size + 8);

	if (offset >= memory_size)
		return 0;
	if (size > memory_size - offset)
		size = memory_size - offset;
	memcpy(to, memory + offset, size);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct predict *p = calloc(1, sizeof(*p));

	assert(p);
	memory = data;
	memory_size = size;
	p->read = read_input;
	read_input(p, size / 2, p->registers, sizeof(p->registers));
	p->flags = size * 0x9e37;
	memprof_predict(p, PREDICT_MAX_INSTRUCTIONS);
	assert(p->nr_instructions <= PREDICT_MAX_INSTRUCTIONS);
	assert(p->nr_accesses <= PREDICT_MAX_ACCESSES && p->nr_stores <= PREDICT_MAX_STORES);
	free(p);
	return 0;
}
