// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "import/input.h"
#include "util/io.h"

#define READ_SIZE (64UL << 10)

static bool refill(struct input *input, size_t size)
{
	size_t wanted = min(max(size, READ_SIZE), input_left(input));
	ssize_t got;

	vec_reserve(&input->buffer, wanted + 1);
	got = pread_all(input->fd, input->buffer.items, wanted, input->offset);
	if (got < (ssize_t)size)
		input->failure = got < 0 ? errno : ENODATA;
	input->buffer.count = max(got, 0);
	input->used = 0;
	return !input->failure;
}

const u8 *input_take(struct input *input, size_t size)
{
	if (size > input_left(input))
		return NULL;
	if ((size > input->buffer.count - input->used || !input->buffer.items) &&
	    !refill(input, size))
		return NULL;
	input->used += size;
	input->offset += size;
	return input->buffer.items + input->used - size;
}

bool input_skip(struct input *input, u64 size)
{
	if (size > input_left(input))
		return false;
	input->offset += size;
	input->used += min(size, input->buffer.count - input->used);
	return true;
}

void input_free(struct input *input)
{
	vec_free(&input->buffer);
	input->used = 0;
}
