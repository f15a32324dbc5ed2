// SPDX-License-Identifier: GPL-2.0
/* A libFuzzer target for the importer of perf.data. Seed it with any such files. */
#include "import/perf_format.h"
#include "tests/fuzz/libfuzzer.h"
#include "tests/lib/import.h"
#include "util/io.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char path[64];
	int fd;

	if (size < 8 || memcmp(data, PERF_MAGIC, 8))
		return 0;
	fd = memfd_create("input", 0);
	write_all(fd, data, size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	import_or_refuse(path);
	close(fd);
	return 0;
}
