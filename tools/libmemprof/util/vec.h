/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A growable array of any type. All zeros is an empty one:
 *
 *	DECLARE_VEC(struct row, rows) = {};
 *
 *	vec_push(&rows, row);
 *	vec_at(&rows, sample->function)->samples++;
 *	vec_for_each(row, &rows) ...
 *	vec_free(&rows);
 *
 * Growing moves the items, so a pointer to one lasts until the next growth.
 */
#ifndef UTIL_VEC_H
#define UTIL_VEC_H

#include <string.h>

#include "util/alloc.h"

#define DECLARE_VEC(type, name) struct { typeof(type *) items; size_t count, room; } name

void *vec_grow(void *items, size_t *room, size_t wanted, size_t item_size);

/* Makes room for @n items in all. */
#define vec_reserve(vec, n) ({								\
	__auto_type rv_ = (vec);							\
	size_t rn_ = (n);								\
	if (unlikely(rn_ > rv_->room))							\
		rv_->items = vec_grow(rv_->items, &rv_->room, rn_, sizeof(*rv_->items));\
})

/* Appends @n items that are not initialised, and points to the first. */
#define vec_extend(vec, n) ({								\
	__auto_type ev_ = (vec);							\
	size_t en_ = (n);								\
	vec_reserve(ev_, ev_->count + en_ ?: 1);					\
	ev_->count += en_;								\
	ev_->items + ev_->count - en_;							\
})

#define vec_push(vec, ...) ({								\
	__auto_type pv_ = (vec);							\
	typeof(*pv_->items) pi_ = __VA_ARGS__;						\
	*vec_extend(pv_, 1) = pi_;							\
})

/* Points to item @index, first appending zeroed items if there are too few: a table by dense id. */
#define vec_at(vec, index) ({								\
	__auto_type av_ = (vec);							\
	size_t ai_ = (index);								\
	if (unlikely(ai_ >= av_->count)) {						\
		size_t an_ = ai_ + 1 - av_->count;					\
		memset(vec_extend(av_, an_), 0, an_ * sizeof(*av_->items));		\
	}										\
	av_->items + ai_;								\
})

/* Appends a zeroed item, and points to it. */
#define vec_add(vec) ({ __auto_type dv_ = (vec); vec_at(dv_, dv_->count); })

/* Replaces @removed items at @index by @added that are not initialised, and points there. */
#define vec_splice(vec, index, removed, added) ({					\
	__auto_type sv_ = (vec);							\
	size_t si_ = (index), sr_ = (removed), sa_ = (added);				\
	vec_reserve(sv_, sv_->count + sa_ + 1);						\
	memmove(sv_->items + si_ + sa_, sv_->items + si_ + sr_,				\
		(sv_->count - si_ - sr_) * sizeof(*sv_->items));			\
	sv_->count += sa_ - sr_;							\
	sv_->items + si_;								\
})

#define vec_sort(vec, compare) ({							\
	__auto_type qv_ = (vec);							\
	if (qv_->count)									\
		qsort(qv_->items, qv_->count, sizeof(*qv_->items), compare);		\
})

/* Declares @item, a pointer to each item in turn. */
#define vec_for_each(item, vec)								\
	for (typeof((vec)->items + 1) item = (vec)->items;				\
	     (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define vec_free(vec) ({								\
	__auto_type fv_ = (vec);							\
	free(fv_->items);								\
	memset(fv_, 0, sizeof(*fv_));							\
})

#endif
