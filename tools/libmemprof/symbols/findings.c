// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "symbols/findings.h"

static const char *keep_demangled(struct findings *findings, const char *name)
{
	char *plain = NULL;

	if (name && (!strncmp(name, "_Z", 2) || !strncmp(name, "_R", 2)))
		plain = cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
	name = strtab_keep(&findings->strings, plain ?: name);
	free(plain);
	return name;
}

void findings_add_symbol(struct findings *findings, struct trace_symbol symbol)
{
	symbol.name = keep_demangled(findings, symbol.name);
	symbol.file = strtab_keep(&findings->strings, symbol.file);
	vec_push(&findings->items, (struct finding){ FOUND_SYMBOL, .symbol = symbol });
}

void findings_add_line(struct findings *findings, struct trace_line line)
{
	struct trace_frame frames[TRACE_MAX_INLINED];
	u32 id;

	/* The padding is zeroed too, so that equal frames are stored once. */
	memset(frames, 0, sizeof(frames));
	for (u32 i = 0; i < line.nr_frames; i++) {
		frames[i].function = keep_demangled(findings, line.frames[i].function);
		frames[i].file = strtab_keep(&findings->strings, line.frames[i].file);
		frames[i].line = line.frames[i].line;
	}
	id = strtab_add_bytes(&findings->strings, frames, line.nr_frames * sizeof(*frames));
	line.frames = (const void *)strtab_get(&findings->strings, id);
	vec_push(&findings->items, (struct finding){ FOUND_LINE, .line = line });
}

void findings_add_note(struct findings *findings, const char *remedy, const char *format, ...)
{
	struct finding *finding = vec_add(&findings->items);
	char lack[TRACE_MAX_NAME];
	va_list args;

	va_start(args, format);
	vsnprintf(lack, sizeof(lack), format, args);
	va_end(args);
	finding->what = FOUND_NOTE;
	finding->note.lack = strtab_keep(&findings->strings, lack);
	finding->note.remedy = strtab_keep(&findings->strings, remedy);
}

void findings_add_range(struct findings *findings, struct names *table, u64 start, u64 end,
			struct trace_symbol like)
{
	struct named_range *entry;

	for (; (entry = names_find(table, start, end)); end = entry->start) {
		if (entry->written)
			continue;
		entry->written = true;
		like.start = entry->start;
		like.size = entry->end - entry->start;
		like.name = names_text(table, entry);
		findings_add_symbol(findings, like);
	}
}

void findings_free(struct findings *findings)
{
	vec_free(&findings->items);
	strtab_free(&findings->strings);
}

void finding_write(const struct finding *finding, struct trace_writer *writer)
{
	switch (finding->what) {
	case FOUND_SYMBOL:
		trace_write_symbol(writer, &finding->symbol);
		break;
	case FOUND_LINE:
		trace_write_line(writer, &finding->line);
		break;
	case FOUND_NOTE:
		trace_write_note(writer, finding->note.lack, finding->note.remedy);
		break;
	}
}
