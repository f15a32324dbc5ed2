/* SPDX-License-Identifier: GPL-2.0 */
/* Who may do what. Every check of the caller's credentials is made here. */
#ifndef MEMPROF_RIGHTS_H
#define MEMPROF_RIGHTS_H

#include <linux/sched.h>
#include <linux/uidgid.h>

/**
 * struct memprof_rights - what a descriptor's creator was allowed, fixed from then on
 * @user: the creator
 * @privileged: kernel samples and physical addresses
 * @global: everybody's samples
 */
struct memprof_rights {
	kuid_t user;
	bool privileged;
	bool global;
};

int memprof_get_rights(struct memprof_rights *rights);
bool memprof_caller_privileged(void);
bool memprof_caller_has(const struct memprof_rights *rights);
bool memprof_may_profile(struct task_struct *task);
bool memprof_may_signal(struct task_struct *task);

#endif
