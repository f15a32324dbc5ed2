/* SPDX-License-Identifier: GPL-2.0 */
/* The promises that a release's headers made, as assertions that fail at compile time. */
#ifndef COMPAT_FROZEN_H
#define COMPAT_FROZEN_H

#include <stddef.h>

#define CONSTANT(name, value) _Static_assert((name) == (value), #name " has changed")

#define SIZE(type, bytes) _Static_assert(sizeof(struct type) == (bytes), #type " has another size")

/* For a structure that may grow at its end. */
#define LEAST_SIZE(type, bytes) _Static_assert(sizeof(struct type) >= (bytes), #type " has shrunk")

#define FIELD(type, member, offset, bytes)					\
	_Static_assert(offsetof(struct type, member) == (offset) &&		\
		       sizeof(((struct type *)0)->member) == (bytes),		\
		       #type "." #member " has moved, or has another size")

#define FUNCTION(name, result, ...)							\
	_Static_assert(__builtin_types_compatible_p(typeof(name), result(__VA_ARGS__)),	\
		       #name " has another type")

#endif
