/* SPDX-License-Identifier: GPL-2.0 */
/* Binary search for a place in sorted items, where bsearch() finds only an equal one. */
#ifndef UTIL_BISECT_H
#define UTIL_BISECT_H

#include <stddef.h>

/*
 * The first @index below @count at which @is_before does not hold, or else @count:
 *
 *	at = bisect(i, spans->count, spans->items[i].end <= addr);
 */
#define bisect(index, count, is_before) ({		\
	size_t low_ = 0, high_ = (count);		\
							\
	while (low_ < high_) {				\
		size_t index = (low_ + high_) / 2;	\
							\
		if (is_before)				\
			low_ = (index) + 1;		\
		else					\
			high_ = (index);		\
	}						\
	low_;						\
})

#endif
