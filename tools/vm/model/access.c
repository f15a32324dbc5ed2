// SPDX-License-Identifier: GPL-2.0
/* Feeds every load and store to the TLBs and caches, and keeps the tagged op's. */
#include "qemu/osdep.h"
#include "unit.h"
#include "exec/exec-all.h"
#include "exec/cpu_ldst.h"
#include "exec/helper-proto.h"

#define WIDEST_ACCESS	32

static unsigned int touch_tlbs(struct ibs_unit *unit, const struct access *access)
{
	uint64_t page = (access->physical >> access->page_shift) + 1;
	uint64_t *l1 = &unit->l1_tlb[page % L1_TLB_ENTRIES];
	uint64_t *l2 = &unit->l2_tlb[page % L2_TLB_ENTRIES];

	if (*l1 == page)
		return 0;
	*l1 = page;
	if (*l2 == page)
		return 1;
	*l2 = page;
	return 2;
}

/* The access has just been made, so QEMU's own TLB knows its page, unless it flushed that. */
static inline void resolve(struct ibs_unit *unit, struct access *access, unsigned int mmu_index)
{
	CPUX86State *env = unit->env;
	CPUTLBEntry *entry = tlb_entry(env, mmu_index, access->linear);
	bool store = access->direction & IBS_STORE;
	target_ulong page = store ? tlb_addr_write(entry) : entry->addr_read;
	const CPUTLBEntryFull *full;

	access->level = LEVEL_IO;
	if (!tlb_hit(page, access->linear))
		return;
	full = &env_tlb(env)->d[mmu_index].fulltlb[tlb_index(env, mmu_index, access->linear)];
	access->physical = full->phys_addr | (access->linear & ~TARGET_PAGE_MASK);
	access->page_shift = full->lg_page_size;
	access->tlb_misses = touch_tlbs(unit, access);
	if (!(page & TLB_MMIO))
		access->level = caches_access(unit->caches, access->physical, store, unit->now);
}

/*
 * QEMU splits a vector access into words, and an update into a load and a
 * store: those are joined again. Of unrelated accesses, as in MOVS, each has
 * the same chance to be the one reported.
 */
static void note_tagged_access(struct ibs_unit *unit, const struct access *access)
{
	struct access *kept = &unit->op.access;
	uint64_t distance = access->linear - kept->linear;

	if (distance < kept->width)
		kept->direction |= access->direction;
	else if (distance == kept->width && access->direction == kept->direction)
		kept->width = MIN(kept->width + access->width, WIDEST_ACCESS);
	else if (!random_below(unit, ++unit->op.nr_accesses))
		*kept = *access;
}

void helper_ibs_access(CPUX86State *env, target_ulong address, uint32_t oi, uint32_t direction)
{
	struct ibs_unit *unit = env->ibs;
	struct access access = {
		.linear = address,
		.width = memop_size(get_memop(oi)),
		.direction = direction,
	};

	resolve(unit, &access, get_mmuidx(oi));
	if (unlikely(unit->tag_state == TAG_RUNNING))
		note_tagged_access(unit, &access);
	else if (access.level >= LEVEL_L3 && (direction & IBS_LOAD))
		unit_stall(unit, access.level);
}

void ibs_access(CPUX86State *env, target_ulong address, MemOpIdx oi, unsigned int direction)
{
	if (env->hflags & HF_IBS_MASK)
		helper_ibs_access(env, address, oi, direction);
}
