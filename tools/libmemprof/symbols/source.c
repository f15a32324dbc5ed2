// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "symbols/source.h"
#include "util/bisect.h"
#include "util/strtab.h"

/* Bounds the recursion, whatever the file claims. */
#define MAX_NESTING 256

/* One range of the code of a unit or of a function. */
struct span {
	u64 start, end;
	Dwarf_Die die;
	u32 unit;		/* in a unit's span: its index */
};

struct spans {
	DECLARE_VEC(struct span, list);
};

struct unit {
	Dwarf_Die die;
	struct spans functions;
	bool indexed;
};

struct source_index {
	Dwarf *dwarf;
	DECLARE_VEC(struct unit, units);
	struct spans unit_spans;
	DECLARE_VEC(Dwarf_Die, variables);
	struct hashmap variable_at;	/* address -> index + 1 */
	bool variables_indexed;
	struct strtab paths;
};

static void add_spans(struct spans *spans, Dwarf_Die *die, u32 unit)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0) {
		/* Code that the linker dropped is left at address 0 or 1. */
		if (start > 1 && start < end)
			vec_push(&spans->list, (struct span){ start, end, *die, unit });
	}
}

static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return compare_u64(a->start, b->start) ?: compare_u64(a->end, b->end);
}

static struct span *find_span(const struct spans *spans, u64 addr)
{
	struct span *items = spans->list.items;
	size_t above = bisect(i, spans->list.count, items[i].start <= addr);

	return above && addr < items[above - 1].end ? &items[above - 1] : NULL;
}

/* The units' own ranges are read, since clang writes no .debug_aranges. */
struct source_index *source_index_new(Dwarf *dwarf)
{
	struct source_index *index = xcalloc(1, sizeof(*index));
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	u8 type;

	index->dwarf = dwarf;
	while (!dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, NULL)) {
		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		add_spans(&index->unit_spans, &die, index->units.count);
		vec_add(&index->units)->die = die;
	}
	vec_sort(&index->unit_spans.list, compare_spans);
	return index;
}

void source_index_free(struct source_index *index)
{
	if (!index)
		return;
	vec_for_each(unit, &index->units)
		vec_free(&unit->functions.list);
	vec_free(&index->units);
	vec_free(&index->unit_spans.list);
	vec_free(&index->variables);
	hashmap_free(&index->variable_at);
	strtab_free(&index->paths);
	free(index);
}

static int add_function(Dwarf_Die *die, void *spans)
{
	add_spans(spans, die, 0);
	return DWARF_CB_OK;
}

static struct span *find_function(struct unit *unit, u64 addr)
{
	if (!unit->indexed) {
		unit->indexed = true;
		dwarf_getfuncs(&unit->die, add_function, &unit->functions, 0);
		vec_sort(&unit->functions.list, compare_spans);
	}
	return find_span(&unit->functions, addr);
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static u32 number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) ? 0 : value;
}

/* A relative name is taken from the folder where its unit was compiled, if that is absolute. */
static const char *full_path(struct source_index *index, Dwarf_Die *unit, const char *file)
{
	const char *folder = text_of(unit, DW_AT_comp_dir);
	char *path;

	if (!file || file[0] == '/' || !folder || folder[0] != '/')
		return file;
	path = xasprintf("%s/%s", folder, strncmp(file, "./", 2) ? file : file + 2);
	file = strtab_keep(&index->paths, path);
	free(path);
	return file;
}

/* dwarf_decl_file() would take file 0 for none, but in DWARF 5 it is the unit's own. */
static const char *file_of(struct source_index *index, Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Word number;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ||
	    !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!number && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return full_path(index, &unit, dwarf_filesrc(files, number, NULL, NULL));
}

/* Moves @scope to its child that holds @addr. */
static bool enter_scope(Dwarf_Die *scope, u64 addr)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(&child, addr) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

/* The inlined calls that lead to @addr, outermost first. */
static u32 find_calls(struct unit *unit, u64 addr, Dwarf_Die calls[TRACE_MAX_INLINED - 1])
{
	struct span *function = find_function(unit, addr);
	Dwarf_Die scope;
	u32 count = 0;

	if (!function)
		return 0;
	scope = function->die;
	for (int depth = 0; depth < MAX_NESTING && enter_scope(&scope, addr); depth++) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		/* Of too many, those just outside the innermost are left out. */
		if (count == TRACE_MAX_INLINED - 1)
			count--;
		calls[count++] = scope;
	}
	return count;
}

u32 source_find_line(struct source_index *index, u64 addr,
		     struct trace_frame frames[TRACE_MAX_INLINED])
{
	struct span *span = find_span(&index->unit_spans, addr);
	Dwarf_Die calls[TRACE_MAX_INLINED - 1];
	Dwarf_Line *line = span ? dwarf_getsrc_die(&span->die, addr) : NULL;
	u32 count;
	int number;

	if (!line || dwarf_lineno(line, &number))
		return 0;
	frames[0].file = full_path(index, &span->die, dwarf_linesrc(line, NULL, NULL));
	frames[0].line = number;

	count = find_calls(&index->units.items[span->unit], addr, calls);
	for (u32 i = 0; i < count; i++) {
		Dwarf_Die *call = &calls[count - 1 - i];

		frames[i].function = text_of(call, DW_AT_linkage_name) ?: text_of(call, DW_AT_name);
		frames[i + 1].file = file_of(index, call, DW_AT_call_file);
		frames[i + 1].line = number_of(call, DW_AT_call_line);
	}
	frames[count].function = NULL;
	return count + 1;
}

/* The address of a variable that has a fixed one, or 0. */
static u64 static_address(Dwarf_Die *die)
{
	Dwarf_Attribute location, entry;
	Dwarf_Addr addr;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &count) || count != 1)
		return 0;
	if (ops->atom == DW_OP_addr)
		return ops->number;
	if (ops->atom == DW_OP_addrx && !dwarf_getlocation_attr(&location, ops, &entry) &&
	    !dwarf_formaddr(&entry, &addr))
		return addr;
	return 0;
}

static void index_variables(struct source_index *index, Dwarf_Die *scope, int depth)
{
	Dwarf_Die child;
	u64 addr;

	if (depth > MAX_NESTING)
		return;
	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		switch (dwarf_tag(&child)) {
		case DW_TAG_variable:
			addr = static_address(&child);
			if (addr && hashmap_intern(&index->variable_at, addr, 0) >
				    index->variables.count)
				vec_push(&index->variables, child);
			break;
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_subprogram:
		case DW_TAG_lexical_block:
			index_variables(index, &child, depth + 1);
			break;
		}
	}
}

const char *source_find_variable(struct source_index *index, u64 addr, u32 *line)
{
	Dwarf_Die *die;
	u32 id;

	if (!index->variables_indexed) {
		index->variables_indexed = true;
		vec_for_each(unit, &index->units)
			index_variables(index, &unit->die, 0);
	}
	id = hashmap_get(&index->variable_at, addr, 0);
	if (!id)
		return NULL;
	die = &index->variables.items[id - 1];
	*line = number_of(die, DW_AT_decl_line);
	return file_of(index, die, DW_AT_decl_file);
}
