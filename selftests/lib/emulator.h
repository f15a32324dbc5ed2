/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one thing that the suite asks of an emulated machine.
 *
 * A hostile model of IBS flushes tags and loses interrupts, and no driver can
 * sample what goes by meanwhile. The model counts those ops for each thread, and
 * known work runs on for as many. So the cases expect as many samples as ever,
 * and those that the driver itself loses are still missed.
 */
#ifndef SELFTESTS_EMULATOR_H
#define SELFTESTS_EMULATOR_H

#include <cpuid.h>
#include <sys/cdefs.h>
#include <linux/types.h>

#define WITHHELD_LEAF	0x40001b01
#define MODEL_SIGNATURE	0x6d534249

/* The calling thread's count, which wraps. Always 0 on any other machine. */
static __always_inline __u32 withheld_ops(void)
{
	__u32 ops, signature, ecx, edx;

	__cpuid(WITHHELD_LEAF, ops, signature, ecx, edx);
	return signature == MODEL_SIGNATURE ? ops : 0;
}

/* Returns how far the count has risen since *@mark, and moves that. */
static __always_inline __u32 ops_to_make_up(__u32 *mark)
{
	__u32 before = *mark;

	*mark = withheld_ops();
	return *mark - before;
}

#endif
