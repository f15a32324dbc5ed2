/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the IBS model counts, for tests and benchmarks in the guest.
 *
 * CPUID with EAX = IBS_COUNTER_LEAF and ECX = a counter gives its sum over all
 * CPUs since boot in EDX:EAX, and IBS_COUNTER_SIGNATURE in EBX. It needs no
 * privilege.
 *
 * IBS_WITHHELD_LEAF answers in the same way with the user ops of the calling
 * thread that misbehaviour has kept from being sampled.
 */
#ifndef IBS_COUNTERS_H
#define IBS_COUNTERS_H

#define IBS_COUNTER_LEAF	0x40001b00
#define IBS_WITHHELD_LEAF	0x40001b01
#define IBS_COUNTER_SIGNATURE	0x6d534249	/* "IBSm" */

enum ibs_counter {
	IBS_COUNT_MSR_READS,
	IBS_COUNT_MSR_WRITES,
	IBS_COUNT_SAMPLES,	/* times that the unit set Val */
	IBS_COUNT_FILTERED,	/* tagged ops that a hardware filter dropped */
	IBS_COUNT_NMIS,		/* sent to the APIC, masked there or not */
	IBS_NR_COUNTERS
};

#endif
