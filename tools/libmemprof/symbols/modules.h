/* SPDX-License-Identifier: GPL-2.0 */
/* The trace's modules: each is numbered, written and given its resolver when it is first met. */
#ifndef SYMBOLS_MODULES_H
#define SYMBOLS_MODULES_H

#include "replay/tasks.h"
#include "symbols/image.h"
#include "symbols/jit.h"
#include "symbols/watch.h"

struct module {
	struct resolver *resolver;
	struct image image;		/* the resolver's; here only to see whether it changes */
};

/* Set the first three; the rest starts as zeros. */
struct modules {
	struct trace_writer *writer;
	struct symbol_options options;
	struct tasks *tasks;

	DECLARE_VEC(struct module, list);	/* by id - 1 */
	struct hashmap by_file;		/* inode and device, or path */
	struct hashmap jit_by_process;	/* time of birth and pid */
	struct hashmap failures;	/* path -> cause, both among the tasks' strings */
	struct strtab paths;
	DECLARE_VEC(struct build_id, expected);	/* by the id of the path */
	struct jit_folders jit_folders;
	u32 nr_files, kernel, vdso;
};

void modules_expect(struct modules *modules, const char *path, struct build_id id);

/* Each returns a module's id, or 0. Only a mapping of code makes a file a module. */
u32 modules_for_map(struct modules *modules, const struct trace_event *event);
u32 modules_for_kernel(struct modules *modules);
u32 modules_for_jit(struct modules *modules, const struct task_process *process, u64 time);

/* Like modules_for_map(), but a failure leaves no trace: the event will come again. */
void modules_preview(struct modules *modules, const struct trace_event *event);

/* An address lies in no module, but in a space_range with this path. Notes why, if it is known. */
void modules_miss(struct modules *modules, const char *path);

static inline struct resolver *modules_resolver(const struct modules *modules, u32 id)
{
	return modules->list.items[id - 1].resolver;
}

void modules_free(struct modules *modules);

#endif
