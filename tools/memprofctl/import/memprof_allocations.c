// SPDX-License-Identifier: GPL-2.0
/* Reads the allocation log: the merged binary file if there is one, or else each thread's text. */
#include <dirent.h>
#include <stdio.h>

#include "cli/plural.h"
#include "import/bounds.h"
#include "import/memprof_state.h"

#define TEXT_PREFIX	"data.raw."
#define REAL_FRAMES	3	/* MemProf's library overwrites any others */
#define TYPE_FREE	0
#define TYPE_MUNMAP	2

struct allocation {
	struct mp_allocation record;
	u64 frames[REAL_FRAMES];
	u32 nr_frames;
};

static void add_frame(struct allocation *allocation, u64 ip)
{
	if (allocation->nr_frames < REAL_FRAMES)
		allocation->frames[allocation->nr_frames++] = ip;
}

static void add_allocation(struct mp_state *mp, const struct allocation *allocation)
{
	const struct mp_allocation *record = &allocation->record;
	struct trace_event event = TRACE_EVENT_INIT(TRACE_ALLOC);
	struct trace_chain *chain = &event.heap.chain;

	/* Calls that failed are logged too. */
	if (record->type == TYPE_FREE || record->type == TYPE_MUNMAP || !record->addr ||
	    record->addr == U64_MAX)
		return;
	event.time = mp_time(mp, record->time);
	event.pid = record->pid;
	event.tid = record->tid;
	event.cpu = record->cpu;
	event.heap.addr = record->addr;
	event.heap.size = (u32)record->size;
	chain->ips = allocation->frames;
	while (chain->depth < allocation->nr_frames && chain->ips[chain->depth])
		mp_saw_code(mp, chain->ips[chain->depth++] - 1);
	mp->allocations++;
	mp->oversized += record->size < 0;
	intake_event(&mp->intake, &event);
}

static int read_binary(struct mp_state *mp, struct mp_file *file)
{
	while (input_left(&file->input)) {
		struct allocation allocation = {};
		struct mp_allocation *record = &allocation.record;
		bool whole = mp_take(file, record, sizeof(*record));
		u64 ip = 0;

		if (whole && (u32)record->nr_callers > TRACE_MAX_CHAIN)
			return mp_damaged(mp, file,
					  "an allocation claims %d callers, and the limit is %d",
					  record->nr_callers, TRACE_MAX_CHAIN);
		add_frame(&allocation, record->ip);
		for (s32 i = 0; whole && i < record->nr_callers; i++) {
			whole = mp_take(file, &ip, sizeof(ip));
			add_frame(&allocation, ip);
		}
		if (!whole)
			return mp_damaged(mp, file, "it ends inside an allocation");
		add_allocation(mp, &allocation);
	}
	return 0;
}

/* Each format ends in " %n", so a line matches only if nothing else is on it. */
static bool parse_line(struct mp_state *mp, const char *line, struct allocation *allocation)
{
	struct mp_allocation *record = &allocation->record;
	const char *frame = strrchr(line, '[');
	long long size;
	int end = 0;
	u64 ip = 0;

	if (frame) {
		if (sscanf(frame, "[%llx] %n", &ip, &end) < 1)
			sscanf(frame, "[(nil)] %n", &end);
		add_frame(allocation, ip);
		return end && !frame[end];
	}
	if (sscanf(line, "%llu pid %d cpu %d size %lld addr %llx type %d %n", &record->time,
		   &record->pid, &record->cpu, &size, &record->addr, &record->type, &end) == 6) {
		if (line[end])
			return false;
		record->size = size;
		add_allocation(mp, allocation);
	} else if (sscanf(line, "%*s callchain %n", &end) == EOF || !end || line[end]) {
		return !line[strspn(line, " \t\r\n")];
	}
	allocation->nr_frames = 0;
	return true;
}

static int read_lines(struct mp_state *mp, struct mp_file *file, FILE *stream, u32 tid)
{
	struct allocation allocation = { .record.tid = tid };
	char line[IMPORT_MAX_LINE + 1];

	for (u64 number = 1; fgets(line, sizeof(line), stream); number++) {
		bool ended = strchr(line, '\n');

		if (!ended && !feof(stream))
			return mp_damaged(mp, file,
					  "line %llu is not text, or is over the limit of %d bytes",
					  number, IMPORT_MAX_LINE);
		if (parse_line(mp, line, &allocation))
			continue;
		if (ended)
			return mp_damaged(mp, file, "line %llu is not an allocation's", number);
		intake_note(&mp->intake, NULL, "%s is cut short", basename(file->path));
	}
	return ferror(stream) ? error_errno(mp->intake.error, "cannot read %s", file->path) : 0;
}

static int read_text(struct mp_state *mp, u32 tid)
{
	char *name = xasprintf(TEXT_PREFIX "%u", tid);
	struct mp_file file;
	int status = mp_open(mp, name, &file);

	if (!status && file.input.fd >= 0) {
		FILE *stream = alloc_checked(fdopen(file.input.fd, "r"));

		rewind(stream);
		status = read_lines(mp, &file, stream, tid);
		fclose(stream);
		file.input.fd = -1;
	}
	mp_close(&file);
	free(name);
	return status;
}

static int is_text_log(const struct dirent *entry)
{
	return !strncmp(entry->d_name, TEXT_PREFIX, strlen(TEXT_PREFIX));
}

static int read_texts(struct mp_state *mp)
{
	const char *folder = *mp->folder ? mp->folder : ".";
	struct dirent **entries;
	int count = scandir(folder, &entries, is_text_log, versionsort), status = 0;
	u32 last = 0;

	if (count < 0)
		return error_errno(mp->intake.error, "cannot list %s", folder);
	for (int i = 0; i < count; i++) {
		u32 tid = strtoul(entries[i]->d_name + strlen(TEXT_PREFIX), NULL, 10);

		/* A log may be there both plain and compressed. */
		if (!status && tid != last)
			status = read_text(mp, tid);
		last = tid;
		free(entries[i]);
		intake_progress(&mp->intake, i, count);
	}
	free(entries);
	return status;
}

int mp_read_allocations(struct mp_state *mp)
{
	struct mp_file file;
	int status = mp_open(mp, MP_ALLOCATIONS_FILE, &file);

	if (!status)
		status = file.input.end ? read_binary(mp, &file) : read_texts(mp);
	mp_close(&file);
	if (mp->allocations)
		intake_note(&mp->intake, NULL,
			    "MemProf logs no frees, so a block lasts until another takes its place");
	else
		intake_note(&mp->intake,
			    "put data.processed.raw or the data.raw.TID files beside ibs.raw",
			    "there is no allocation log, so objects are mappings and variables");
	if (mp->oversized)
		intake_note(&mp->intake, NULL,
			    "%s of 2 GiB or more may be larger than MemProf's 32 bits say",
			    COUNTED(mp->oversized, "block", "blocks"));
	return status;
}
