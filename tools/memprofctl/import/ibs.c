// SPDX-License-Identifier: GPL-2.0
#include "convert/convert.h"
#include "import/ibs.h"

#define PHYSICAL_BITS IBS_BITS(51, 0)

void import_ibs(const struct ibs_model *model, const struct ibs_registers *registers,
		struct trace_sample *sample)
{
	struct memprof_record_sample record = { .flags = MEMPROF_SAMPLE_IBS };
	u64 data3 = ibs_clean_data3(model, registers->data3);
	struct trace_sample access;

	record.data[1] = ibs_clean_data2(model, data3, registers->data2);
	record.data[2] = data3;
	if (data3)
		ibs_decode_access(model, &record);
	convert_sample(&record, false, &access);

	sample->ip = ibs_clean_data(model, registers->data) & IBS_DATA_RIP_INVALID ? 0 :
										    registers->ip;
	/* perf takes the mode of such a sample from the interrupt, which may land anywhere. */
	if (!sample->ip)
		sample->flags &= ~TRACE_KERNEL;
	sample->addr = data3 & IBS_DATA3_ADDR_VALID ? registers->addr : 0;
	sample->phys = data3 & IBS_DATA3_PHYS_VALID ? registers->phys & PHYSICAL_BITS : 0;
	sample->op = access.op;
	sample->level = access.level;
	sample->latency = access.latency;
	sample->width = access.width;
	sample->page_shift = access.page_shift;
	sample->flags |= access.flags;
}
