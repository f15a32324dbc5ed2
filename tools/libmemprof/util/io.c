// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/io.h"

int write_all(int fd, const void *bytes, size_t size)
{
	while (size) {
		ssize_t done = write(fd, bytes, size);

		if (done < 0 && errno == EINTR)
			continue;
		if (done < 0)
			return -1;
		bytes = (const char *)bytes + done;
		size -= done;
	}
	return 0;
}

static ssize_t fill(int fd, char *bytes, size_t size, const u64 *offset)
{
	size_t total = 0;

	while (total < size) {
		ssize_t done = offset ? pread(fd, bytes + total, size - total, *offset + total) :
					read(fd, bytes + total, size - total);

		if (done < 0 && errno == EINTR)
			continue;
		if (done < 0)
			return -1;
		if (!done)
			break;
		total += done;
	}
	return total;
}

ssize_t read_all(int fd, void *bytes, size_t size)
{
	return fill(fd, bytes, size, NULL);
}

ssize_t pread_all(int fd, void *bytes, size_t size, u64 offset)
{
	return fill(fd, bytes, size, &offset);
}

int create_nameless_file(void)
{
	char *path = xasprintf("%s/memprof-XXXXXX", secure_getenv("TMPDIR") ?: "/tmp");
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	free(path);
	return fd;
}

int spool_to_file(int fd, const void *head, size_t head_size)
{
	int copy = create_nameless_file();
	ssize_t size = head_size;
	char buffer[65536];

	if (copy < 0)
		return -1;
	while (size >= 0 && !write_all(copy, head, size)) {
		head = buffer;
		size = read_all(fd, buffer, sizeof(buffer));
		if (!size)
			return copy;
	}
	close(copy);
	return -1;
}
