// SPDX-License-Identifier: GPL-2.0
/*
 * measure FILE COMMAND...
 *
 * Appends a line to FILE: the command's seconds, its CPU seconds and its peak memory in MiB. The
 * shell and time(1) round to milliseconds or worse, which is a million instructions in the guest.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/clock.h"

static double seconds(struct timeval time)
{
	return time.tv_sec + time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
	u64 start = clock_ns(CLOCK_MONOTONIC), elapsed;
	struct rusage usage;
	int status, fd;
	pid_t pid;

	if (argc < 3)
		errx(2, "usage: measure FILE COMMAND...");
	pid = fork();
	if (!pid) {
		execvp(argv[2], argv + 2);
		err(127, "%s", argv[2]);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0)
		err(1, "cannot run %s", argv[2]);
	elapsed = clock_ns(CLOCK_MONOTONIC) - start;
	if (status)
		errx(1, "%s failed", argv[2]);

	fd = open(argv[1], O_WRONLY | O_CREAT | O_APPEND, 0666);
	if (fd < 0 ||
	    dprintf(fd, "%f %f %f\n", elapsed / 1e9,
		    seconds(usage.ru_utime) + seconds(usage.ru_stime),
		    usage.ru_maxrss / 1024.0) < 0)
		err(1, "%s", argv[1]);
	return 0;
}
