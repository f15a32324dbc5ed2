// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <gelf.h>

#include "symbols/binary.h"
#include "symbols/debugfile.h"
#include "symbols/source.h"

struct elf_file {
	struct image image;
	Elf *elf;
	Dwarf *dwarf;
};

struct binary {
	struct resolver resolver;
	char *root, *path;
	struct elf_file main;
	struct elf_file debug;		/* the separate debug file */
	struct elf_file shared;		/* what dwz moved out of the debug information */
	struct names functions, variables;
	struct source_index *source;
	/* Each step is taken once, when it is first needed. */
	bool symbols_read, debug_sought, source_read, sections_written;
	bool refused;
};

static void open_debug_file(struct binary *binary)
{
	struct debug_query query = { binary->root, binary->path };

	if (binary->debug_sought || !binary->main.elf)
		return;
	binary->debug_sought = true;
	query.build_id = image_build_id(&binary->main.image);
	query.link = dwelf_elf_gnu_debuglink(binary->main.elf, &query.crc);
	if (debug_file_find(&query, &binary->debug.image))
		binary->debug.elf = image_elf(&binary->debug.image);
}

static void add_symbol(struct binary *binary, Elf *elf, const GElf_Sym *symbol, const char *name)
{
	struct named_range entry = {
		.start = symbol->st_value,
		.end = range_end(symbol->st_value, symbol->st_size),
		.rank = 2 * names_rank(name) + (GELF_ST_BIND(symbol->st_info) != STB_LOCAL),
	};
	size_t length = strcspn(name, "@");	/* without the version */
	int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr section;

	if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
		return;
	if (type == STT_OBJECT) {
		names_add(&binary->variables, entry, name, length);
		return;
	}
	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return;
	/* Assembly code often has neither type nor size. Arm marks code and data with $x and $d. */
	if (type == STT_NOTYPE || !symbol->st_size) {
		if (name[0] == '$' || !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
		    !(section.sh_flags & SHF_EXECINSTR))
			return;
		entry.open_ended = !symbol->st_size;
		if (entry.open_ended)
			entry.end = range_end(section.sh_addr, section.sh_size);
	}
	names_add(&binary->functions, entry, name, length);
}

/* Returns whether the file has a table of this type. */
static bool read_table(struct binary *binary, Elf *elf, u32 type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	while (elf && (section = elf_nextscn(elf, section))) {
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) || header.sh_type != type)
			continue;
		data = elf_getdata(section, NULL);
		for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
			const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

			if (name)
				add_symbol(binary, elf, &symbol, name);
		}
		return true;
	}
	return false;
}

static void read_symbols(struct binary *binary)
{
	binary->symbols_read = true;
	binary->main.elf = image_elf(&binary->main.image);
	if (!read_table(binary, binary->main.elf, SHT_SYMTAB)) {
		open_debug_file(binary);
		if (!read_table(binary, binary->debug.elf, SHT_SYMTAB))
			read_table(binary, binary->main.elf, SHT_DYNSYM);
	}
	names_sort(&binary->functions);
	names_sort(&binary->variables);
}

static Dwarf *open_dwarf(struct elf_file *file)
{
	if (file->elf)
		file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	return file->dwarf;
}

/* Left to itself libdw would look too, but outside the container, and would keep a descriptor. */
static void attach_shared_file(struct binary *binary, Dwarf *dwarf)
{
	struct debug_query query = { binary->root, binary->path };
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &query.link, &id);

	if (size <= 0)
		return;
	query.build_id = build_id_from(id, size);
	if (!debug_file_find(&query, &binary->shared.image))
		return;
	binary->shared.elf = image_elf(&binary->shared.image);
	if (open_dwarf(&binary->shared))
		dwarf_setalt(dwarf, binary->shared.dwarf);
}

static bool has_units(Dwarf *dwarf)
{
	Dwarf_CU *unit;

	return dwarf && !dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, NULL, NULL);
}

/* NULL if there is no debug information. */
static struct source_index *source_of(struct binary *binary)
{
	Dwarf *dwarf;

	if (binary->source_read)
		return binary->source;
	binary->source_read = true;
	dwarf = open_dwarf(&binary->main);
	if (!has_units(dwarf)) {
		open_debug_file(binary);
		dwarf = open_dwarf(&binary->debug);
	}
	if (dwarf) {
		attach_shared_file(binary, dwarf);
		binary->source = source_index_new(dwarf);
	}
	return binary->source;
}

static bool is_intact(struct binary *binary, struct findings *findings)
{
	if (!binary->refused &&
	    (image_changed(&binary->main.image) || image_changed(&binary->debug.image) ||
	     image_changed(&binary->shared.image))) {
		binary->refused = true;
		findings_add_note(findings, "record again, and leave the file alone meanwhile",
				  "%s was overwritten during the recording, so it lacks symbols",
				  binary->path);
	}
	return !binary->refused;
}

/* Runs @step, and keeps what it found only if the files were the same before and after. */
static void guarded(struct resolver *resolver, u64 addr, struct findings *findings,
		    void (*step)(struct binary *binary, u64 addr, struct findings *findings))
{
	struct binary *binary = (struct binary *)resolver;
	size_t before = findings->items.count;

	if (!is_intact(binary, findings))
		return;
	if (!binary->symbols_read)
		read_symbols(binary);
	step(binary, addr, findings);
	if (!is_intact(binary, findings)) {
		size_t found = findings->items.count - 1 - before;	/* all but the note */

		vec_splice(&findings->items, before, found, 0);
	}
}

static void add_function(struct binary *binary, u64 addr, struct findings *findings)
{
	struct trace_symbol like = { binary->resolver.module, TRACE_SYMBOL_FUNCTION };

	findings_add_range(findings, &binary->functions, addr, addr + 1, like);
}

static void add_line(struct binary *binary, u64 addr, struct findings *findings)
{
	struct trace_frame frames[TRACE_MAX_INLINED];
	struct trace_line line = { binary->resolver.module, addr, 1, .frames = frames };

	if (source_of(binary))
		line.nr_frames = source_find_line(binary->source, addr, frames);
	if (line.nr_frames)
		findings_add_line(findings, line);
}

static void add_sections(struct binary *binary, struct findings *findings)
{
	struct trace_symbol symbol = { binary->resolver.module, TRACE_SYMBOL_SECTION };
	Elf *elf = binary->main.elf;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	binary->sections_written = true;
	if (elf_getshdrstrndx(elf, &names))
		return;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		symbol.start = header.sh_addr;
		symbol.size = header.sh_size;
		symbol.name = elf_strptr(elf, names, header.sh_name);
		/* A thread-local section has the addresses of the one after it. */
		if ((header.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC && symbol.size &&
		    symbol.name)
			findings_add_symbol(findings, symbol);
	}
}

static void add_data(struct binary *binary, u64 block, struct findings *findings)
{
	struct trace_symbol like = { binary->resolver.module, TRACE_SYMBOL_DATA };
	size_t first;

	if (!binary->sections_written)
		add_sections(binary, findings);
	first = findings->items.count;
	findings_add_range(findings, &binary->variables, block, range_end(block, DATA_BLOCK), like);
	for (size_t i = first; i < findings->items.count && source_of(binary); i++) {
		struct trace_symbol *symbol = &findings->items.items[i].symbol;

		symbol->file = source_find_variable(binary->source, symbol->start, &symbol->line);
		symbol->file = strtab_keep(&findings->strings, symbol->file);
	}
}

static void name_code(struct resolver *resolver, u64 addr, struct findings *findings)
{
	guarded(resolver, addr, findings, add_function);
}

static void find_line(struct resolver *resolver, u64 addr, struct findings *findings)
{
	guarded(resolver, addr, findings, add_line);
}

static void name_data(struct resolver *resolver, u64 block, struct findings *findings)
{
	guarded(resolver, block, findings, add_data);
}

static void close_file(struct elf_file *file)
{
	dwarf_end(file->dwarf);
	elf_end(file->elf);
	image_unmap(&file->image);
}

static void free_binary(struct resolver *resolver)
{
	struct binary *binary = (struct binary *)resolver;

	source_index_free(binary->source);
	close_file(&binary->main);
	close_file(&binary->debug);
	close_file(&binary->shared);
	names_free(&binary->functions);
	names_free(&binary->variables);
	free(binary->root);
	free(binary->path);
	free(binary);
}

struct resolver *binary_resolver(u32 module, struct image image, const char *root,
				 const char *path)
{
	static const struct resolver_ops ops = {
		.name_code = name_code,
		.find_line = find_line,
		.name_data = name_data,
		.free = free_binary,
	};
	struct binary *binary = xcalloc(1, sizeof(*binary));

	binary->resolver = (struct resolver){ &ops, module };
	binary->main.image = image;
	binary->root = xstrdup(root);
	binary->path = xstrdup(path);
	return &binary->resolver;
}
