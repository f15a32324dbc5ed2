/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's short integer names and everyday macros, for user space. */
#ifndef UTIL_TYPES_H
#define UTIL_TYPES_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* u64 is unsigned long long: print it with %llu. */
typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define U16_MAX 0xffffU
#define U32_MAX 0xffffffffU
#define U64_MAX (~0ULL)

#ifndef BIT
#define BIT(n) (1UL << (n))
#endif
#ifndef BIT_ULL
#define BIT_ULL(n) (1ULL << (n))
#endif
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif
#ifndef __printf
#define __printf(string, first) __attribute__((format(printf, string, first)))
#endif
#ifndef likely
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#endif

#define DIV_ROUND_UP(n, d) ({ __auto_type d_ = (d); ((n) + d_ - 1) / d_; })

/* The counter gives each use its own variables, so that uses may nest. */
#define PICK_NAMED(a, op, b, n) ({			\
	__auto_type a_##n = (a);			\
	__auto_type b_##n = (b);			\
	a_##n op b_##n ? a_##n : b_##n;			\
})
#define PICK(a, op, b, n) PICK_NAMED(a, op, b, n)
#define min(a, b) PICK(a, <, b, __COUNTER__)
#define max(a, b) PICK(a, >, b, __COUNTER__)
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))

/*
 * Brings a byte into the cache. In a tight loop, loads overlap as prefetch instructions do, and the
 * processor does not drop them when it is busy.
 */
static inline void preload(const void *byte)
{
	(void)*(const volatile char *)byte;
}

/* -1, 0 or 1, for qsort(). */
static inline int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/* The end of a range that somebody else described: it stops at the top and never wraps. */
static inline u64 range_end(u64 start, u64 size)
{
	return start + size < start ? U64_MAX : start + size;
}

#endif
