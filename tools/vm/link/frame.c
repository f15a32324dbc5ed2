// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <unistd.h>

#include "util/io.h"
#include "vm/link/frame.h"

#define HEADER_SIZE	((ssize_t)offsetof(struct frame, data))

bool frame_send(int link, const struct frame *frame)
{
	return write_all(link, frame, HEADER_SIZE + frame->size) >= 0;
}

bool frame_receive(int link, struct frame *frame)
{
	return read_all(link, frame, HEADER_SIZE) == HEADER_SIZE &&
	       frame->size <= FRAME_MAX_DATA &&
	       read_all(link, frame->data, frame->size) == frame->size;
}

bool frame_fill(struct frame *frame, enum channel channel, int fd)
{
	ssize_t size = read(fd, frame->data, sizeof(frame->data));

	frame->channel = channel;
	frame->size = size > 0 ? size : 0;
	return size > 0;
}
