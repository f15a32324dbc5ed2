// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import/bounds.h"
#include "import/lzop.h"
#include "import/memprof.h"
#include "import/memprof_state.h"
#include "util/clock.h"
#include "util/io.h"

static const char *keep(struct mp_state *mp, char *text)
{
	const char *kept = strtab_keep(&mp->intake.strings, text);

	free(text);
	return kept;
}

static int unpack(struct mp_state *mp, struct mp_file *file)
{
	char head[sizeof(LZOP_MAGIC) - 1] = {};
	int fd;

	if (pread_all(file->input.fd, head, sizeof(head), 0) < 0)
		return error_errno(mp->intake.error, "cannot read %s", file->path);
	if (memcmp(head, LZOP_MAGIC, sizeof(head)))
		return 0;
	fd = lzop_unpack(&file->input, file->path, mp->intake.error);
	mp_close(file);
	if (fd < 0)
		return -1;
	file->input = (struct input){ .fd = fd, .end = lseek(fd, 0, SEEK_END) };
	return 0;
}

int mp_open(struct mp_state *mp, const char *name, struct mp_file *file)
{
	const char *path = keep(mp, xasprintf("%s%s", mp->folder, name));
	int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK, fd = open(path, flags);
	struct stat about;

	if (fd < 0 && errno == ENOENT) {
		path = keep(mp, xasprintf("%s.lzo", path));
		fd = open(path, flags);
	}
	*file = (struct mp_file){ path, { .fd = fd } };
	if (fd < 0 && errno == ENOENT)
		return 0;
	if (fd < 0 || fstat(fd, &about))
		return error_errno(mp->intake.error, "cannot open %s", path);
	if (!S_ISREG(about.st_mode))
		return error_set(mp->intake.error, "%s is not a regular file; move it away", path);
	file->input.end = about.st_size;
	return unpack(mp, file);
}

void mp_close(struct mp_file *file)
{
	if (file->input.fd >= 0)
		close(file->input.fd);
	file->input.fd = -1;
	input_free(&file->input);
}

int mp_damaged(struct mp_state *mp, const struct mp_file *file, const char *format, ...)
{
	char cause[256];
	va_list args;

	errno = file->input.failure;
	if (errno)
		return error_errno(mp->intake.error, "cannot read %s", file->path);
	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	return error_set(mp->intake.error, "%s is damaged: %s; copy or record it again", file->path,
			 cause);
}

u64 mp_time(const struct mp_state *mp, u64 ticks)
{
	u64 khz = mp->intake.request->tsc_khz;

	return khz ? (__uint128_t)ticks * NSEC_PER_MSEC / khz : ticks;
}

void mp_saw_code(struct mp_state *mp, u64 ip)
{
	if (mp->code_pages.count < IMPORT_MAX_CODE_PAGES)
		hashmap_set(&mp->code_pages, ip >> MP_PAGE_SHIFT, 0, 1);
}

static int find_symbols(struct mp_state *mp, struct mp_file *kallsyms)
{
	const char *binaries = keep(mp, xasprintf("%sbin", mp->folder));
	struct intake *intake = &mp->intake;

	if (!access(binaries, X_OK))
		intake->symbols.folder = binaries;
	if (intake->request->kallsyms)
		return 0;
	if (mp_open(mp, "kallsyms.raw", kallsyms))
		return -1;
	if (kallsyms->input.fd >= 0)
		intake->symbols.kallsyms =
			keep(mp, xasprintf("/proc/self/fd/%d", kallsyms->input.fd));
	else
		intake_note(intake, "put that boot's /proc/kallsyms beside ibs.raw as kallsyms.raw",
			    "the kernel's functions have no names");
	return 0;
}

static int read_recording(struct mp_state *mp, const char *name, struct mp_file *samples,
			  struct mp_file *kallsyms)
{
	if (!strncmp(name, MP_EVENTS_FILE, strlen(MP_EVENTS_FILE)))
		return error_set(mp->intake.error,
				 "%s%s holds only MemProf's events; give its folder, or ibs.raw",
				 mp->folder, name);
	if (mp_open(mp, name, samples) || mp_read_machine(mp, samples) ||
	    mp_survey_samples(mp, samples) || find_symbols(mp, kallsyms) ||
	    mp_read_allocations(mp) || mp_read_events(mp) || mp_read_samples(mp, samples))
		return -1;
	if (!mp->intake.request->tsc_khz)
		intake_note(&mp->intake, "import with --tsc-khz",
			    "MemProf does not record its clock's rate, so a tick counts as a nanosecond");
	intake_note(&mp->intake, NULL,
		    "MemProf counts no losses, and by default keeps no hits in the L1 and L2 caches");
	return 0;
}

int import_memprof(const struct import_request *request, const char *samples_path,
		   struct trace_writer_stats *stats, struct error *error)
{
	struct mp_file samples = { .input.fd = -1 }, kallsyms = samples;
	const char *name = basename(samples_path);
	struct mp_state mp = {};
	int status;

	intake_init(&mp.intake, request, error);
	mp.folder = keep(&mp, xasprintf("%.*s", (int)(name - samples_path), samples_path));
	status = intake_close(&mp.intake, read_recording(&mp, name, &samples, &kallsyms), stats);
	mp_close(&samples);
	mp_close(&kallsyms);
	topology_free(&mp.topology);
	hashmap_free(&mp.code_pages);
	return status;
}
