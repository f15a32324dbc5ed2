/* SPDX-License-Identifier: GPL-2.0 */
/* The resolver for code that a process made itself, which it may name in /tmp/perf-PID.map. */
#ifndef SYMBOLS_JIT_H
#define SYMBOLS_JIT_H

#include <sys/types.h>

#include "symbols/resolver.h"

#define JIT_MAX_FOLDERS 8

/*
 * Containers' /tmp folders, held open since a map is often written as its process exits. Those
 * of further containers are reached through /proc, while the process lives. All zeros is none.
 */
struct jit_folders {
	struct {
		int fd;
		dev_t device;
		ino_t inode;
	} held[JIT_MAX_FOLDERS];
	unsigned int count;
};

/*
 * @folders is NULL if the process is not one of this machine's, now. A map that was last written
 * before @born, in nanoseconds since 1970, is that of an earlier process with the same pid.
 */
struct resolver *jit_resolver(u32 module, u32 pid, u64 born, struct jit_folders *folders);
/* After the resolvers. */
void jit_folders_close(struct jit_folders *folders);

#endif
