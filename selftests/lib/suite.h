/* SPDX-License-Identifier: GPL-2.0 */
/* What every test program starts with: the harness, and the fixture that all cases share. */
#ifndef SELFTESTS_SUITE_H
#define SELFTESTS_SUITE_H

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <linux/capability.h>
#include <linux/const.h>
#include <linux/mempolicy.h>

#include "kselftest_harness.h"

#include "call.h"
#include "puppet.h"
#include "rings.h"
#include "system.h"
#include "work.h"

/* Work is sized in instructions, and an emulator on a busy host may take long over it. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	1200

#define NEEDS_IBS	_BITUL(MEMPROF_ENGINE_IBS)
#define NEEDS_TIMER	_BITUL(MEMPROF_ENGINE_TIMER)

#define EXPECT_BALANCED(sum)	EXPECT_EQ((sum).taken, (sum).kept + (sum).filtered + (sum).lost)
#define EXPECT_ROW(row, expected, seen) do {				\
	long result = (seen);						\
									\
	if (result != (expected))					\
		TH_LOG("row %d: %s", (row), #seen);			\
	EXPECT_EQ(expected, result);					\
} while (0)
#define EXPECT_NEAR(expected, seen, percent) do {			\
	EXPECT_GE(100ULL * (seen), (100ULL - (percent)) * (expected));	\
	EXPECT_LE(100ULL * (seen), (100ULL + (percent)) * (expected));	\
} while (0)

static inline const char *missing(unsigned int engines)
{
	if (geteuid())
		return "root";
	if (access(SETTING("syscall"), R_OK))
		return "CONFIG_MEMPROF";
	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		return "two CPUs";
	return engines & ~read_info().engines ? "another sampling engine" : NULL;
}

/* A case starts as root on CPU 0, with the lowest floor, no throttle, and nobody sampling. */
static inline void prepare(struct __test_metadata *_metadata, struct changes *changes,
			   unsigned int engines)
{
	const char *need = missing(engines);

	if (need)
		SKIP(return, "needs %s", need);
	track_changes(changes);
	set(SETTING("min_period"), "1024");
	set(SETTING("max_cpu_percent"), "0");
	set(PARANOID, "2");
	pin(0);
	/* An explicit policy keeps NUMA balancing away. */
	must(syscall(SYS_set_mempolicy, MPOL_LOCAL, NULL, 0));
	/* The last case's children may still be exiting. */
	until(!read_info().busy)
		nap();
}

/* Declares a fixture. The last line only takes up the semicolon. */
#define SUITE(name, engines)						\
FIXTURE(name) { struct changes changes; };				\
FIXTURE_SETUP(name) { prepare(_metadata, &self->changes, engines); }	\
FIXTURE_TEARDOWN_PARENT(name) { undo_changes(&self->changes); }		\
struct changes

/* Returns 0, or the negative errno of a mapping that is refused. */
static inline int try_map(int fd, size_t size, int protection, int flags, off_t offset)
{
	void *area = mmap(NULL, size, protection, flags, fd, offset);

	return area == MAP_FAILED ? -errno : munmap(area, size);
}

static inline long is_mapped(long area)
{
	return !msync((void *)area, PAGE, MS_ASYNC);
}

#endif
