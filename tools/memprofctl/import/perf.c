// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import/bounds.h"
#include "import/perf.h"
#include "import/perf_state.h"

int perf_damaged(struct perf_state *perf, const char *format, ...)
{
	char cause[256];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	return error_set(perf->intake->error,
			 "%s is damaged at byte %llu: %s; copy or record it again",
			 perf->path, perf->offset, cause);
}

/* The bytes last until @file is used again. */
static int read_section(struct perf_state *perf, struct input *file, struct perf_section section,
			struct byte_source *in)
{
	perf->offset = section.offset;
	*in = (struct byte_source){};
	if (section.size > IMPORT_MAX_SECTION)
		return perf_damaged(perf, "a section claims %llu bytes, and the limit is %u",
				    section.size, IMPORT_MAX_SECTION);
	if (section.offset > file->end || section.size > file->end - section.offset)
		return perf_damaged(perf, "it is cut short, at %llu bytes", file->end);
	input_free(file);
	file->offset = section.offset;
	in->at = input_take(file, section.size);
	if (!in->at) {
		errno = file->failure;
		return error_errno(perf->intake->error, "cannot read %s", perf->path);
	}
	in->end = in->at + section.size;
	return 0;
}

static int read_kinds(struct perf_state *perf, struct input *file, const struct perf_header *header)
{
	struct perf_section entry = { header->attrs.offset, header->attr_size }, ids;
	struct byte_source in;

	if (entry.size < PERF_ATTR_SIZE_VER0 + sizeof(ids) || entry.size > U16_MAX)
		return perf_damaged(perf, "an event's description claims %llu bytes", entry.size);
	if (header->attrs.size / entry.size > IMPORT_MAX_EVENTS)
		return perf_damaged(perf, "it claims %llu events, and the limit is %u",
				    header->attrs.size / entry.size, IMPORT_MAX_EVENTS);
	for (u64 left = header->attrs.size / entry.size; left; left--, entry.offset += entry.size) {
		if (read_section(perf, file, entry, &in) ||
		    perf_add_kind(perf, in.at, entry.size - sizeof(ids)))
			return -1;
		memcpy(&ids, in.end - sizeof(ids), sizeof(ids));
		if (read_section(perf, file, ids, &in) || perf_add_ids(perf, in))
			return -1;
	}
	return 0;
}

static int read_features(struct perf_state *perf, struct input *file,
			 const struct perf_header *header)
{
	struct perf_section entry = { header->data.offset + header->data.size, sizeof(entry) };
	struct perf_section section;
	struct byte_source in;

	for (u32 feature = 0; feature < NR_FEATURES; feature++) {
		if (!(header->features[feature / 64] & BIT(feature % 64)))
			continue;
		if (read_section(perf, file, entry, &in))
			return -1;
		take_copy(&in, &section, sizeof(section));
		entry.offset += entry.size;
		if (perf_wants_feature(feature) &&
		    (read_section(perf, file, section, &in) || perf_feature(perf, feature, in)))
			return -1;
	}
	return 0;
}

/* perf record --threads writes a file for each of its threads. */
static int read_siblings(struct perf_state *perf, bool may_be_cut)
{
	const char *first = perf->path;
	int status = 0;

	for (u32 i = 0; !status; i++) {
		char *path = xasprintf("%s.%u", first, i);
		struct input input = { .fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
		struct stat about;

		if (input.fd < 0 && errno == ENOENT && i) {
			free(path);
			break;
		}
		perf->path = path;
		if (input.fd < 0 || fstat(input.fd, &about)) {
			status = error_errno(perf->intake->error, "cannot read %s, a part of %s",
					     path, first);
		} else {
			input.end = about.st_size;
			status = perf_read_records(perf, &input, may_be_cut);
		}
		if (input.fd >= 0)
			close(input.fd);
		input_free(&input);
		perf->path = first;
		free(path);
	}
	return status;
}

static int read_file_form(struct perf_state *perf, struct input *file)
{
	struct perf_header header;
	struct byte_source in;
	bool folder;

	if (read_section(perf, file, (struct perf_section){ 0, sizeof(header) }, &in))
		return -1;
	take_copy(&in, &header, sizeof(header));
	if (header.size < sizeof(header))
		return perf_damaged(perf, "its header claims %llu bytes", header.size);
	if (range_end(header.data.offset, header.data.size) > file->end)
		return perf_damaged(perf, "it is cut short: it has %llu bytes of %llu", file->end,
				    range_end(header.data.offset, header.data.size));
	if (read_kinds(perf, file, &header))
		return -1;
	if (header.data.size) {
		if (read_features(perf, file, &header))
			return -1;
		file->end = header.data.offset + header.data.size;
	} else {
		intake_note(perf->intake, "stop perf record with SIGINT, not SIGKILL",
			    "perf did not finish the file, so nothing describes the machine");
	}
	/* The bit is set from the start, though a perf that was killed has written no section. */
	folder = header.features[0] & BIT(FEATURE_DIR_FORMAT);
	perf->unordered |= folder;
	input_free(file);
	file->offset = header.data.offset;
	if (perf_read_records(perf, file, !header.data.size))
		return -1;
	return folder ? read_siblings(perf, !header.data.size) : 0;
}

static int read_recording(struct perf_state *perf, struct input *file)
{
	struct byte_source in;

	if (read_section(perf, file, (struct perf_section){ 8, 8 }, &in))
		return -1;
	if (take_u64(&in) == PERF_PIPE_HEADER_SIZE ? perf_read_records(perf, file, true) :
						     read_file_form(perf, file))
		return -1;
	if (!perf->kinds.count)
		return perf_damaged(perf, "it describes no event");
	perf_describe(perf);
	perf_write_notes(perf);
	return 0;
}

int import_perf(struct intake *intake, int fd, u64 size, const char *path,
		struct trace_writer_stats *stats)
{
	struct perf_state perf = { .intake = intake, .path = path };
	struct input file = { .fd = fd, .end = size };
	int status = read_recording(&perf, &file);

	input_free(&file);
	status = intake_close(intake, status, stats);
	vec_free(&perf.kinds);
	vec_free(&perf.throttle_times);
	hashmap_free(&perf.kind_by_id);
	hashmap_free(&perf.throttles);
	topology_free(&perf.topology);
	return status;
}
