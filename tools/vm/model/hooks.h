/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the rest of QEMU calls in the IBS model.
 *
 * Code is translated twice: with calls to the model while HF_IBS_MASK is set,
 * and without any while it is clear. An idle unit therefore costs nothing.
 */
#ifndef IBS_HOOKS_H
#define IBS_HOOKS_H

#include "cpu.h"
#include "exec/memopidx.h"
#include "tcg/tcg.h"

#define IBS_LOAD	1
#define IBS_STORE	2

enum ibs_msr_result {
	IBS_MSR_NOT_OURS,
	IBS_MSR_DONE,
	IBS_MSR_FAULT,
};

/* While translating. The two that take a value free it. */
extern __thread bool ibs_translating;
void ibs_gen_op(TCGv rip);
TCGv ibs_gen_copy_address(TCGv address);
void ibs_gen_access(TCGv copy, MemOpIdx oi, unsigned int direction);

/* While running, on the CPU's own thread. */
void ibs_access(CPUX86State *env, target_ulong address, MemOpIdx oi, unsigned int direction);
void ibs_interrupt(CPUX86State *env, bool is_fault);
void ibs_halt(CPUX86State *env);
void ibs_reset(CPUX86State *env);
bool ibs_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf,
	       uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx);
enum ibs_msr_result ibs_rdmsr(CPUX86State *env, uint32_t msr, uint64_t *value);
enum ibs_msr_result ibs_wrmsr(CPUX86State *env, uint32_t msr, uint64_t value);
uint32_t ibs_lvt_read(CPUX86State *env, unsigned int entry);
void ibs_lvt_write(CPUX86State *env, unsigned int entry, uint32_t value);

#endif
