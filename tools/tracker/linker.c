// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/user.h>

#include "tracker/linker.h"

#define VERSION_HIDDEN 0x8000

struct gnu_hash {
	uint32_t nr_buckets, first_symbol, nr_bloom_words, bloom_shift;
	uint64_t bloom[];
};

struct patch {
	uint64_t *word;
	uint64_t value;
};

static uint64_t dynamic_value(const struct link_map *object, int64_t tag)
{
	for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/* The dynamic linker relocates these entries in place, unless they are read-only. */
static void *dynamic_table(const struct link_map *object, int64_t tag)
{
	uint64_t value = dynamic_value(object, tag);

	return (void *)(value && value < object->l_addr ? value + object->l_addr : value);
}

static bool is_named(const struct link_map *object, const Elf64_Sym *symbol, const char *name)
{
	return !strcmp((const char *)dynamic_table(object, DT_STRTAB) + symbol->st_name, name);
}

static Elf64_Sym *definition_at(const struct link_map *object, uint32_t index, const char *name)
{
	Elf64_Sym *symbol = (Elf64_Sym *)dynamic_table(object, DT_SYMTAB) + index;
	const Elf64_Half *versions = dynamic_table(object, DT_VERSYM);

	if (symbol->st_shndx == SHN_UNDEF || (versions && versions[index] & VERSION_HIDDEN))
		return NULL;
	return is_named(object, symbol, name) ? symbol : NULL;
}

static Elf64_Sym *find_by_gnu_hash(const struct link_map *object, const struct gnu_hash *table,
				   const char *name)
{
	const uint32_t *buckets = (const uint32_t *)&table->bloom[table->nr_bloom_words];
	const uint32_t *hashes = buckets + table->nr_buckets - table->first_symbol;
	uint32_t hash = 5381;

	for (const char *letter = name; *letter; letter++)
		hash = hash * 33 + *letter;
	for (uint32_t index = buckets[hash % table->nr_buckets]; index; index++) {
		Elf64_Sym *symbol = NULL;

		if ((hashes[index] ^ hash) <= 1)
			symbol = definition_at(object, index, name);
		if (symbol || hashes[index] & 1)
			return symbol;
	}
	return NULL;
}

Elf64_Sym *linker_symbol(const struct link_map *object, const char *name)
{
	const struct gnu_hash *table = dynamic_table(object, DT_GNU_HASH);
	const uint32_t *old_table;
	Elf64_Sym *symbol = NULL;

	if (table)
		return table->nr_buckets ? find_by_gnu_hash(object, table, name) : NULL;
	/* The second word of the older table counts the symbols. */
	old_table = dynamic_table(object, DT_HASH);
	for (uint32_t index = 1; old_table && index < old_table[1] && !symbol; index++)
		symbol = definition_at(object, index, name);
	return symbol;
}

void *linker_function(const struct link_map *object, const char *name)
{
	const Elf64_Sym *symbol = linker_symbol(object, name);
	void *address;

	if (!symbol)
		return NULL;
	address = (void *)(object->l_addr + symbol->st_value);
	if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		return ((void *(*)(void))address)();
	return address;
}

static int patch_if_here(struct dl_phdr_info *object, size_t size, void *data)
{
	const struct patch *patch = data;
	void *page = (void *)((uintptr_t)patch->word & PAGE_MASK);
	uint64_t offset = (uintptr_t)patch->word - object->dlpi_addr;
	bool relro = false;
	int rights = 0;

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *part = &object->dlpi_phdr[i];
		uint64_t end = part->p_vaddr + part->p_memsz;

		if (part->p_type == PT_LOAD && offset >= part->p_vaddr && offset < end)
			rights = PROT_READ | (part->p_flags & PF_W ? PROT_WRITE : 0) |
				 (part->p_flags & PF_X ? PROT_EXEC : 0);
		/* The dynamic linker protects whole pages, rounding both ends down. */
		if (part->p_type == PT_GNU_RELRO)
			relro = offset >= (part->p_vaddr & PAGE_MASK) && offset < (end & PAGE_MASK);
	}
	if (!rights)
		return 0;
	if (!mprotect(page, PAGE_SIZE, rights | PROT_WRITE)) {
		*patch->word = patch->value;
		mprotect(page, PAGE_SIZE, relro ? PROT_READ : rights);
	}
	return 1;
}

static void patch_word(uint64_t *word, uint64_t value)
{
	dl_iterate_phdr(patch_if_here, &(struct patch){ word, value });
}

static void rebind_slots(const struct link_map *user, int64_t table_tag, int64_t size_tag,
			 const char *name, uint64_t old, uint64_t new)
{
	const Elf64_Rela *relocations = dynamic_table(user, table_tag);
	const Elf64_Sym *symbols = dynamic_table(user, DT_SYMTAB);
	size_t count = dynamic_value(user, size_tag) / sizeof(*relocations);
	size_t unnamed = table_tag == DT_RELA ? dynamic_value(user, DT_RELACOUNT) : 0;

	for (size_t i = unnamed; i < count; i++) {
		uint64_t *slot = (uint64_t *)(user->l_addr + relocations[i].r_offset);
		unsigned int type = ELF64_R_TYPE(relocations[i].r_info);

		if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64)
			continue;
		if ((uintptr_t)slot % 8 == 0 && *slot == old &&
		    is_named(user, &symbols[ELF64_R_SYM(relocations[i].r_info)], name))
			patch_word(slot, new);
	}
}

void linker_rebind(const struct link_map *object, const char *name, void *replacement)
{
	Elf64_Sym *symbol = linker_symbol(object, name);
	uint64_t old, new = (uintptr_t)replacement;

	if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
		return;
	old = object->l_addr + symbol->st_value;
	/* Lazy binding, dlsym() and libraries loaded later all read the symbol itself. */
	patch_word(&symbol->st_value, new - object->l_addr);
	for (const struct link_map *user = _r_debug.r_map; user; user = user->l_next) {
		rebind_slots(user, DT_JMPREL, DT_PLTRELSZ, name, old, new);
		rebind_slots(user, DT_RELA, DT_RELASZ, name, old, new);
	}
}
