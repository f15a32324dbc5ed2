/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes IBS registers that another tool saved just as it read them. */
#ifndef IMPORT_IBS_H
#define IMPORT_IBS_H

#include "memprof/ibs_decode.h"
#include "trace/records.h"

/* In the order of their MSRs. */
struct ibs_registers {
	u64 ip, data, data2, data3, addr, phys;
};

/* Sets the ip and all that describes the access, and adds to the flags. */
void import_ibs(const struct ibs_model *model, const struct ibs_registers *registers,
		struct trace_sample *sample);

#endif
