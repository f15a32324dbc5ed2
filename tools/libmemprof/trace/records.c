// SPDX-License-Identifier: GPL-2.0
#include "trace/records.h"

const char *trace_op_name(enum trace_op op)
{
	static const char *const names[TRACE_NR_OPS] = {
		[TRACE_OP_LOAD]		= "load",
		[TRACE_OP_STORE]	= "store",
		[TRACE_OP_OTHER]	= "other",
	};

	return op < TRACE_NR_OPS ? names[op] : NULL;
}

const char *trace_level_name(enum trace_level level)
{
	static const char *const names[TRACE_NR_LEVELS] = {
		[TRACE_LEVEL_L1]		= "l1",
		[TRACE_LEVEL_FILL_BUFFER]	= "fill-buffer",
		[TRACE_LEVEL_L2]		= "l2",
		[TRACE_LEVEL_L3]		= "l3",
		[TRACE_LEVEL_PEER_CACHE]	= "peer-cache",
		[TRACE_LEVEL_REMOTE_CACHE]	= "remote-cache",
		[TRACE_LEVEL_DRAM]		= "dram",
		[TRACE_LEVEL_REMOTE_DRAM]	= "remote-dram",
		[TRACE_LEVEL_PMEM]		= "pmem",
		[TRACE_LEVEL_REMOTE_PMEM]	= "remote-pmem",
		[TRACE_LEVEL_CXL]		= "cxl",
		[TRACE_LEVEL_REMOTE_CXL]	= "remote-cxl",
		[TRACE_LEVEL_IO]		= "io",
		[TRACE_LEVEL_UNCACHED]		= "uncached",
		[TRACE_LEVEL_PEER_AGENT]	= "peer-agent",
	};

	return level < TRACE_NR_LEVELS ? names[level] : NULL;
}
