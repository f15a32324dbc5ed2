/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Descriptor-driven marshalling of the control structures. The kernel and
 * libmemprof build the same code.
 */
#ifndef MEMPROF_MARSHAL_H
#define MEMPROF_MARSHAL_H

#ifdef __KERNEL__
#include <linux/errno.h>
#include <linux/stddef.h>
#include <linux/string.h>
#include <uapi/linux/memprof.h>
#else
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <linux/memprof.h>
#endif

struct memprof_layout;

/**
 * struct memprof_field - a number, an array of numbers, or a nested structure
 * @tag: its tag; for a nested structure, what is added to that one's tags
 * @offset: in the enclosing structure
 * @width: of one number: 4 or 8
 * @count: of numbers
 * @nested: the nested structure's layout
 */
struct memprof_field {
	__u16 tag;
	__u16 offset;
	__u16 width;
	__u16 count;
	const struct memprof_layout *nested;
};

struct memprof_layout {
	size_t size;
	unsigned int nr_fields;
	const struct memprof_field *fields;
};

extern const struct memprof_layout memprof_info_layout;
extern const struct memprof_layout memprof_control_layout;
extern const struct memprof_layout memprof_sum_layout;
extern const struct memprof_layout memprof_cpu_state_layout;
extern const struct memprof_layout memprof_rings_layout;

/* Returns the number of words written, or -EOVERFLOW if @room is too small. */
int memprof_marshal(const struct memprof_layout *layout, const void *object,
		    __u32 *words, unsigned int room);

/*
 * Fills the whole of @object. Returns -EPROTO for a truncated field, a wrong
 * width, or an unknown tag or index. With @skip_unknown the last two are passed
 * over, which is how a program reads the answer of a newer kernel.
 */
int memprof_unmarshal(const struct memprof_layout *layout, void *object,
		      const __u32 *words, unsigned int count, bool skip_unknown);

#endif
