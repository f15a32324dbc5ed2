// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "session/diagnose.h"

static int no_driver(struct error *error)
{
	struct utsname system;

	if (errno != ENOSYS)
		return error_errno(error, "cannot read " MEMPROF_SYSFS "/syscall");
	if (access("/sys/kernel", F_OK))
		return error_set(error, "sysfs is not mounted, so memprof cannot be found; "
				 "mount it with 'mount -t sysfs none /sys'");
	uname(&system);
	return error_set(error, "this kernel (%s) was not built with memprof: there is no %s\n"
			 "Boot one that has the memprof patches and CONFIG_MEMPROF=y, or try it in the emulator with tools/vm/run. Reports work on any kernel.",
			 system.release, MEMPROF_SYSFS);
}

/* A filter may kill whoever makes the call, so a child goes first. */
static bool filter_kills(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		memprof_abi();
		_exit(0);
	}
	return child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status) &&
	       WTERMSIG(status) == SIGSYS;
}

int diagnose_driver(struct memprof_info *info, struct error *error)
{
	int number = memprof_syscall_number();

	if (number < 0)
		return no_driver(error);
	/* ABI needs no rights, so nothing but a filter refuses it. */
	if (prctl(PR_GET_SECCOMP) && (filter_kills() || memprof_abi() < 0))
		return error_set(error, "a seccomp filter blocks sys_memprof\n"
				 "Allow system call %d in the profile of this container or service, or record from outside it with -p or -G.",
				 number);
	if (memprof_get_info(info))
		return error_errno(error, "the kernel has memprof, but system call %d fails",
				   number);
	if (info->abi_version != MEMPROF_ABI_VERSION)
		return error_set(error, "the kernel has memprof ABI %u and this program knows ABI %u; install the tools that came with the kernel",
				 info->abi_version, MEMPROF_ABI_VERSION);
	return 0;
}

const char *diagnose_no_ibs(const struct host_cpu *cpu)
{
	if (cpu->ibs)
		return "the processor has IBS, but the kernel could not set up its interrupt; "
		       "look for IBS in dmesg, and update the firmware";
	if (!cpu->amd)
		return "only AMD processors have IBS; "
		       "for hardware samples here, use 'perf mem record' and 'memprofctl import'";
	if (cpu->virtual)
		return "this is a virtual machine, and its hypervisor hides IBS; "
		       "for hardware samples, record on the host or on a bare-metal instance";
	return "this AMD processor has IBS switched off in the firmware; "
	       "enable IBS in the BIOS setup (often under AMD CBS, CPU Common Options)";
}

static const char *who_is_busy(unsigned int busy)
{
	if (busy & MEMPROF_BUSY_GLOBAL)
		return "another program is sampling whole CPUs; end it, or wait for it";
	if (busy & MEMPROF_BUSY_PERF)
		return "perf is using IBS; end it, or use --engine timer";
	if (busy & MEMPROF_BUSY_THREADS)
		return "another program is sampling threads, which rules out sampling whole CPUs; "
		       "end it, or use -p";
	return "another profiler was running; try again";
}

static const char *why_forbidden(enum attempt attempt)
{
	long paranoid = host_number(HOST_PARANOID, 2);

	if (attempt == ATTEMPT_GLOBAL && paranoid > 0)
		return "sampling whole CPUs needs root, CAP_PERFMON or 'sysctl kernel.perf_event_paranoid=0'; "
		       "SELinux also asks for the perf_event cpu permission; "
		       "your own programs need none of them with -p or a command";
	if (attempt == ATTEMPT_THREAD)
		return "it is another user's, or may not be traced; "
		       "run as its owner, as root or with CAP_PERFMON";
	if (paranoid > 2)
		return "kernel.perf_event_paranoid forbids profiling to ordinary users; "
		       "run as root, or have it lowered with 'sysctl kernel.perf_event_paranoid=2'";
	return "a security module forbids profiling; "
	       "give this program the perf_event permissions in its policy";
}

static const char *next_step(enum attempt attempt, int code)
{
	struct memprof_info info = {};

	switch (code) {
	case EACCES:
		return why_forbidden(attempt);
	case EPERM:
		if (attempt != ATTEMPT_RINGS)
			return why_forbidden(attempt);
		return "they do not fit the locked-memory allowance; "
		       "raise 'ulimit -l' or kernel.perf_event_mlock_kb; "
		       "or end other profilers, or lower --ring-size";
	case EBUSY:
		memprof_get_info(&info);
		return who_is_busy(info.busy);
	case EEXIST:
		return "another program is sampling it, or it measures itself; end that first";
	case ESRCH:
		return "it has ended, or is in another pid namespace; check the number with ps";
	case ENOMEM:
		return "the kernel is out of memory; free some, or lower --ring-size";
	case EMFILE:
	case ENFILE:
		return "no descriptor is free; raise 'ulimit -n'";
	case ERANGE:
		return "the period is outside the limits that 'memprofctl info' shows";
	case ENODEV:
	case EOPNOTSUPP:
		return "the kernel or the processor lacks this; "
		       "'memprofctl info' shows what they have";
	case EINVAL:
		if (attempt == ATTEMPT_THREAD)
			return "if it is a kernel thread, use -a; "
			       "otherwise the kernel does not know these settings";
		return "the kernel does not accept these settings; "
		       "check them against 'memprofctl info'";
	default:
		return "please report this, with the output of 'memprofctl info'";
	}
}

int diagnose_refusal(enum attempt attempt, int id, struct error *error)
{
	int code = errno;
	char what[64];

	if (attempt == ATTEMPT_THREAD)
		snprintf(what, sizeof(what), "sample thread %d", id);
	else
		snprintf(what, sizeof(what), "%s",
			 attempt == ATTEMPT_RINGS ? "create the rings" : "sample whole CPUs");
	error_set(error, "cannot %s: %s (%s): %s", what, strerror(code),
		  strerrorname_np(code) ?: "?", next_step(attempt, code));
	error->code = code;
	return -1;
}
