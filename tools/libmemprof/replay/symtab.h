/* SPDX-License-Identifier: GPL-2.0 */
/* A trace's symbols and lines, sorted for look-up by module and address. */
#ifndef REPLAY_SYMTAB_H
#define REPLAY_SYMTAB_H

#include "trace/reader.h"
#include "util/hashmap.h"
#include "util/vec.h"

/* Lines are searched as a fourth kind of symbol. */
#define SYMTAB_LINE	TRACE_NR_SYMBOL_KINDS

struct symtab_entry {
	u64 start, end;
	u64 reach;		/* the highest end of this entry and those before it */
	u32 index;		/* in the trace's symbols, or lines */
};

/* Symbols that share one range of addresses: an ELF module's, a JIT's, or all the kernel's. */
struct symtab_scope {
	const struct trace_module *module;
	DECLARE_VEC(struct symtab_entry, entries[SYMTAB_LINE + 1]);
	u64 fork_time;		/* of a JIT's process */
	u32 older;		/* the scope of the JIT before it with that pid */
};

/* Scope 0 is empty, and stands for a module that the trace does not describe. */
#define SYMTAB_KERNEL	1

struct symtab {
	const struct trace_symbols *all;
	DECLARE_VEC(struct symtab_scope, scopes);
	struct hashmap by_module;	/* id -> scope */
	struct hashmap modules;		/* id -> index + 1 */
	struct hashmap jits;		/* pid -> its latest scope */
};

int symtab_load(struct symtab *symtab, struct trace_reader *reader, struct error *error);
void symtab_free(struct symtab *symtab);

static inline u32 symtab_scope_of(const struct symtab *symtab, u32 module)
{
	return hashmap_get(&symtab->by_module, module, 0);
}

/* The JIT scope that names @addr for the process that was forked at @fork_time, or 0. */
u32 symtab_jit_scope(const struct symtab *symtab, u32 pid, u64 fork_time, u64 addr);
const char *symtab_module_path(const struct symtab *symtab, u32 module);
/* Of several that hold @addr, the one that starts last; of those, the last written. */
const struct trace_symbol *symtab_symbol(const struct symtab *symtab, u32 scope,
					 enum trace_symbol_kind kind, u64 addr);
const struct trace_line *symtab_line(const struct symtab *symtab, u32 scope, u64 addr);

#endif
