// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/timens.h"

s64 timens_offset(void)
{
	int fd = open("/proc/self/timens_offsets", O_RDONLY | O_CLOEXEC);
	s64 seconds, nanoseconds;
	char text[128] = "";
	ssize_t length;

	if (fd < 0)
		return 0;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	if (length <= 0 || sscanf(text, "monotonic %lld %lld", &seconds, &nanoseconds) != 2)
		return 0;
	return seconds * NSEC_PER_SEC + nanoseconds;
}
