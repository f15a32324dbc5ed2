/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What gives names to one module's addresses: a binary, the kernel or a JIT. Making one reads no
 * symbols. From its first request on, it belongs to the worker's thread.
 */
#ifndef SYMBOLS_RESOLVER_H
#define SYMBOLS_RESOLVER_H

#include "symbols/findings.h"

/* Data symbols are asked for a block at a time, so that a large array makes few requests. */
#define DATA_BLOCK 4096ULL

struct resolver;

/* Addresses are the module's own. Only name_code and free are required. */
struct resolver_ops {
	void (*name_code)(struct resolver *resolver, u64 addr, struct findings *findings);
	/* These two may read debug information, and so come after the names. */
	void (*find_line)(struct resolver *resolver, u64 addr, struct findings *findings);
	void (*name_data)(struct resolver *resolver, u64 block, struct findings *findings);
	/* Looks again for names that were not there: now and then, and once at the end. */
	void (*retry)(struct resolver *resolver, bool last, struct findings *findings);
	void (*free)(struct resolver *resolver);
};

/* The first member of each kind's own structure. */
struct resolver {
	const struct resolver_ops *ops;
	u32 module;
};

#endif
