// SPDX-License-Identifier: GPL-2.0
/* Fails each allocation and user copy of a command in turn. Needs CONFIG_FAULT_INJECTION. */
#include <sys/param.h>

#include "lib/suite.h"

#define DEBUGFS	"/sys/kernel/debug/"
#define SWEEPS	8

static int fail_nth;

static void arm(int nth)
{
	char text[16];

	must(write(fail_nth, text, snprintf(text, sizeof(text), "%d", nth)));
}

/* Returns whether the fault was injected. */
static bool disarm(void)
{
	char text[16] = "";
	bool struck;

	/* A fault that is still to come may strike these very copies. */
	struck = pread(fail_nth, text, sizeof(text) - 1, 0) > 0 && !atoi(text);
	while (write(fail_nth, "0", 1) < 0)
		;
	return struck;
}

static void allow_faults(void)
{
	set(DEBUGFS "failslab/ignore-gfp-wait", "N");
	set(DEBUGFS "failslab/verbose", "0");
	set(DEBUGFS "fail_page_alloc/ignore-gfp-wait", "N");
	set(DEBUGFS "fail_page_alloc/min-order", "0");
	set(DEBUGFS "fail_page_alloc/verbose", "0");
	set(DEBUGFS "fail_usercopy/verbose", "0");
	fail_nth = must(open("/proc/thread-self/fail-nth", O_RDWR));
}

/*
 * Calls @attempt with its first, second... allocation failing, until there is
 * none left to fail. @check gets each result. Returns the number of refusals.
 */
static int sweep(long (*attempt)(void), void (*check)(long result))
{
	bool struck = true;
	int refusals = 0;

	for (int nth = 1; struck; nth++) {
		long result = (arm(nth), attempt());

		struck = disarm();
		require(result >= 0 || result == -ENOMEM || result == -EFAULT);
		refusals += result < 0;
		check(result);
	}
	return refusals;
}

/* Caches change how often a call allocates, so one sweep can step over a site. */
static int fail_each(long (*attempt)(void), void (*check)(long result))
{
	int most = 0;

	allow_faults();
	for (int round = 0; round < SWEEPS; round++) {
		int refusals = sweep(attempt, check);

		most = MAX(most, refusals);
	}
	return most;
}

SUITE(faults, NEEDS_IBS);

static struct rings *rings;
static int context;

static long create_context(void)
{
	return creat_context(0);
}

static void check_context(long fd)
{
	if (fd >= 0)
		must(memprof(MEMPROF_UNLINK, fd, NULL));
	require(open_context(0) == -ENOENT);
}

TEST_F(faults, creat_leaves_no_context)
{
	EXPECT_LE(3, fail_each(create_context, check_context));
}

static long open_own_context(void)
{
	return open_context(0);
}

static void close_it(long fd)
{
	close(fd);
}

/* The ring set dismisses only a context that counts no descriptor. */
TEST_F(faults, open_leaves_no_descriptor)
{
	rings = rings_open(0, 0, 0);
	close(start(0, SPARSE(INTO(rings, 0))));
	EXPECT_LE(2, fail_each(open_own_context, close_it));
	finish(rings);
	EXPECT_EQ(-ENOENT, open_context(0));
}

static long read_everything(void)
{
	struct buffer b = { .wrsize = MEMPROF_MAX_WORDS };
	struct memprof_cpu_state state;

	return memprof(MEMPROF_INFO, 0, &b) ?: memprof(MEMPROF_READ_SUM, context, &b) ?:
	       memprof(MEMPROF_READ_CONTROL, context, &b) ?: global_read(rings->fd, 1, &state);
}

static void check_enabled(long err)
{
	require(read_sum(context).state == MEMPROF_STATE_ENABLED && ibs_enabled(0));
}

TEST_F(faults, reading_leaves_sampling_on)
{
	rings = rings_open(0, 0, 0);
	context = start(0, SPARSE());
	/* Four outputs and one input, each allocated and copied. */
	EXPECT_LE(10, fail_each(read_everything, check_enabled));
}

static int program, nameless;

static long map_a_file(void)
{
	return try_map(program, PAGE, PROT_READ, MAP_PRIVATE, 0);
}

static void check_name(long err)
{
	int maps = 0;

	drain(rings);
	for_each_record(rings, MEMPROF_RECORD_MAP, memprof_record_map, map) {
		/* The heap or the stack may have grown meanwhile. */
		if (!map->inode)
			continue;
		require(!map->name[0] == !!(map->flags & MEMPROF_MAP_NAME_LOST));
		nameless += !map->name[0];
		maps++;
	}
	require(maps == !err);
	forget(rings);
}

TEST_F(faults, a_mapping_is_reported_even_without_its_name)
{
	rings = rings_open(0, 16 * KIB, 0);
	program = open_program("target");
	start(0, SPARSE(INTO(rings, 0)));
	fail_each(map_a_file, check_name);
	EXPECT_LT(0, nameless);
}

static long create_rings(void)
{
	struct memprof_rings shape = { .size = { 16 * KIB, 16 * KIB } };

	return rings_create(&shape);
}

static void check_rings(long fd)
{
	char status[4096] = "";

	close(fd);
	fd = must(open("/proc/self/status", O_RDONLY));
	must(read(fd, status, sizeof(status) - 1));
	require(atoi(strstr(status, "VmPin:") + strlen("VmPin:")) == 0);
	close(fd);
}

TEST_F(faults, rings_create_refunds_the_memory)
{
	set("/proc/sys/kernel/perf_event_mlock_kb", "0");
	EXPECT_LE(8, fail_each(create_rings, check_rings));
}

static long join(void)
{
	return control(context, SPARSE(INTO(rings, 0)));
}

static void check_join(long err)
{
	require(read_sum(rings->fd).members == !err);
	require(read_control(context).flags == (err ? 0 : MEMPROF_F_RINGS));
	must(control(context, SPARSE()));
}

TEST_F(faults, control_changes_nothing)
{
	rings = rings_open(16 * KIB, 0, 0);
	context = start(0, SPARSE());
	EXPECT_LE(3, fail_each(join, check_join));
}

static long map_both(void)
{
	return try_map(context, PAGE, PROT_READ, MAP_SHARED, 0) ?:
	       try_map(rings->fd, 16 * KIB, PROT_READ, MAP_SHARED, rings->shape.data_offset);
}

static void renew_context(long err)
{
	require(read_sum(context).state == MEMPROF_STATE_ENABLED);
	must(memprof(MEMPROF_UNLINK, context, NULL));
	context = start(0, SPARSE(INTO(rings, 0)));
}

TEST_F(faults, mmap_leaves_sampling_on)
{
	rings = rings_open(16 * KIB, 16 * KIB, 0);
	context = start(0, SPARSE(INTO(rings, 0)));
	EXPECT_LE(3, fail_each(map_both, renew_context));
}

static int cgroup;

static long set_up_cpu(void)
{
	return global_control(rings->fd, 1, SPARSE(.flags = MEMPROF_F_CGROUP, .cgroup_fd = cgroup));
}

static void check_cpu(long count)
{
	require(memprof(MEMPROF_GLOBAL_START, rings->fd, NULL) == (count < 0 ? -EINVAL : 1));
	rings_close(rings);
	rings = rings_open(0, 0, 0);
}

TEST_F(faults, global_control_sets_nothing_up)
{
	cgroup = make_cgroups();
	rings = rings_open(0, 0, 0);
	EXPECT_LE(3, fail_each(set_up_cpu, check_cpu));
	remove_cgroups();
}

static int births;

static int be_born(void *unused)
{
	return 0;
}

/* Sharing all that it can leaves few allocations besides the driver's. */
static long give_birth(void)
{
	static char stack[PAGE] __attribute__((aligned(16)));
	int pid = clone(be_born, stack + PAGE, CLONE_VM | CLONE_FILES | CLONE_FS | SIGCHLD, NULL);

	return pid < 0 ? -ENOMEM : pid;
}

static void reap(long pid)
{
	births += pid > 0 && must(waitpid(pid, NULL, 0));
}

TEST_F(faults, a_child_that_cannot_inherit_is_counted)
{
	struct memprof_sum sum;

	rings = rings_open(0, 256 * KIB, 0);
	start(0, SPARSE(INTO(rings, MEMPROF_F_INHERIT | MEMPROF_F_TOTALS)));
	fail_each(give_birth, reap);
	sum = finish(rings);
	EXPECT_LE(2, sum.missed_threads);
	EXPECT_EQ(births + 1, sum.missed_threads + rings->count[MEMPROF_RECORD_TOTALS]);
}

TEST_HARNESS_MAIN
