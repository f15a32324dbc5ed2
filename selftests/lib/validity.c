// SPDX-License-Identifier: GPL-2.0
/* The register bits are spelt out again here, so that the driver is not its own judge. */
#include "validity.h"

#define DATA_BRANCH_KIND	0x0000001c00000000ULL
#define DATA_BRANCH		0x0000002000000000ULL
#define DATA_RIP_INVALID	0x0000004000000000ULL
#define DATA3_LOAD		0x0000000000000001ULL
#define DATA3_L1_MISS		0x0000000000000080ULL
#define DATA3_MERGED		0x0000000000010000ULL
#define DATA3_L2_MISS		0x0000000000100000ULL
#define DATA3_PREFETCH		0x0000000000200000ULL
#define DATA3_OPEN_REQUESTS	0x00000000fc000000ULL
#define DATA3_LATENCY		0x0000ffff00000000ULL

const char *privileged_field(const struct memprof_record_sample *s)
{
	if (s->flags & MEMPROF_SAMPLE_KERNEL || s->ip >> 63)
		return "a kernel instruction";
	if (!(s->flags & MEMPROF_SAMPLE_IP) || s->data[0] & DATA_RIP_INVALID)
		return "an instruction of unknown privilege";
	if ((s->addr | s->sp) >> 63)
		return "a kernel address";
	return s->flags & MEMPROF_SAMPLE_PHYS || s->phys ? "a physical address" : "";
}

static const char *unflagged_field(const struct memprof_record_sample *s)
{
	if (s->ip && !(s->flags & MEMPROF_SAMPLE_IP))
		return "ip";
	if (s->addr && !(s->flags & MEMPROF_SAMPLE_ADDR))
		return "addr";
	if (s->phys && !(s->flags & MEMPROF_SAMPLE_PHYS))
		return "phys";
	if (s->sp && !(s->flags & MEMPROF_SAMPLE_SP))
		return "sp";
	if (s->latency && !(s->flags & MEMPROF_SAMPLE_LATENCY))
		return "latency";
	return s->reserved ? "reserved" : "";
}

const char *stale_field(const struct memprof_record_sample *s, const struct memprof_info *info)
{
	__u64 data = s->data[0], data2 = s->data[1], data3 = s->data[2];

	if (data & DATA_RIP_INVALID && s->ip)
		return "an invalid ip";
	if (data & DATA_BRANCH_KIND && !(data & DATA_BRANCH))
		return "a branch's bits on another op";
	if (s->op == MEMPROF_OP_OTHER &&
	    (data2 || data3 || s->addr || s->phys || s->level || s->width || s->page_shift ||
	     s->node != -1))
		return "an access's fields on another op";
	if ((!(data3 & DATA3_LOAD) || !(data3 & DATA3_L1_MISS)) &&
	    (data2 || data3 & DATA3_LATENCY || s->latency))
		return "a source or a latency on what is not a load that missed";
	if (data3 & DATA3_MERGED && !(data3 & DATA3_L1_MISS))
		return "a hit that was merged with a miss";
	if (info->errata & MEMPROF_ERRATUM_1293 && data3 & (DATA3_MERGED | DATA3_PREFETCH) &&
	    (data2 || data3 & (DATA3_L2_MISS | DATA3_OPEN_REQUESTS)))
		return "what erratum 1293 spoils";
	return unflagged_field(s);
}
