// SPDX-License-Identifier: GPL-2.0
/*
 * How many of each thread's user ops a hostile unit has kept from being sampled.
 *
 * The hardware knows a thread by its page tables and its thread pointer. Two
 * threads may share a slot, which matters only while both are being sampled.
 */
#include "qemu/osdep.h"
#include "qemu/xxhash.h"
#include "unit.h"

#define NR_SLOTS	65536

static uint64_t slots[NR_SLOTS];

static uint64_t *slot_of_thread(const CPUX86State *env)
{
	uint64_t thread = env->segs[env->hflags & HF_CS64_MASK ? R_FS : R_GS].base;

	return &slots[qemu_xxhash4(env->cr[3], thread) % NR_SLOTS];
}

void withhold(struct ibs_unit *unit, uint64_t ops)
{
	if ((unit->env->hflags & HF_CPL_MASK) == 3)
		qatomic_add(slot_of_thread(unit->env), ops);
}

uint64_t withheld_so_far(const CPUX86State *env)
{
	return qatomic_read(slot_of_thread(env));
}
