/* SPDX-License-Identifier: GPL-2.0 */
/* Variable-length integers (LEB128), into a growing buffer and out of one that is not trusted. */
#ifndef TRACE_BYTES_H
#define TRACE_BYTES_H

#include "util/vec.h"

struct bytes {
	u8 *items;
	size_t count, room;
};

static inline void bytes_put(struct bytes *out, const void *data, size_t size)
{
	memcpy(vec_extend(out, size), data, size);
}

static inline void bytes_put_number(struct bytes *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		vec_push(out, value | 0x80);
	vec_push(out, value);
}

/* A read past the end gives 0 or NULL and sets @bad, so that one check serves many reads. */
struct byte_source {
	const u8 *at, *end;
	bool bad;
};

static inline const u8 *bytes_take(struct byte_source *in, u64 size)
{
	if (size > (u64)(in->end - in->at)) {
		in->bad = true;
		return NULL;
	}
	in->at += size;
	return in->at - size;
}

static inline u64 bytes_take_number(struct byte_source *in)
{
	u64 value = 0;

	for (unsigned int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
		value |= (u64)(*in->at & 0x7f) << shift;
		if (*in->at++ < 0x80)
			return value;
	}
	in->bad = true;
	return 0;
}

#endif
