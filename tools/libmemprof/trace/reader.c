// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "trace/resident.h"

#define MAX_NOTES 256

static void keep_note(struct trace_reader *reader, const struct trace_note *note)
{
	vec_for_each(known, &reader->notes)
		if (known->lack == note->lack && known->remedy == note->remedy)
			return;
	if (note->lack && reader->notes.count < MAX_NOTES)
		vec_push(&reader->notes, *note);
}

static void keep_row(struct trace_reader *reader, enum chunk_type chunk, const struct row *row)
{
	if (chunk == CHUNK_MACHINE && row->type == ROW_MACHINE)
		reader->info.machine = row->machine;
	else if (chunk == CHUNK_NOTES && row->type == ROW_NOTE)
		keep_note(reader, &row->note);
	else if (chunk == CHUNK_TOTALS && row->type == ROW_TOTALS)
		reader->info.totals = row->totals;
	else if (chunk == CHUNK_CHAINS && row->type == ROW_CHAIN)
		vec_push(&reader->chains, row->chain);
	else if (chunk == CHUNK_SYMBOLS && row->type == ROW_MODULE)
		vec_push(&reader->module_rows, row->module);
	else if (chunk == CHUNK_SYMBOLS && row->type == ROW_SYMBOL)
		vec_push(&reader->symbol_rows, row->symbol);
	else if (chunk == CHUNK_SYMBOLS && row->type == ROW_LINE)
		vec_push(&reader->line_rows, row->line);
}

static int load(struct trace_reader *reader, enum chunk_type type, struct error *error)
{
	struct row_cursor cursor = row_cursor_of(&reader->source, type, &reader->kept);
	struct row row;
	int result;

	/* Totals are cumulative, so the last ones are enough. */
	if (type == CHUNK_TOTALS && cursor.next)
		cursor.next += (cursor.end - cursor.next ?: 1) - 1;
	while ((result = row_cursor_next(&cursor, &row, error)) > 0)
		keep_row(reader, type, &row);
	row_cursor_free(&cursor);
	return result;
}

int reader_load_chains(struct trace_reader *reader, struct error *error)
{
	if (reader->has_chains)
		return 0;
	reader->chains.count = 0;
	vec_add(&reader->chains);
	reader->has_chains = !load(reader, CHUNK_CHAINS, error);
	return reader->has_chains ? 0 : -1;
}

const struct trace_symbols *trace_reader_symbols(struct trace_reader *reader, struct error *error)
{
	if (!reader->has_symbols && load(reader, CHUNK_SYMBOLS, error))
		return NULL;
	reader->has_symbols = true;
	reader->symbols = (struct trace_symbols){
		reader->module_rows.items, reader->symbol_rows.items, reader->line_rows.items,
		reader->module_rows.count, reader->symbol_rows.count, reader->line_rows.count,
	};
	return &reader->symbols;
}

static u64 count_records(const struct source *source, enum chunk_type type)
{
	u64 count = 0;

	vec_for_each(chunk, &source->chunks[type])
		count += chunk->header.count;
	return count;
}

static int describe(struct trace_reader *reader, struct error *error)
{
	const struct source *source = &reader->source;
	const struct chunk_list *samples = &source->chunks[CHUNK_SAMPLES];
	struct trace_info *info = &reader->info;
	struct trace_totals *totals = &info->totals;

	if (!source->chunks[CHUNK_MACHINE].count)
		return error_set(error,
				 "%s is cut short or damaged before the end of its first chunk; record it again",
				 source->name);
	if (load(reader, CHUNK_MACHINE, error) || load(reader, CHUNK_NOTES, error) ||
	    load(reader, CHUNK_TOTALS, error))
		return -1;
	info->name = source->name;
	info->size = source->size;
	info->warning = source->warning;
	info->notes = reader->notes.items;
	info->nr_notes = reader->notes.count;
	info->samples = count_records(source, CHUNK_SAMPLES);
	info->heap_events = count_records(source, CHUNK_HEAP);
	info->touches = count_records(source, CHUNK_TOUCHES);
	if (samples->count) {
		info->first_time = samples->items[0].header.first_time;
		info->last_time = samples->items[samples->count - 1].header.last_time;
	}
	/* A file may be cut between some samples and the totals that count them. */
	totals->kept = max(totals->kept, info->samples);
	totals->taken = max(totals->taken, totals->kept + totals->filtered + totals->lost);
	return 0;
}

struct opening {
	int fd;
	const char *name;
	struct trace_reader *reader;
};

static int open_reader(void *argument, struct error *error)
{
	struct opening *opening = argument;

	opening->reader = xcalloc(1, sizeof(*opening->reader));
	return source_open(&opening->reader->source, opening->fd, opening->name, error) ?:
	       describe(opening->reader, error);
}

/* The guard is here so that no descriptor is lost. */
struct trace_reader *trace_reader_open_fd(int fd, const char *name, struct error *error)
{
	struct opening opening = { fd, name };

	if (!alloc_guard(open_reader, &opening, error))
		return opening.reader;
	trace_reader_close(opening.reader);
	return NULL;
}

struct trace_reader *trace_reader_open(const char *path, struct error *error)
{
	struct trace_reader *reader;
	int fd;

	if (!strcmp(path, "-"))
		return trace_reader_open_fd(STDIN_FILENO, "standard input", error);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0) {
		error_errno(error, "cannot open %s", path);
		return NULL;
	}
	reader = trace_reader_open_fd(fd, path, error);
	close(fd);
	return reader;
}

void trace_reader_close(struct trace_reader *reader)
{
	if (!reader)
		return;
	source_close(&reader->source);
	strtab_free(&reader->kept);
	vec_free(&reader->notes);
	vec_free(&reader->module_rows);
	vec_free(&reader->symbol_rows);
	vec_free(&reader->line_rows);
	vec_free(&reader->chains);
	free(reader);
}

const struct trace_info *trace_reader_info(const struct trace_reader *reader)
{
	return &reader->info;
}
