// SPDX-License-Identifier: GPL-2.0
/* Finds the system call, and carries structures across it. */

#include <fcntl.h>
#include <memprof/memprof.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernel/call.h"

static int read_syscall_number(void)
{
	int fd = open(MEMPROF_SYSFS "/syscall", O_RDONLY | O_CLOEXEC);
	char text[16] = "";
	int number;

	if (fd < 0) {
		if (errno == ENOENT)
			errno = ENOSYS;
		return -1;
	}
	number = read(fd, text, sizeof(text) - 1) > 0 ? atoi(text) : 0;
	close(fd);
	if (number > 0)
		return number;
	errno = ENOSYS;
	return -1;
}

int memprof_syscall_number(void)
{
	static int known;
	int number = __atomic_load_n(&known, __ATOMIC_RELAXED);

	if (number <= 0) {
		number = read_syscall_number();
		__atomic_store_n(&known, number, __ATOMIC_RELAXED);
	}
	return number;
}

long memprof_call(unsigned int cmd, int whom, unsigned long arg)
{
	int number = memprof_syscall_number();

	return number < 0 ? -1 : syscall(number, cmd, whom, arg);
}

int call_marshalled(unsigned int cmd, int whom, const struct memprof_layout *layout,
		    const void *in, void *out)
{
	union {
		struct memprof_buffer buffer;
		__u32 room[2 + MEMPROF_MAX_WORDS];
	} call;
	int result, err;

	err = in ? memprof_marshal(layout, in, call.buffer.words, MEMPROF_MAX_WORDS) : 0;
	if (err < 0)
		goto fail;
	call.buffer.rdsize = err;
	call.buffer.wrsize = MEMPROF_MAX_WORDS;
	result = memprof_call(cmd, whom, (unsigned long)&call);
	if (result < 0 || !out)
		return result;
	err = memprof_unmarshal(layout, out, call.buffer.words, call.buffer.rdsize, true);
	if (!err)
		return result;
fail:
	errno = -err;
	return -1;
}

static void copy_padded(void *to, size_t to_size, const void *from, size_t from_size)
{
	memset(to, 0, to_size);
	memcpy(to, from, to_size < from_size ? to_size : from_size);
}

int copy_from_program(void *ours, size_t our_size, const void *theirs, size_t their_size)
{
	for (size_t i = our_size; i < their_size; i++) {
		if (((const char *)theirs)[i]) {
			errno = E2BIG;
			return -1;
		}
	}
	copy_padded(ours, our_size, theirs, their_size);
	return 0;
}

void copy_to_program(void *theirs, size_t their_size, const void *ours, size_t our_size)
{
	copy_padded(theirs, their_size, ours, our_size);
}
