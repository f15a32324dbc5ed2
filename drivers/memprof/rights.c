// SPDX-License-Identifier: GPL-2.0
/* The rules of perf_event_paranoid, ptrace and lockdown, applied to memprof. */

#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/ptrace.h>
#include <linux/security.h>

#include "rights.h"

/* Early 6.12 trees pass an event's attributes to these checks; the Makefile finds out. */
#ifdef PERF_CHECKS_TAKE_ATTR
#define PERF_CHECK(check, ...)	check(&(struct perf_event_attr){}, ##__VA_ARGS__)
#else
#define PERF_CHECK(check, ...)	check(__VA_ARGS__)
#endif

bool memprof_caller_privileged(void)
{
	return !PERF_CHECK(perf_allow_kernel) && !security_locked_down(LOCKDOWN_PERF);
}

static bool caller_global(void)
{
	return !PERF_CHECK(perf_allow_cpu);
}

/* Fails if the caller may not have a descriptor at all. */
int memprof_get_rights(struct memprof_rights *rights)
{
	int err = PERF_CHECK(security_perf_event_open, PERF_SECURITY_OPEN);

	if (err)
		return err;
	/* Debian's level 3, at which CAP_PERFMON is not enough. */
	if (READ_ONCE(sysctl_perf_event_paranoid) > 2 && !capable(CAP_SYS_ADMIN))
		return -EACCES;

	rights->user = current_euid();
	rights->privileged = memprof_caller_privileged();
	rights->global = caller_global();
	return 0;
}

/* Whether the caller may meddle with something that was made with these rights. */
bool memprof_caller_has(const struct memprof_rights *rights)
{
	if (!uid_eq(rights->user, current_euid()) && !perfmon_capable())
		return false;
	return !rights->privileged || memprof_caller_privileged();
}

/* The answer holds only as long as the task's exec_update_lock is held. */
bool memprof_may_profile(struct task_struct *task)
{
	return ptrace_may_access(task, PTRACE_MODE_READ_REALCREDS) || perfmon_capable();
}

bool memprof_may_signal(struct task_struct *task)
{
	return ptrace_may_access(task, PTRACE_MODE_ATTACH_REALCREDS) ||
	       (perfmon_capable() && capable(CAP_KILL));
}
