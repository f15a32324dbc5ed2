// SPDX-License-Identifier: GPL-2.0
/* Turns structures into tagged words and back, by their layouts. */

#include "marshal.h"

struct output {
	__u32 *words;
	unsigned int used;
	unsigned int room;
};

static int put_field(struct output *out, const struct memprof_field *field,
		     unsigned int tag, const char *values)
{
	unsigned int length = 1 + field->width / 4, i;

	for (i = 0; i < field->count; i++, values += field->width) {
		__u64 value = field->width == 8 ? *(const __u64 *)values : *(const __u32 *)values;

		if (!value)
			continue;
		if (out->room - out->used < length)
			return -EOVERFLOW;
		out->words[out->used++] = MEMPROF_HEADER(tag, i, field->width == 8);
		out->words[out->used++] = (__u32)value;
		if (field->width == 8)
			out->words[out->used++] = value >> 32;
	}
	return 0;
}

/* Both recursions follow the layouts, so no input can deepen them. */
static int put_struct(struct output *out, const struct memprof_layout *layout,
		      unsigned int base, const char *object)
{
	unsigned int i;
	int err = 0;

	for (i = 0; i < layout->nr_fields && !err; i++) {
		const struct memprof_field *field = &layout->fields[i];

		if (field->nested)
			err = put_struct(out, field->nested, base + field->tag,
					 object + field->offset);
		else
			err = put_field(out, field, base + field->tag, object + field->offset);
	}
	return err;
}

/* Finds the field with this tag, and adds its place in the structure to @offset. */
static const struct memprof_field *find_field(const struct memprof_layout *layout,
					      unsigned int tag, size_t *offset)
{
	unsigned int i;

	for (i = 0; i < layout->nr_fields; i++) {
		const struct memprof_field *field = &layout->fields[i], *found = NULL;

		if (field->nested && tag >= field->tag)
			found = find_field(field->nested, tag - field->tag, offset);
		else if (tag == field->tag)
			found = field;
		if (found) {
			*offset += field->offset;
			return found;
		}
	}
	return NULL;
}

int memprof_marshal(const struct memprof_layout *layout, const void *object,
		    __u32 *words, unsigned int room)
{
	struct output out = { .words = words, .room = room };
	int err = put_struct(&out, layout, 0, object);

	return err ? err : (int)out.used;
}

int memprof_unmarshal(const struct memprof_layout *layout, void *object,
		      const __u32 *words, unsigned int count, bool skip_unknown)
{
	unsigned int at, length;

	memset(object, 0, layout->size);
	for (at = 0; at < count; at += length) {
		unsigned int width = words[at] & 1 ? 8 : 4;
		size_t index = (words[at] >> 1) & 0x7fff, offset = 0;
		const struct memprof_field *field;

		length = 1 + width / 4;
		if (count - at < length)
			return -EPROTO;
		field = find_field(layout, words[at] >> 16, &offset);
		if (!field || index >= field->count) {
			if (skip_unknown)
				continue;
			return -EPROTO;
		}
		if (width != field->width)
			return -EPROTO;

		/* The remainder keeps a mispredicted bounds check inside the array. */
		offset += index % field->count * width;
		memcpy((char *)object + offset, &words[at + 1], width);
	}
	return 0;
}
