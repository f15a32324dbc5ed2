// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "symbols/kallsyms.h"
#include "util/io.h"
#include "util/text.h"

/* The file gives no sizes. A symbol ends at the next, unless that is in another part of memory. */
#define MAX_FUNCTION_SIZE (128ULL << 10)
#define MAX_VARIABLE_SIZE (64ULL << 20)

struct kallsyms {
	struct resolver resolver;
	const char *path;
	struct names functions, variables;
	bool read;
};

/* The linker's marks end the variable before them, but are not variables. */
static bool is_mark(const char *name)
{
	static const char *const prefixes[] = {
		"__start", "__stop", "__end", "__init_", "__bss_", "__brk_", "__per_cpu_",
		"_sdata", "_edata", "_end", NULL
	};

	return has_any_prefix(name, prefixes);
}

/* A line is "ADDRESS TYPE NAME", and then "[MODULE]" for a module's symbol. */
static void add_line(struct kallsyms *kallsyms, const char *line)
{
	struct named_range entry = { .open_ended = true };
	const char *name;
	char *rest;
	bool code;

	entry.start = strtoull(line, &rest, 16);
	if (!entry.start || rest[0] != ' ' || !rest[1] || rest[2] != ' ')
		return;
	name = rest + 3;
	code = strchr("tTwW", rest[1]);
	/* The padding before each function has a symbol too. */
	if ((!code && !strchr("bBdDrR", rest[1])) || !strncmp(name, "__pfx_", 6))
		return;
	entry.end = range_end(entry.start, code ? MAX_FUNCTION_SIZE : MAX_VARIABLE_SIZE);
	entry.written = !code && is_mark(name);
	entry.rank = entry.written ? 0 : 2 * names_rank(name) + !!isupper(rest[1]);
	names_add(code ? &kallsyms->functions : &kallsyms->variables, entry, name,
		  strcspn(name, " \t\r\n"));
}

/* With no symbol in reach after it, a variable's size is not known. */
static void trim_variables(struct names *variables)
{
	vec_for_each(entry, &variables->entries) {
		if (entry->end == range_end(entry->start, MAX_VARIABLE_SIZE))
			entry->end = entry->start + 1;
	}
	names_sort(variables);
}

static void read_symbols(struct kallsyms *kallsyms, struct findings *findings)
{
	char line[TRACE_MAX_NAME];
	bool at_start = true;
	FILE *file;

	if (kallsyms->read)
		return;
	kallsyms->read = true;
	file = fopen(kallsyms->path, "re");
	if (!file) {
		findings_add_note(findings, NULL, "the kernel's functions have no names: %s: %m",
				  kallsyms->path);
		return;
	}
	for (; fgets(line, sizeof(line), file); at_start = strchr(line, '\n'))
		if (at_start)
			add_line(kallsyms, line);
	fclose(file);
	names_sort(&kallsyms->functions);
	names_sort(&kallsyms->variables);
	trim_variables(&kallsyms->variables);
	if (!kallsyms->functions.entries.count)
		findings_add_note(findings, "record as root, with kernel.kptr_restrict below 2",
				  "the kernel's functions have no names: %s shows no addresses",
				  kallsyms->path);
}

static void name_code(struct resolver *resolver, u64 addr, struct findings *findings)
{
	struct trace_symbol like = { resolver->module, TRACE_SYMBOL_FUNCTION };
	struct kallsyms *kallsyms = (struct kallsyms *)resolver;

	read_symbols(kallsyms, findings);
	findings_add_range(findings, &kallsyms->functions, addr, range_end(addr, 1), like);
}

static void name_data(struct resolver *resolver, u64 block, struct findings *findings)
{
	struct trace_symbol like = { resolver->module, TRACE_SYMBOL_DATA };
	struct kallsyms *kallsyms = (struct kallsyms *)resolver;

	read_symbols(kallsyms, findings);
	findings_add_range(findings, &kallsyms->variables, block, range_end(block, DATA_BLOCK),
			   like);
}

static void free_kallsyms(struct resolver *resolver)
{
	struct kallsyms *kallsyms = (struct kallsyms *)resolver;

	names_free(&kallsyms->functions);
	names_free(&kallsyms->variables);
	free(kallsyms);
}

struct resolver *kallsyms_resolver(u32 module, const char *path)
{
	static const struct resolver_ops ops = {
		.name_code = name_code,
		.name_data = name_data,
		.free = free_kallsyms,
	};
	struct kallsyms *kallsyms = xcalloc(1, sizeof(*kallsyms));

	kallsyms->resolver = (struct resolver){ &ops, module };
	kallsyms->path = path;
	return &kallsyms->resolver;
}

struct build_id running_kernel_build_id(void)
{
	int fd = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
	char notes[4096];
	Elf64_Nhdr note;
	ssize_t size;

	if (fd < 0)
		return (struct build_id){};
	size = read_all(fd, notes, sizeof(notes));
	close(fd);
	for (ssize_t at = 0; at + (ssize_t)sizeof(note) <= size;) {
		ssize_t name = at + sizeof(note), value;

		memcpy(&note, notes + at, sizeof(note));
		value = name + 4 * DIV_ROUND_UP((ssize_t)note.n_namesz, 4);
		at = value + 4 * DIV_ROUND_UP((ssize_t)note.n_descsz, 4);
		if (at <= size && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    !memcmp(notes + name, ELF_NOTE_GNU, 4))
			return build_id_from(notes + value, note.n_descsz);
	}
	return (struct build_id){};
}
