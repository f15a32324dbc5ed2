/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads from .eh_frame the little that a walk up an x86-64 stack needs. libunwind is not used
 * because it would bring descriptors, locks and its own exception runtime into the program.
 */
#ifndef TRACKER_CFI_H
#define TRACKER_CFI_H

#include <stdbool.h>
#include <stdint.h>

/* The canonical frame address (CFA) is the caller's stack pointer, above the return address. */
enum cfa_base {
	CFA_UNKNOWN,
	CFA_RSP,	/* rsp + cfa_offset */
	CFA_RBP,	/* rbp + cfa_offset */
	CFA_BELOW_RBP,	/* stored at rbp - cfa_offset, by a function that realigns its stack */
};

struct frame_rule {
	enum cfa_base base;
	int64_t cfa_offset;
	int64_t rbp_offset;	/* the caller's rbp is this far below the CFA; 0 if not saved so */
};

/* @header is the .eh_frame_hdr of the object that holds @pc. False ends the chain. */
bool cfi_find_rule(const void *header, uint64_t pc, struct frame_rule *rule);

#endif
