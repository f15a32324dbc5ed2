// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a retired op into register values. As on the hardware, a register or
 * a latency that does not apply to the op keeps what an earlier sample left.
 */
#include "qemu/osdep.h"
#include "unit.h"

#define PIPELINE_CYCLES		7
#define TLB_REFILL_CYCLES	20
#define THRESHOLD_STEP		128
#define PAGE_SHIFT_2M		21
#define PAGE_SHIFT_1G		30

/* Invented figures, in cycles. */
unsigned int level_latency(enum level level)
{
	static const unsigned int latencies[NR_LEVELS] = {
		[LEVEL_L2] = 14,
		[LEVEL_FILL_BUFFER] = 32,
		[LEVEL_L3] = 48,
		[LEVEL_PEER_CACHE] = 96,
		[LEVEL_DRAM] = 208,
		[LEVEL_REMOTE_CACHE] = 320,
		[LEVEL_REMOTE_DRAM] = 416,
		[LEVEL_IO] = 800,
	};

	return latencies[level];
}

/* 0 unless the op is a load that missed. */
static unsigned int draw_latency(struct ibs_unit *unit, const struct access *access)
{
	unsigned int least = access->direction & IBS_LOAD ? level_latency(access->level) : 0;

	return least + random_below(unit, least / 8 + 1);
}

static bool passes_filters(uint64_t ctl, const struct access *access, unsigned int latency)
{
	unsigned int threshold = (extract64(ctl, CTL_THRESHOLD_SHIFT, 4) + 1) * THRESHOLD_STEP;

	if ((ctl & CTL_L3_MISS_ONLY) && access->level <= LEVEL_L3)
		return false;
	return !(ctl & CTL_LATENCY_FILTER) || latency > threshold;
}

static uint64_t source_bits(const struct processor *processor, enum level level)
{
	switch (level) {
	case LEVEL_IO:
		return DATA2_SOURCE_IO;
	case LEVEL_DRAM:
		return DATA2_SOURCE_DRAM;
	case LEVEL_REMOTE_DRAM:
		return DATA2_SOURCE_DRAM | DATA2_REMOTE;
	case LEVEL_REMOTE_CACHE:
		return processor->source[level] | DATA2_REMOTE;
	default:
		return processor->source[level];
	}
}

static uint64_t tlb_bits(const struct ibs_unit *unit, const struct access *access)
{
	uint64_t bits = (uint64_t)access->tlb_misses * TLB_REFILL_CYCLES << DATA3_REFILL_SHIFT;
	bool is_2m = access->page_shift == PAGE_SHIFT_2M;
	bool is_1g = access->page_shift == PAGE_SHIFT_1G;

	if (access->tlb_misses >= 1)
		bits |= DATA3_L1_TLB_MISS;
	if (access->tlb_misses == 2)
		bits |= DATA3_L2_TLB_MISS;
	if (!access->tlb_misses || has_cap(unit, CAP_PAGE_SIZE_CODE))
		bits |= (is_2m ? DATA3_L1_TLB_2M : 0) | (is_1g ? DATA3_L1_TLB_1G : 0);
	else if (access->tlb_misses == 1)
		bits |= (is_2m ? DATA3_L2_TLB_2M : 0) | (is_1g ? DATA3_L2_TLB_1G : 0);
	return bits;
}

static uint64_t access_bits(const struct ibs_unit *unit, const struct access *access)
{
	uint64_t bits = DATA3_LINEAR_VALID | tlb_bits(unit, access);

	bits |= (uint64_t)(ctz32(pow2ceil(access->width)) + 1) << DATA3_WIDTH_SHIFT;
	if (access->direction & IBS_LOAD)
		bits |= DATA3_LOAD;
	if (access->direction & IBS_STORE)
		bits |= DATA3_STORE;
	if (access->page_shift)
		bits |= DATA3_PHYSICAL_VALID;
	if ((access->linear ^ (access->linear + access->width - 1)) >> CACHE_LINE_SHIFT)
		bits |= DATA3_MISALIGNED;
	if (unit->op.opcode.locked)
		bits |= DATA3_LOCKED;
	if (access->level > LEVEL_L1)
		bits |= DATA3_L1_MISS;
	if (access->level > LEVEL_L2)
		bits |= DATA3_L2_MISS;
	if (access->level == LEVEL_FILL_BUFFER)
		bits |= DATA3_MERGED;
	if (access->level == LEVEL_IO)
		bits |= DATA3_UNCACHED;
	return unit->processor->later_fields ? bits : bits & ~DATA3_LATER_FIELDS;
}

static void fill_access(struct ibs_unit *unit, const struct access *access, uint64_t latency)
{
	uint64_t *regs = unit->regs;

	regs[OP_DATA3] = latency ? latency << DATA3_LATENCY_SHIFT : regs[OP_DATA3] & DATA3_LATENCY;
	if (!access->direction)
		return;
	regs[OP_DATA3] |= access_bits(unit, access);
	regs[DC_LINEAR] = access->linear;
	if (access->page_shift)
		regs[DC_PHYSICAL] = access->physical;
	if (latency && (access->level > LEVEL_L2 || !unit->processor->later_fields))
		regs[OP_DATA2] = source_bits(unit->processor, access->level);
}

static void fill_branch(struct ibs_unit *unit, const struct tagged_op *op)
{
	unsigned int length = op->opcode.conditional_length;

	unit->regs[OP_DATA] |= DATA_BRANCH;
	if (op->opcode.is_return)
		unit->regs[OP_DATA] |= DATA_RETURN;
	if (!length || op->next_rip != op->rip + length)
		unit->regs[OP_DATA] |= DATA_TAKEN;
	unit->regs[BRANCH_TARGET] = op->next_rip;
}

/* Returns false, with the registers untouched, if a hardware filter drops the op. */
bool sample_fill(struct ibs_unit *unit)
{
	const struct tagged_op *op = &unit->op;
	uint64_t latency = draw_latency(unit, &op->access);
	uint64_t previous_data3 = unit->regs[OP_DATA3];

	if (!passes_filters(unit->regs[OP_CTL], &op->access, latency))
		return false;
	unit->regs[OP_RIP] = op->rip;
	unit->regs[OP_DATA] = (PIPELINE_CYCLES + latency) << DATA_TAG_TO_RETIRE_SHIFT | 1;
	if (op->opcode.branch)
		fill_branch(unit, op);
	fill_access(unit, &op->access, latency);
	hostile_spoil_sample(unit, previous_data3);
	return true;
}
