/* SPDX-License-Identifier: GPL-2.0 */
/* The IBS op unit's control register, as the engine and its calibration both use it. */
#ifndef MEMPROF_IBS_H
#define MEMPROF_IBS_H

#include <linux/bits.h>
#include <asm/msr.h>

#define CTL_PERIOD_LOW		GENMASK_ULL(15, 0)
#define CTL_L3_MISS_ONLY	BIT_ULL(16)
#define CTL_ENABLE		BIT_ULL(17)
#define CTL_VALID		BIT_ULL(18)
#define CTL_COUNT_OPS		BIT_ULL(19)
#define CTL_PERIOD_HIGH		GENMASK_ULL(26, 20)
#define CTL_COUNT_SHIFT		32
#define CTL_COUNT		GENMASK_ULL(58, 32)
#define CTL_RANDOM_COUNT	GENMASK_ULL(38, 32)
#define CTL_LATENCY_SHIFT	59
#define CTL_LATENCY_FILTER	BIT_ULL(63)

#define NARROW_MAX_PERIOD	0xffff0
#define WIDE_MAX_PERIOD		0x7fffff0

/**
 * struct ibs_nmi_cost - what a sample costs where its handler cannot see it
 * @return_ops: counted between the re-arming and the interrupted code; a multiple of 16
 * @cycles: of the TSC, from the interrupted code to the handler and back
 */
struct ibs_nmi_cost {
	u32 return_ops;
	u32 cycles;
};

/* Needs the claim, a unit that counts ops and whose count can be written, and no user of it. */
struct ibs_nmi_cost memprof_ibs_calibrate(void);

/* The native accessors: there is no IBS under a hypervisor that would want others. */
static __always_inline u64 read_msr(u32 msr)
{
	return __rdmsr(msr);
}

static __always_inline void write_msr(u32 msr, u64 value)
{
	__wrmsr(msr, lower_32_bits(value), upper_32_bits(value));
}

static __always_inline u32 period_of(u64 ctl)
{
	return (ctl & CTL_PERIOD_LOW) << 4 | (ctl & CTL_PERIOD_HIGH);
}

static inline u64 ctl_period(u32 period)
{
	return ((period >> 4) & CTL_PERIOD_LOW) | (period & CTL_PERIOD_HIGH);
}

#endif
