// SPDX-License-Identifier: GPL-2.0
/*
 * import-cuts SOURCE FILE: imports SOURCE with FILE, which is all or part of it, cut at every
 * offset. Prints the samples of the whole, and fails if a shorter file gives more than a longer.
 */
#include <sys/stat.h>

#include "tests/lib/import.h"

int main(int argc, char **argv)
{
	struct stat about;
	s64 most;

	if (argc != 3 || stat(argv[2], &about))
		return 2;
	most = import_or_refuse(argv[1]);
	printf("%lld\n", most);
	for (off_t size = about.st_size; size--;) {
		s64 samples;

		if (truncate(argv[2], size))
			return 2;
		samples = import_or_refuse(argv[1]);
		if (samples > most) {
			printf("%ld bytes give %lld samples\n", size, samples);
			return 1;
		}
		most = samples < 0 ? most : samples;
	}
	return 0;
}
