/* SPDX-License-Identifier: GPL-2.0 */
/* Carries a command's three streams and its exit status over one virtio port. */
#ifndef LINK_FRAME_H
#define LINK_FRAME_H

#include "util/types.h"

#define FRAME_MAX_DATA	16384

/* A stream's channel is its descriptor. */
enum channel {
	CHANNEL_STDIN,
	CHANNEL_STDOUT,
	CHANNEL_STDERR,
	CHANNEL_STATUS,	/* one byte, and the last frame */
};

struct frame {
	u16 channel;
	u16 size;	/* 0 ends the input */
	u8 data[FRAME_MAX_DATA];
};

bool frame_send(int link, const struct frame *frame);
bool frame_receive(int link, struct frame *frame);
/* One read of @fd. Returns false, and leaves an empty frame, if that gives nothing. */
bool frame_fill(struct frame *frame, enum channel channel, int fd);

#endif
