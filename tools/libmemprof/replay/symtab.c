// SPDX-License-Identifier: GPL-2.0
#include "replay/symtab.h"

/* How many nested or repeated symbols a look-up steps back over. */
#define MAX_STEPS_BACK 256

static void add_module(struct symtab *symtab, const struct trace_module *module)
{
	struct symtab_scope *scope;
	u32 id = symtab_scope_of(symtab, module->id);

	hashmap_set(&symtab->modules, module->id, 0, module - symtab->all->modules + 1);
	if (id) {
		symtab->scopes.items[id].module = module;
		return;
	}
	id = module->kind == TRACE_MODULE_KERNEL ? SYMTAB_KERNEL : symtab->scopes.count;
	hashmap_set(&symtab->by_module, module->id, 0, id);
	scope = vec_at(&symtab->scopes, id);
	scope->module = module;
	if (module->kind == TRACE_MODULE_JIT) {
		scope->older = hashmap_get(&symtab->jits, module->pid, 0);
		hashmap_set(&symtab->jits, module->pid, 0, id);
	}
}

static void add_entry(struct symtab *symtab, u32 module, u32 kind, u64 start, u64 size, u32 index)
{
	u32 scope = symtab_scope_of(symtab, module);

	if (scope)
		vec_push(&symtab->scopes.items[scope].entries[kind],
			 { start, range_end(start, size ?: 1), 0, index });
}

static int by_start(const void *left, const void *right)
{
	const struct symtab_entry *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: compare_u64(a->index, b->index);
}

static void sort_scope(struct symtab_scope *scope)
{
	for (u32 kind = 0; kind <= SYMTAB_LINE; kind++) {
		u64 reach = 0;

		vec_sort(&scope->entries[kind], by_start);
		vec_for_each(entry, &scope->entries[kind]) {
			reach = max(reach, entry->end);
			entry->reach = reach;
		}
	}
}

/* A JIT's names may be written after its process has gone, and its pid may be used again. */
static int find_jit_owners(struct symtab *symtab, struct trace_reader *reader, struct error *error)
{
	struct trace_events *events = trace_events_open(reader, TRACE_STREAM_TASKS, 0, error);
	const struct trace_event *event;
	int result;

	while ((result = trace_events_next(events, &event, error)) > 0) {
		if (event->type != TRACE_FORK || event->pid != event->tid)
			continue;
		for (u32 id = hashmap_get(&symtab->jits, event->pid, 0); id;) {
			struct symtab_scope *scope = &symtab->scopes.items[id];

			if (event->time <= scope->module->time)
				scope->fork_time = event->time;
			id = scope->older;
		}
	}
	trace_events_close(events);
	return result;
}

int symtab_load(struct symtab *symtab, struct trace_reader *reader, struct error *error)
{
	const struct trace_symbols *all;

	if (symtab->all)
		return 0;
	all = trace_reader_symbols(reader, error);
	if (!all)
		return -1;
	symtab->all = all;
	vec_at(&symtab->scopes, SYMTAB_KERNEL);
	for (size_t i = 0; i < all->nr_modules; i++)
		if (all->modules[i].id)
			add_module(symtab, &all->modules[i]);
	for (size_t i = 0; i < all->nr_symbols; i++) {
		const struct trace_symbol *symbol = &all->symbols[i];

		if (symbol->kind < TRACE_NR_SYMBOL_KINDS && symbol->name)
			add_entry(symtab, symbol->module, symbol->kind, symbol->start,
				  symbol->size, i);
	}
	for (size_t i = 0; i < all->nr_lines; i++) {
		const struct trace_line *line = &all->lines[i];

		if (line->nr_frames)
			add_entry(symtab, line->module, SYMTAB_LINE, line->start, line->size, i);
	}
	vec_for_each(scope, &symtab->scopes)
		sort_scope(scope);
	return symtab->jits.count ? find_jit_owners(symtab, reader, error) : 0;
}

void symtab_free(struct symtab *symtab)
{
	vec_for_each(scope, &symtab->scopes)
		for (u32 kind = 0; kind <= SYMTAB_LINE; kind++)
			vec_free(&scope->entries[kind]);
	vec_free(&symtab->scopes);
	hashmap_free(&symtab->by_module);
	hashmap_free(&symtab->modules);
	hashmap_free(&symtab->jits);
}

static const struct symtab_entry *find(const struct symtab_scope *scope, u32 kind, u64 addr)
{
	const struct symtab_entry *entries = scope->entries[kind].items;
	size_t count = scope->entries[kind].count, last = 0;

	if (!count || addr < entries[0].start)
		return NULL;
	for (; count > 1; count -= count / 2)
		last += entries[last + count / 2].start <= addr ? count / 2 : 0;
	for (u32 steps = 0; steps < MAX_STEPS_BACK && entries[last].reach > addr; steps++, last--)
		if (entries[last].end > addr)
			return &entries[last];
	return NULL;
}

const struct trace_symbol *symtab_symbol(const struct symtab *symtab, u32 scope,
					 enum trace_symbol_kind kind, u64 addr)
{
	const struct symtab_entry *entry = find(&symtab->scopes.items[scope], kind, addr);

	return entry ? &symtab->all->symbols[entry->index] : NULL;
}

const struct trace_line *symtab_line(const struct symtab *symtab, u32 scope, u64 addr)
{
	const struct symtab_entry *entry = find(&symtab->scopes.items[scope], SYMTAB_LINE, addr);

	return entry ? &symtab->all->lines[entry->index] : NULL;
}

u32 symtab_jit_scope(const struct symtab *symtab, u32 pid, u64 fork_time, u64 addr)
{
	for (u32 id = hashmap_get(&symtab->jits, pid, 0); id; id = symtab->scopes.items[id].older) {
		const struct symtab_scope *scope = &symtab->scopes.items[id];

		if ((scope->fork_time == fork_time || !scope->module->time) &&
		    find(scope, TRACE_SYMBOL_FUNCTION, addr))
			return id;
	}
	return 0;
}

const char *symtab_module_path(const struct symtab *symtab, u32 module)
{
	u32 index = hashmap_get(&symtab->modules, module, 0);

	return index ? symtab->all->modules[index - 1].path : NULL;
}
