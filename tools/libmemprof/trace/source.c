// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/source.h"
#include "util/io.h"

#define HEADER_SIZE sizeof(struct chunk_header)
#define CUT_SHORT "cut short: its recording was killed, ran out of space or is still going"

static int refuse_chunk(const struct source *source, const struct chunk *chunk, const char *cause,
			struct error *error)
{
	return error_set(error,
			 "%s is damaged: the chunk at byte %llu %s; copy or record it again, or keep what comes before with 'head -c %llu'",
			 source->name, chunk->offset, cause, chunk->offset);
}

int source_malformed(const struct source *source, const struct chunk *chunk, struct error *error)
{
	return refuse_chunk(source, chunk, "is malformed, or exceeds the format's limits", error);
}

int source_fetch(const struct source *source, const struct chunk *chunk, struct bytes *payload,
		 struct error *error)
{
	size_t size = chunk->header.size;
	ssize_t got;

	vec_reserve(payload, size + 1);
	payload->count = size;
	got = pread_all(source->fd, payload->items, size, chunk->offset + HEADER_SIZE);
	if (got < 0)
		return error_errno(error, "cannot read %s", source->name);
	if ((size_t)got < size || trace_checksum(payload->items, size) != chunk->header.payload_sum)
		return refuse_chunk(source, chunk, "fails its checksum", error);
	return 0;
}

static bool within_limits(const struct chunk_header *header, const struct chunk_list *earlier)
{
	if (header->size > CHUNK_MAX_SIZE || header->unpacked_size > CHUNK_MAX_SIZE ||
	    header->unpacked_size > header->size * CHUNK_MAX_RATIO ||
	    header->first_time > header->last_time)
		return false;
	if (earlier->count &&
	    header->first_time < earlier->items[earlier->count - 1].header.last_time)
		return false;
	if (header->type == CHUNK_SAMPLES || header->type == CHUNK_HEAP)
		return header->count <= min(CHUNK_MAX_COUNT, header->size / CHUNK_MIN_RECORD);
	return true;
}

static int add_chunk(struct source *source, const struct chunk *chunk, struct error *error)
{
	u32 type = chunk->header.type;

	if (!type || type >= NR_CHUNK_TYPES)
		return 0;
	if (!within_limits(&chunk->header, &source->chunks[type]))
		return source_malformed(source, chunk, error);
	vec_push(&source->chunks[type], *chunk);
	return 0;
}

static bool read_header(const struct source *source, u64 offset, struct chunk *chunk)
{
	chunk->offset = offset;
	return offset < source->size &&
	       pread_all(source->fd, &chunk->header, HEADER_SIZE, offset) == HEADER_SIZE &&
	       chunk->header.header_sum == chunk_header_sum(&chunk->header);
}

static void forget_chunks(struct source *source)
{
	for (size_t i = 0; i < NR_CHUNK_TYPES; i++)
		vec_free(&source->chunks[i]);
}

/* The index is only a short cut: if anything is wrong with it, the caller walks the file. */
static bool read_index(struct source *source)
{
	struct chunk end, index, chunk = { .offset = sizeof(struct file_header) };
	struct bytes headers = {};
	struct error ignored;
	bool good;

	good = read_header(source, source->size - HEADER_SIZE, &end) &&
	       end.header.type == CHUNK_END && read_header(source, end.header.base, &index) &&
	       index.header.type == CHUNK_INDEX && index.header.size <= CHUNK_MAX_SIZE &&
	       !source_fetch(source, &index, &headers, &ignored);
	for (size_t at = 0; good && at + HEADER_SIZE <= headers.count; at += HEADER_SIZE) {
		memcpy(&chunk.header, headers.items + at, HEADER_SIZE);
		good = !add_chunk(source, &chunk, &ignored);
		chunk.offset += HEADER_SIZE + chunk.header.size;
	}
	vec_free(&headers);
	if (good && chunk.offset == index.offset)
		return true;
	forget_chunks(source);
	return false;
}

/* After a crash, the last chunk may have its full length and not yet its contents. */
static bool drop_if_torn(struct source *source, const struct chunk *last)
{
	u32 type = last->header.type;
	struct bytes payload = {};
	struct error ignored;
	bool torn;

	torn = type && type < NR_CHUNK_TYPES && source_fetch(source, last, &payload, &ignored);
	if (torn)
		source->chunks[type].count--;
	vec_free(&payload);
	return torn;
}

static int walk(struct source *source, struct error *error)
{
	u64 offset = sizeof(struct file_header);
	struct chunk chunk, last = {};
	bool cut;

	for (;;) {
		cut = source->size - offset < HEADER_SIZE;
		if (!read_header(source, offset, &chunk))
			break;
		if (chunk.header.type == CHUNK_END)
			return 0;
		if (chunk.header.size > CHUNK_MAX_SIZE)
			return source_malformed(source, &chunk, error);
		cut = chunk.header.size > source->size - offset - HEADER_SIZE;
		if (cut)
			break;
		if (add_chunk(source, &chunk, error))
			return -1;
		last = chunk;
		offset += HEADER_SIZE + chunk.header.size;
	}
	if (drop_if_torn(source, &last))
		offset = last.offset;
	source->warning = xasprintf("%s is %s; using the whole chunks in its first %llu bytes",
				    source->name, cut ? CUT_SHORT : "damaged", offset);
	return 0;
}

static int check_header(const char *name, const struct file_header *header, size_t size,
			struct error *error)
{
	if (!size)
		return error_set(error, "%s is empty; make a trace with 'memprofctl record'", name);
	if (!memcmp(header->magic, "PERFILE2", sizeof(header->magic)))
		return error_set(error,
				 "%s is a perf.data file, not a memprof trace; convert it with 'memprofctl import'",
				 name);
	if (memcmp(header->magic, TRACE_MAGIC, min(size, sizeof(header->magic))))
		return error_set(error,
				 "%s is not a memprof trace; make one with 'memprofctl record' or 'memprofctl import'",
				 name);
	if (size < sizeof(*header))
		return error_set(error, "%s is cut short within its header; record it again", name);
	if (header->version != TRACE_VERSION)
		return error_set(error,
				 "%s has trace format version %u, and this memprof reads version %u; use the memprof that wrote it",
				 name, header->version, TRACE_VERSION);
	return 0;
}

int source_open(struct source *source, int fd, const char *name, struct error *error)
{
	struct file_header header = {};
	struct stat status;
	ssize_t size;

	*source = (struct source){ .fd = -1 };
	source->name = xstrdup(name);
	if (fstat(fd, &status))
		return error_errno(error, "cannot read %s", name);
	if (isatty(fd))
		return error_set(error, "%s is a terminal; name a trace file, or pipe one in",
				 name);
	size = S_ISREG(status.st_mode) ? pread_all(fd, &header, sizeof(header), 0) :
					 read_all(fd, &header, sizeof(header));
	if (size < 0)
		return error_errno(error, "cannot read %s", name);
	if (check_header(name, &header, size, error))
		return -1;

	if (S_ISREG(status.st_mode)) {
		source->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	} else {
		source->fd = spool_to_file(fd, &header, sizeof(header));
		if (source->fd < 0)
			return error_errno(error, "cannot copy %s to a file in $TMPDIR or /tmp",
					   name);
	}
	if (source->fd < 0 || fstat(source->fd, &status))
		return error_errno(error, "cannot read %s", name);
	source->size = status.st_size;
	return read_index(source) ? 0 : walk(source, error);
}

void source_close(struct source *source)
{
	if (source->fd >= 0)
		close(source->fd);
	forget_chunks(source);
	free(source->name);
	free(source->warning);
}

struct row_cursor row_cursor_of(const struct source *source, enum chunk_type type,
				struct strtab *keep)
{
	const struct chunk_list *list = &source->chunks[type];

	return (struct row_cursor){
		source, keep, list->items, list->count ? list->items + list->count : list->items
	};
}

static int unpack_next(struct row_cursor *cursor, struct error *error)
{
	const struct chunk *chunk = cursor->next++;
	size_t size = chunk->header.unpacked_size;

	cursor->chunk = chunk;
	if (source_fetch(cursor->source, chunk, &cursor->stored, error))
		return -1;
	cursor->zstd = cursor->zstd ?: alloc_checked(ZSTD_createDCtx());
	vec_reserve(&cursor->unpacked, size + 1);
	if (ZSTD_decompressDCtx(cursor->zstd, cursor->unpacked.items, size, cursor->stored.items,
				cursor->stored.count) != size)
		return source_malformed(cursor->source, chunk, error);
	cursor->rows.at = cursor->unpacked.items;
	cursor->rows.end = cursor->rows.at + size;
	return 0;
}

int row_cursor_next(struct row_cursor *cursor, struct row *row, struct error *error)
{
	int result;

	while (!(result = row_take(&cursor->rows, row, cursor->keep))) {
		if (cursor->next == cursor->end)
			return 0;
		if (unpack_next(cursor, error))
			return -1;
	}
	return result < 0 ? source_malformed(cursor->source, cursor->chunk, error) : 1;
}

void row_cursor_free(struct row_cursor *cursor)
{
	ZSTD_freeDCtx(cursor->zstd);
	vec_free(&cursor->stored);
	vec_free(&cursor->unpacked);
}
