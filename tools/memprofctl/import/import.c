// SPDX-License-Identifier: GPL-2.0
/* Finds out what kind of recording the source is. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "exchange/memprof_layout.h"
#include "import/lzop.h"
#include "import/memprof.h"
#include "import/perf.h"
#include "import/perf_format.h"
#include "util/io.h"

static const char *wrong_kind(const char *head, size_t size)
{
	if (!size)
		return "is empty";
	if (!memcmp(head, "2ELIFREP", 8))
		return "is perf.data from a big-endian machine, which cannot be imported";
	if (!memcmp(head, "PERFFILE", 8))
		return "is perf.data of version 1, from before Linux 3.4; record with a newer perf";
	return "is neither perf.data nor MemProf's ibs.raw; give one of these, or its folder";
}

/* MemProf's files have no magic: only a small version number. */
static bool may_be_memprof(const char *head, size_t size)
{
	return size >= 4 && ((head[0] >= 1 && head[0] <= MP_SAMPLES_VERSION &&
			      !memcmp(head + 1, "\0\0", 3)) || !memcmp(head, LZOP_MAGIC, 8));
}

static int import_stream(const struct import_request *request, int fd, const char *path,
			 struct trace_writer_stats *stats, struct error *error)
{
	char head[8] = {};
	ssize_t size = read_all(fd, head, sizeof(head));
	struct intake intake;
	struct stat about;
	int copy, status;

	if (size < 0 || fstat(fd, &about))
		return error_errno(error, "cannot read %s", path);
	if (fd != STDIN_FILENO && S_ISREG(about.st_mode) &&
	    (may_be_memprof(head, size) || (!size && !strcmp(basename(path), MP_SAMPLES_FILE))))
		return import_memprof(request, path, stats, error);
	if (memcmp(head, PERF_MAGIC, sizeof(head)))
		return error_set(error, "%s %s", path, wrong_kind(head, size));

	copy = S_ISREG(about.st_mode) ? dup(fd) : spool_to_file(fd, head, size);
	if (copy < 0)
		return error_errno(error, "cannot copy %s to a temporary file in $TMPDIR", path);
	intake_init(&intake, request, error);
	status = import_perf(&intake, copy, lseek(copy, 0, SEEK_END), path, stats);
	close(copy);
	return status;
}

static int import_file(const struct import_request *request, const char *path,
		       struct trace_writer_stats *stats, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), status;

	if (fd < 0)
		return error_errno(error, "cannot open %s", path);
	status = import_stream(request, fd, path, stats, error);
	close(fd);
	return status;
}

static char *find_in_folder(const char *folder)
{
	static const char *const names[] = {
		MP_SAMPLES_FILE, MP_SAMPLES_FILE ".lzo", "data", "perf.data",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *path = xasprintf("%s/%s", folder, names[i]);

		if (!access(path, F_OK) || errno != ENOENT)
			return path;
		free(path);
	}
	return NULL;
}

int import_recording(const struct import_request *request, struct trace_writer_stats *stats,
		     struct error *error)
{
	const char *source = request->source;
	struct stat about;
	char *path;
	int status;

	if (!strcmp(source, "-"))
		return import_stream(request, STDIN_FILENO, "standard input", stats, error);
	if (stat(source, &about)) {
		path = xasprintf("%s.lzo", source);
		if (access(path, F_OK))
			path[strlen(source)] = '\0';
	} else {
		path = S_ISDIR(about.st_mode) ? find_in_folder(source) : xstrdup(source);
	}
	if (!path)
		return error_set(error,
				 "%s holds neither MemProf's ibs.raw nor perf's data; give the recording's own folder",
				 source);
	status = import_file(request, path, stats, error);
	free(path);
	return status;
}
