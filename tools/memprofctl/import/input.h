/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a part of a file piece by piece, and fixed-size fields out of a piece. */
#ifndef IMPORT_INPUT_H
#define IMPORT_INPUT_H

#include "trace/bytes.h"

/* Set @fd, @offset and @end; the rest starts as zero. */
struct input {
	int fd;
	u64 offset, end;	/* of the next piece, and of the part */
	int failure;		/* errno, once a read has failed */
	struct bytes buffer;
	size_t used;
};

/* The next @size bytes, good until the next call; or NULL. The caller bounds @size. */
const u8 *input_take(struct input *input, size_t size);
bool input_skip(struct input *input, u64 size);
void input_free(struct input *input);

static inline u64 input_left(const struct input *input)
{
	return input->end > input->offset ? input->end - input->offset : 0;
}

/* Copies the next bytes, which need not be aligned; or zeros. */
static inline void take_copy(struct byte_source *in, void *target, size_t size)
{
	const u8 *bytes = bytes_take(in, size);

	if (bytes)
		memcpy(target, bytes, size);
	else
		memset(target, 0, size);
}

static inline u64 take_u64(struct byte_source *in)
{
	u64 value;

	take_copy(in, &value, sizeof(value));
	return value;
}

static inline u32 take_u32(struct byte_source *in)
{
	u32 value;

	take_copy(in, &value, sizeof(value));
	return value;
}

static inline const u8 *take_array(struct byte_source *in, u64 count, size_t item_size)
{
	return bytes_take(in, count > U32_MAX ? U64_MAX : count * item_size);
}

/* All that is left, as a string; NULL if it has no NUL. */
static inline const char *take_text(struct byte_source *in)
{
	if (memchr(in->at, 0, in->end - in->at))
		return (const char *)bytes_take(in, in->end - in->at);
	in->bad = true;
	return NULL;
}

#endif
