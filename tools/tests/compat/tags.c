// SPDX-License-Identifier: GPL-2.0
/* Checks that each released field is marshalled under its tag, and is read back from it. */
#include <stdio.h>

#include "memprof/marshal.h"

#define TAG(type, member, tag, index) {						\
	#type "." #member, &type##_layout, offsetof(struct type, member),	\
	sizeof(((struct type *)0)->member), tag, index				\
}

static const struct released {
	const char *name;
	const struct memprof_layout *layout;
	size_t offset, width;
	__u32 tag, index;
} fields[] = {
#include "v1/tags.h"
};

static bool is_kept(const struct released *field)
{
	const bool wide = field->width == sizeof(__u64);
	const __u32 expected[] = { field->tag << 16 | field->index << 1 | wide, 0x1234, 0x5678 };
	const int count = 2 + wide;
	__u64 object[MEMPROF_MAX_WORDS] = {}, copy[MEMPROF_MAX_WORDS] = {};
	__u32 words[MEMPROF_MAX_WORDS];

	memcpy((char *)object + field->offset, expected + 1, field->width);
	return memprof_marshal(field->layout, object, words, MEMPROF_MAX_WORDS) == count &&
	       !memcmp(words, expected, count * sizeof(*words)) &&
	       !memprof_unmarshal(field->layout, copy, expected, count, false) &&
	       !memcmp(copy, object, sizeof(object));
}

int main(void)
{
	int status = 0;

	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++) {
		if (is_kept(&fields[i]))
			continue;
		printf("%s has lost tag %u\n", fields[i].name, fields[i].tag);
		status = 1;
	}
	return status;
}
