// SPDX-License-Identifier: GPL-2.0
/* What software sees of the unit: CPUID, the MSRs and the APIC's extended LVT. */
#include "qemu/osdep.h"
#include "unit.h"

static uint64_t sum_counter(enum ibs_counter counter)
{
	uint64_t sum = 0;
	CPUState *cpu;

	CPU_FOREACH(cpu)
		sum += qatomic_read(&X86_CPU(cpu)->env.ibs->counters[counter]);
	return sum;
}

bool ibs_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf,
	       uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
	uint64_t value;

	if (!env->ibs)
		return false;
	if (leaf == IBS_CPUID_LEAF)
		value = env->ibs->processor->caps;
	else if (leaf == IBS_COUNTER_LEAF && subleaf < IBS_NR_COUNTERS)
		value = sum_counter(subleaf);
	else if (leaf == IBS_WITHHELD_LEAF)
		value = withheld_so_far(env);
	else
		return false;
	*eax = value;
	*ebx = leaf == IBS_CPUID_LEAF ? 0 : IBS_COUNTER_SIGNATURE;
	*ecx = 0;
	*edx = value >> 32;
	return true;
}

static bool is_present(const struct ibs_unit *unit, enum ibs_register reg)
{
	switch (reg) {
	case BRANCH_TARGET:
		return has_cap(unit, CAP_BRANCH_TARGET);
	case FETCH_EXTENDED:
		return has_cap(unit, CAP_FETCH_EXTENDED);
	case OP_DATA4:
		return has_cap(unit, CAP_DATA4);
	case OP_CTL2:
	case FETCH_CTL2:
		return false;
	default:
		return unit->processor->caps;
	}
}

static uint64_t writable_ctl_bits(const struct ibs_unit *unit)
{
	uint64_t bits = CTL_PERIOD_LOW | CTL_ENABLE | CTL_VALID | CTL_COUNT_OPS |
			MAKE_64BIT_MASK(CTL_COUNT_SHIFT, count_bits(unit));

	if (has_cap(unit, CAP_WIDE_COUNT))
		bits |= CTL_PERIOD_HIGH;
	if (has_cap(unit, CAP_ZEN4))
		bits |= CTL_L3_MISS_ONLY;
	if (has_cap(unit, CAP_LATENCY_FILTER))
		bits |= CTL_THRESHOLD | CTL_LATENCY_FILTER;
	return bits;
}

enum ibs_msr_result ibs_rdmsr(CPUX86State *env, uint32_t msr, uint64_t *value)
{
	struct ibs_unit *unit = env->ibs;
	uint32_t reg = msr - IBS_FIRST_MSR;

	if (!unit || reg >= IBS_NR_REGISTERS)
		return IBS_MSR_NOT_OURS;
	count_event(unit, IBS_COUNT_MSR_READS);
	if (!is_present(unit, reg))
		return is_hostile(unit, STRICT_MSRS) ? IBS_MSR_FAULT : IBS_MSR_NOT_OURS;
	*value = reg == OP_CTL ? unit_read_ctl(unit) : unit->regs[reg];
	return IBS_MSR_DONE;
}

/* The fetch unit's registers hold what is written, and never sample. */
enum ibs_msr_result ibs_wrmsr(CPUX86State *env, uint32_t msr, uint64_t value)
{
	struct ibs_unit *unit = env->ibs;
	uint32_t reg = msr - IBS_FIRST_MSR;

	if (!unit || reg >= IBS_NR_REGISTERS)
		return IBS_MSR_NOT_OURS;
	count_event(unit, IBS_COUNT_MSR_WRITES);
	if (!is_present(unit, reg) || reg == IBS_CONTROL)
		return is_hostile(unit, STRICT_MSRS) ? IBS_MSR_FAULT : IBS_MSR_DONE;
	if (reg == OP_CTL && (value & ~writable_ctl_bits(unit)) && is_hostile(unit, STRICT_MSRS))
		return IBS_MSR_FAULT;
	if (reg == OP_CTL)
		unit_write_ctl(unit, value & writable_ctl_bits(unit));
	else
		unit->regs[reg] = value;
	return IBS_MSR_DONE;
}

uint32_t ibs_lvt_read(CPUX86State *env, unsigned int entry)
{
	return env->ibs ? env->ibs->lvt[entry] : 0;
}

void ibs_lvt_write(CPUX86State *env, unsigned int entry, uint32_t value)
{
	if (env->ibs)
		env->ibs->lvt[entry] = value;
}
