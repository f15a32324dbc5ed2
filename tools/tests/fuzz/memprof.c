// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for the importer of MemProf's recordings. An input is the files below, in
 * that order, with "@@@@" between them. They are laid out in ./recording.
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "tests/fuzz/libfuzzer.h"
#include "tests/lib/import.h"
#include "util/io.h"

#define SEPARATOR "@@@@"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const char *const paths[] = {
		"recording/ibs.raw", "recording/perf.raw", "recording/data.processed.raw",
		"recording/data.raw.100",
	};
	const u8 *end = data + size;

	mkdir("recording", 0700);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		const u8 *next = memmem(data, end - data, SEPARATOR, strlen(SEPARATOR));
		int fd = open(paths[i], O_WRONLY | O_CREAT, 0600);

		size = (next ?: end) - data;
		if (fd < 0 || write_all(fd, data, size) || ftruncate(fd, size))
			abort();
		close(fd);
		data = next ? next + strlen(SEPARATOR) : end;
	}
	import_or_refuse("recording");
	return 0;
}
