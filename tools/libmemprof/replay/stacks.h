/* SPDX-License-Identifier: GPL-2.0 */
/* Tells threads' stacks from the other memory that stack pointers are seen in. */
#ifndef REPLAY_STACKS_H
#define REPLAY_STACKS_H

#include "replay/tasks.h"

/* @thread had the stack pointer @sp at @time. */
void stacks_note(const struct tasks *tasks, struct task_thread *thread, u64 sp, u64 time);

#endif
