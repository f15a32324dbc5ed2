/* SPDX-License-Identifier: GPL-2.0 */
/* What perf.data adds to the kernel's records of <linux/perf_event.h>. */
#ifndef IMPORT_PERF_FORMAT_H
#define IMPORT_PERF_FORMAT_H

#include <linux/perf_event.h>

#include "util/types.h"

#define PERF_MAGIC		"PERFILE2"
#define PERF_PIPE_HEADER_SIZE	16

struct perf_section {
	u64 offset, size;
};

/* After the data comes a perf_section for each feature whose bit is set. */
struct perf_header {
	char magic[8];
	u64 size;
	u64 attr_size;		/* of a perf_event_attr and the perf_section of its ids */
	struct perf_section attrs, data, event_types;
	u64 features[4];
};

enum perf_feature {
	FEATURE_BUILD_ID	= 2,
	FEATURE_HOSTNAME	= 3,
	FEATURE_OSRELEASE	= 4,
	FEATURE_CPUDESC		= 8,
	FEATURE_CPUID		= 9,
	FEATURE_CMDLINE		= 11,
	FEATURE_NUMA_TOPOLOGY	= 14,
	FEATURE_PMU_MAPPINGS	= 16,
	FEATURE_MEM_TOPOLOGY	= 22,
	FEATURE_DIR_FORMAT	= 24,
	FEATURE_COMPRESSED	= 27,
	FEATURE_CLOCK_DATA	= 29,
	NR_FEATURES		= 256,
};

enum perf_tool_record {
	RECORD_ATTR		= 64,
	RECORD_TRACING_DATA	= 66,	/* more bytes follow than its header says */
	RECORD_BUILD_ID		= 67,
	RECORD_FINISHED_ROUND	= 68,
	RECORD_AUXTRACE_INFO	= 70,
	RECORD_AUXTRACE		= 71,	/* likewise */
	RECORD_TIME_CONV	= 79,
	RECORD_FEATURE		= 80,
	RECORD_COMPRESSED	= 81,
	RECORD_COMPRESSED2	= 83,
};

#define AUXTRACE_ARM_SPE	4
#define BUILD_ID_SIZE		20
#define MISC_BUILD_ID_SIZE	BIT(15)		/* the byte after the build id is its size */
#define MISC_LOST_BY_FILTER	BIT(15)

struct perf_auxtrace {
	u64 size, offset, reference;
	u32 index, tid, cpu, reserved;
};

/* Older files end this after @zero. */
struct perf_time_conv {
	u64 shift, multiplier, zero;
	u64 cycles, mask;
	u8 has_zero, is_short;
};

#endif
