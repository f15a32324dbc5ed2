// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>

#include "tracker/allocator.h"
#include "tracker/arena.h"
#include "tracker/cfi.h"
#include "tracker/stack.h"
#include "tracker/unwind.h"
#include "util/types.h"

#define SET_BITS	14
#define SETS		BIT(SET_BITS)
#define ADDRESS_BITS	47
#define CFA_BITS	19
#define RBP_BITS	9

/*
 * How to leave the frame at one return address. It is one word, so that threads share the cache
 * without locks. The set and the tag together give the whole address.
 */
union step {
	struct {
		uint64_t cfa_words : CFA_BITS;
		uint64_t in_allocator : 1;
		uint64_t base : 2;		/* enum cfa_base */
		uint64_t rbp_words : RBP_BITS;
		uint64_t tag : ADDRESS_BITS - SET_BITS;
	};
	uint64_t word;
};

_Static_assert(sizeof(union step) == sizeof(uint64_t), "a step is read in one load");

static uint64_t cache[SETS][2];

static bool fits(int64_t offset, unsigned int bits)
{
	return offset >= 0 && offset % 8 == 0 && offset / 8 < 1 << bits;
}

static __attribute__((noinline)) union step learn_step(uint64_t ip, uint64_t *set)
{
	union step step = { .tag = ip >> SET_BITS, .base = CFA_UNKNOWN };
	struct dl_find_object object;
	struct frame_rule rule;

	/* A call may be the last instruction of its function. */
	if (!_dl_find_object((void *)(ip - 1), &object)) {
		step.in_allocator = allocator_has_code(object.dlfo_link_map, ip - 1);
		if (object.dlfo_eh_frame && cfi_find_rule(object.dlfo_eh_frame, ip - 1, &rule) &&
		    fits(rule.cfa_offset, CFA_BITS) && fits(rule.rbp_offset, RBP_BITS)) {
			step.base = rule.base;
			step.cfa_words = rule.cfa_offset / 8;
			step.rbp_words = rule.rbp_offset / 8;
		}
	}
	store_relaxed(&set[1], load_relaxed(&set[0]));
	store_relaxed(&set[0], step.word);
	return step;
}

static union step find_step(uint64_t ip)
{
	uint64_t tag = ip >> SET_BITS, *set = cache[(ip ^ tag) % SETS];
	union step step = { .word = load_relaxed(&set[0]) };

	if (step.tag == tag)
		return step;
	step.word = load_relaxed(&set[1]);
	return step.tag == tag ? step : learn_step(ip, set);
}

unsigned int unwind(const void *frame, uint64_t *frames, unsigned int room)
{
	const uint64_t *saved = frame;
	uint64_t rbp = saved[0], ip = saved[1], sp = (uintptr_t)&saved[2];
	struct stack_view stack = stack_view(sp);
	unsigned int count = 0;

	while (ip && !(ip >> ADDRESS_BITS)) {
		union step step = find_step(ip);
		uint64_t cfa;

		frames[count++] = ip;
		if (step.in_allocator)
			count = 0;
		if (count == room)
			break;
		if (step.base == CFA_RSP) {
			cfa = sp + step.cfa_words * 8;
		} else if (step.base == CFA_RBP) {
			cfa = rbp + step.cfa_words * 8;
		} else if (step.base != CFA_BELOW_RBP ||
			   !stack_read(&stack, rbp - step.cfa_words * 8, &cfa) ||
			   !stack_read(&stack, rbp, &rbp)) {
			break;
		}
		if (cfa <= sp || !stack_read(&stack, cfa - 8, &ip))
			break;
		if (step.rbp_words && !stack_read(&stack, cfa - step.rbp_words * 8, &rbp))
			break;
		sp = cfa;
	}
	return count;
}

void unwind_forget(void)
{
	/* Reading first keeps the untouched pages of the cache unallocated. */
	for (unsigned int set = 0; set < SETS; set++) {
		if (load_relaxed(&cache[set][0]) | load_relaxed(&cache[set][1])) {
			store_relaxed(&cache[set][0], 0);
			store_relaxed(&cache[set][1], 0);
		}
	}
}
