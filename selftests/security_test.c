// SPDX-License-Identifier: GPL-2.0
/* Every rule of the security model, each beside the nearest thing that it allows. */
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <linux/perf_event.h>

#include "lib/suite.h"

#define KERNEL(...)	SPARSE(.flags = MEMPROF_F_KERNEL, __VA_ARGS__)
#define PHYS(...)	SPARSE(.flags = MEMPROF_F_PHYS, __VA_ARGS__)
#define SIGNAL(...)	SPARSE(.signal = SIGURG, .signal_after = 1000000, __VA_ARGS__)

/* Returns 0, or why the caller gets no ring set of this size a CPU. */
static int try_rings(__u32 size)
{
	struct memprof_rings shape = { .size = { size } };
	int fd = rings_create(&shape);

	return fd < 0 ? fd : close(fd);
}

/* Returns 0, or why the caller cannot give the thread a context with this control. */
static int try_context(int tid, const struct memprof_control *c)
{
	int context = creat_context(tid), err;

	if (context < 0)
		return context;
	err = control(context, c);
	must(memprof(MEMPROF_UNLINK, context, NULL));
	close(context);
	return err;
}

static int try_global(void)
{
	struct rings *r = rings_open(0, 0, 0);
	int err = global_control(r->fd, 0, SPARSE());

	if (err >= 0)
		err = memprof(MEMPROF_GLOBAL_START, r->fd, NULL);
	rings_close(r);
	return err < 0 ? err : 0;
}

SUITE(levels, NEEDS_IBS);

TEST_F(levels, three_leaves_descriptors_to_the_administrator)
{
	must(creat_context(0));
	set(PARANOID, "3");
	for (int perfmon = 0; perfmon < 2; perfmon++) {
		act_as(ALICE, perfmon ? CAP(PERFMON) : 0);
		EXPECT_EQ(-EACCES, creat_context(0));
		EXPECT_EQ(-EACCES, open_context(0));
		EXPECT_EQ(-EACCES, try_rings(0));
		EXPECT_EQ(MEMPROF_ABI_VERSION, read_info().abi_version);
	}
	act_as(ALICE, CAP(SYS_ADMIN));
	EXPECT_LE(0, open_context(0));
	EXPECT_EQ(0, try_rings(0));
}

TEST_F(levels, each_opens_what_the_table_says)
{
	static const char * const levels[] = { "0", "1", "2" };

	for (int level = 0; level <= 2; level++) {
		act_as_root();
		set(PARANOID, levels[level]);
		for (int perfmon = 0; perfmon < 2; perfmon++) {
			int kernel = perfmon || level <= 1 ? 0 : -EACCES;

			act_as(ALICE, perfmon ? CAP(PERFMON) : 0);
			EXPECT_EQ(0, try_context(0, SPARSE()));
			EXPECT_EQ(kernel, try_context(0, KERNEL()));
			EXPECT_EQ(kernel, try_context(0, PHYS()));
			EXPECT_EQ(kernel ? 0 : MEMPROF_RINGS_PRIVILEGED,
				  rings_open(0, 0, 0)->shape.flags);
			EXPECT_EQ(perfmon || level <= 0 ? 0 : -EACCES, try_global());
		}
	}
}

TEST_F(levels, a_user_namespace_grants_nothing)
{
	struct puppet stranger = user_puppet(BOB);

	become(ALICE);
	must(unshare(CLONE_NEWUSER));
	EXPECT_EQ(0, try_context(0, SPARSE()));
	EXPECT_EQ(-EACCES, try_context(0, KERNEL()));
	EXPECT_EQ(-EACCES, try_context(stranger.tid, SPARSE()));
	EXPECT_EQ(-EACCES, try_global());
	must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){}));
	EXPECT_EQ(-EPERM, try_rings(256 * MIB));
}

TEST_F(levels, only_root_writes_the_settings)
{
	static const char * const paths[] = {
		SETTING("min_period"), SETTING("min_timer_period"), SETTING("max_cpu_percent"),
		SETTING("cpus_forbidden"),
	};

	act_as(ALICE, CAP(PERFMON));
	for (int i = 0; i < ARRAY_SIZE(paths); i++)
		EXPECT_EQ(-EACCES, write_text(paths[i], read_text(paths[i])));
}

SUITE(others, NEEDS_IBS);

static long set_dumpable(long dumpable)
{
	return must(prctl(PR_SET_DUMPABLE, dumpable));
}

TEST_F(others, creat_and_open_need_ptrace_or_cap_perfmon)
{
	struct puppet own = user_puppet(ALICE), hidden = user_puppet(ALICE);
	struct puppet stranger = user_puppet(BOB);

	ask(&hidden, set_dumpable, 0);
	act_as(ALICE, 0);
	EXPECT_EQ(0, try_context(own.tid, SPARSE()));
	EXPECT_EQ(-EACCES, creat_context(stranger.tid));
	EXPECT_EQ(-EACCES, creat_context(hidden.tid));
	/* Not ENOENT or EEXIST, which would tell who is being profiled. */
	EXPECT_EQ(-EACCES, open_context(stranger.tid));

	act_as(ALICE, CAP(PERFMON));
	EXPECT_LE(0, creat_context(stranger.tid));
	EXPECT_LE(0, open_context(stranger.tid));
	act_as(ALICE, 0);
	EXPECT_EQ(-EACCES, open_context(stranger.tid));
	EXPECT_EQ(-EACCES, creat_context(stranger.tid));
}

TEST_F(others, a_signal_needs_the_callers_own_right)
{
	struct puppet own = user_puppet(ALICE), stranger = user_puppet(BOB);
	int roots = must(creat_context(stranger.tid));

	act_as(ALICE, 0);
	EXPECT_EQ(0, try_context(own.tid, SIGNAL()));
	EXPECT_EQ(0, control(roots, SPARSE()));
	EXPECT_EQ(-EPERM, control(roots, SIGNAL()));
	act_as(ALICE, CAP(PERFMON));
	EXPECT_EQ(-EPERM, control(roots, SIGNAL()));
	act_as(ALICE, CAP(KILL));
	EXPECT_EQ(-EPERM, control(roots, SIGNAL()));
	act_as(ALICE, CAP(PERFMON) | CAP(KILL));
	EXPECT_EQ(0, control(roots, SIGNAL()));
}

TEST_F(others, root_can_end_a_users_sampling)
{
	struct puppet child = user_puppet(ALICE);
	struct rings *r = (act_as(ALICE, 0), rings_open(16 * KIB, 0, 0));

	start(child.tid, SPARSE(INTO(r, 0)));
	act_as_root();
	EXPECT_EQ(-EBUSY, try_global());
	EXPECT_EQ(0, memprof(MEMPROF_UNLINK, must(open_context(child.tid)), NULL));
	EXPECT_EQ(0, try_global());
}

static long own_pid(long unused)
{
	return getpid();
}

static long creat_on(long tid)
{
	return creat_context(tid);
}

/* Returns whether every id in a ring set of this namespace is 1, its own, or 0. */
static long sees_only_itself(long outsider_socket)
{
	struct puppet outsider = { .socket = outsider_socket };
	struct rings *r = rings_open(4 * MIB, 0, 0);
	unsigned long own = 0, hidden = 0, other = 0;

	start_global(r->fd, 1, IBS(.period = 8 * PERIOD));
	work_loads(400);
	ask(&outsider, work_loads, 400);
	finish(r);
	for_each_sample(r, s) {
		own += s->record.pid == 1 && s->record.tid == 1;
		hidden += !s->record.pid && !s->record.tid;
		other += s->record.pid > 1 || s->record.tid > 1;
	}
	return own && hidden && !other;
}

TEST_F(others, ids_are_those_of_a_pid_namespace)
{
	struct puppet outsider = fork_puppet();
	struct puppet inside = (must(unshare(CLONE_NEWPID)), fork_puppet());
	struct rings *r = rings_open(MIB, 0, 0);

	EXPECT_EQ(1, ask(&inside, own_pid, 0));
	EXPECT_EQ(-ESRCH, ask(&inside, creat_on, outsider.tid));
	EXPECT_TRUE(ask(&inside, sees_only_itself, outsider.socket));

	start(inside.tid, IBS(INTO(r, 0)));
	ask(&inside, work_loads, 100);
	finish(r);
	EXPECT_LE(90, samples_in(r, &loads, inside.tid));
}

SUITE(descriptors, NEEDS_IBS);

TEST_F(descriptors, carry_their_creators_rights)
{
	int roots = must(creat_context(0));
	struct rings *set = rings_open(0, 0, 0);

	act_as(ALICE, 0);
	EXPECT_EQ(0, control(roots, KERNEL()));
	EXPECT_EQ(0, control(roots, EMPTY()));
	EXPECT_EQ(1, global_control(set->fd, 0, PHYS()));
	EXPECT_EQ(1, memprof(MEMPROF_GLOBAL_START, set->fd, NULL));
}

/* She could have pinned the state page, so closing her descriptor changes nothing. */
TEST_F(descriptors, a_context_that_a_user_has_opened_never_gets_privileged_data)
{
	int roots = must(creat_context(0)), alices = (act_as(ALICE, 0), must(open_context(0)));

	EXPECT_EQ(-EACCES, control(alices, KERNEL()));
	act_as_root();
	EXPECT_EQ(-EACCES, control(alices, PHYS()));
	close(alices);
	EXPECT_EQ(-EACCES, control(roots, KERNEL()));
	EXPECT_EQ(0, control(roots, SPARSE()));
	must(memprof(MEMPROF_UNLINK, roots, NULL));
	EXPECT_EQ(0, try_context(0, KERNEL()));
}

TEST_F(descriptors, a_context_that_was_privileged_stays_closed_to_a_user)
{
	stop(start(0, KERNEL()));
	act_as(ALICE, 0);
	EXPECT_EQ(-EACCES, open_context(0));
	act_as(ALICE, CAP(PERFMON));
	EXPECT_LE(0, open_context(0));
}

TEST_F(descriptors, a_ring_set_is_joined_only_by_its_user)
{
	struct rings *r = (act_as(ALICE, 0), rings_open(16 * KIB, 0, 0));

	EXPECT_EQ(0, try_context(0, SPARSE(INTO(r, 0))));
	act_as(BOB, 0);
	EXPECT_EQ(-EACCES, try_context(0, SPARSE(INTO(r, 0))));
	act_as(BOB, CAP(PERFMON));
	EXPECT_EQ(0, try_context(0, SPARSE(INTO(r, 0))));
}

TEST_F(descriptors, a_member_is_opened_only_by_the_sets_user)
{
	struct puppet child = user_puppet(BOB);
	struct rings *r = (act_as(ALICE, 0), rings_open(16 * KIB, 0, 0));

	act_as_root();
	start(child.tid, SPARSE(INTO(r, 0)));
	act_as(BOB, 0);
	EXPECT_EQ(-EACCES, open_context(child.tid));
	act_as(BOB, CAP(PERFMON));
	EXPECT_LE(0, open_context(child.tid));
}

TEST_F(descriptors, a_privileged_set_needs_as_wide_rights)
{
	struct puppet child = user_puppet(ALICE);
	struct rings *r = (act_as(ALICE, CAP(PERFMON)), rings_open(16 * KIB, 0, 0));

	start(child.tid, SPARSE(INTO(r, MEMPROF_F_KERNEL)));
	act_as(ALICE, 0);
	EXPECT_EQ(-EACCES, open_context(child.tid));
	EXPECT_EQ(-EACCES, try_context(0, SPARSE(INTO(r, 0))));
}

TEST_F(descriptors, a_plain_set_never_gets_privileged_data)
{
	struct rings *r = (act_as(ALICE, 0), rings_open(16 * KIB, 0, 0));

	act_as_root();
	EXPECT_EQ(-EACCES, try_context(0, SPARSE(INTO(r, MEMPROF_F_KERNEL))));
	EXPECT_EQ(-EACCES, try_context(0, SPARSE(INTO(r, MEMPROF_F_PHYS))));
	EXPECT_EQ(-EACCES, global_control(r->fd, 0, KERNEL()));
	EXPECT_EQ(-EACCES, global_control(r->fd, 0, PHYS()));
}

SUITE(exec, NEEDS_IBS);

FIXTURE_VARIANT(exec) {
	mode_t mode;
	bool capabilities;
	bool detaches;
};

FIXTURE_VARIANT_ADD(exec, plain) { 0755 };
FIXTURE_VARIANT_ADD(exec, set_uid) { 04755, .detaches = true };
FIXTURE_VARIANT_ADD(exec, set_gid) { 02755, .detaches = true };
FIXTURE_VARIANT_ADD(exec, unreadable) { 0711, .detaches = true };
FIXTURE_VARIANT_ADD(exec, capabilities) { 0755, .capabilities = true, .detaches = true };

static int copy_of_target(mode_t mode, bool with_capabilities)
{
	struct vfs_cap_data capabilities = {
		.magic_etc = VFS_CAP_REVISION_2 | VFS_CAP_FLAGS_EFFECTIVE,
		.data[0].permitted = CAP(NET_RAW),
	};
	int from = open_program("target"), to;

	enter_private_mount("tmpfs");
	to = must(creat("target", 0700));
	while (must(sendfile(to, from, NULL, MIB)))
		;
	must(fchmod(to, mode));
	if (with_capabilities)
		must(fsetxattr(to, "security.capability", &capabilities, sizeof(capabilities), 0));
	close(to);
	return must(open("target", O_PATH | O_CLOEXEC));
}

/* With suid_dumpable at 1, whether the new image can be dumped says nothing. */
TEST_F(exec, keeps_the_context_unless_it_gains_privileges)
{
	int program = copy_of_target(variant->mode, variant->capabilities);

	for (int dumpable = 0; dumpable < 2; dumpable++) {
		struct target_report report;
		struct puppet child;
		struct rings *r;
		int context;

		act_as_root();
		set("/proc/sys/fs/suid_dumpable", dumpable ? "1" : "0");
		child = user_puppet(ALICE);
		act_as(ALICE, 0);
		r = rings_open(128 * KIB, 16 * KIB, 16 * KIB);
		context = start(child.tid, IBS(INTO(r, MEMPROF_F_START_ON_EXEC)));
		report = exec_target(&child, program);
		EXPECT_EQ(variant->detaches, !!(read_sum(context).state & MEMPROF_STATE_UNLINKED));
		dismiss(&child);
		drain(r);
		EXPECT_EQ(variant->detaches, r->count[MEMPROF_RECORD_DETACH]);
		EXPECT_EQ(variant->detaches, !samples_in_target(r, &report, 0));
		EXPECT_EQ(variant->detaches, !r->count[MEMPROF_RECORD_EXEC]);
		EXPECT_EQ(variant->detaches, !r->count[MEMPROF_RECORD_MAP]);
		EXPECT_EQ(variant->detaches, !r->count[MEMPROF_RECORD_EXIT]);
	}
}

SUITE(resources, NEEDS_IBS);

static void limit_locked_memory(const char *allowance_kb, rlim_t limit)
{
	set("/proc/sys/kernel/perf_event_mlock_kb", allowance_kb);
	must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ limit, limit }));
}

TEST_F(resources, rings_use_the_users_allowance_and_give_it_back)
{
	struct rings *r;

	limit_locked_memory("384", 0);
	act_as(ALICE, 0);
	EXPECT_EQ(-EPERM, try_rings(512 * KIB));
	r = rings_open(256 * KIB, 0, 0);
	EXPECT_EQ(-EPERM, try_rings(256 * KIB));
	act_as(BOB, 0);
	EXPECT_EQ(0, try_rings(256 * KIB));

	/* The refund goes to the user who was charged, whoever closes. */
	rings_close(r);
	act_as(ALICE, 0);
	EXPECT_EQ(0, try_rings(256 * KIB));
	act_as(ALICE, CAP(IPC_LOCK));
	EXPECT_EQ(0, try_rings(MIB));
}

TEST_F(resources, beyond_it_they_use_rlimit_memlock)
{
	struct rings *r;

	limit_locked_memory("0", read_info().nr_cpus * 384 * KIB);
	act_as(ALICE, 0);
	EXPECT_EQ(-EPERM, try_rings(512 * KIB));
	r = rings_open(256 * KIB, 0, 0);
	EXPECT_EQ(-EPERM, try_rings(256 * KIB));
	rings_close(r);
	EXPECT_EQ(0, try_rings(256 * KIB));
}

TEST_F(resources, perf_draws_on_the_same_allowance)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr), .config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = true,
	};
	int event;

	limit_locked_memory("384", 0);
	act_as(ALICE, 0);
	EXPECT_EQ(0, try_rings(256 * KIB));
	event = must(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
	ASSERT_NE(MAP_FAILED, mmap(NULL, PAGE + 512 * KIB, PROT_READ, MAP_SHARED, event, 0));
	EXPECT_EQ(-EPERM, try_rings(256 * KIB));
}

TEST_F(resources, the_floor_binds_everybody_from_the_next_control)
{
	int context = start(0, IBS(.period = 8192));

	set(SETTING("min_period"), "16384");
	EXPECT_EQ(8192, read_control(context).period);
	EXPECT_EQ(-ERANGE, control(context, IBS(.period = 16383)));
	EXPECT_EQ(-ERANGE, global_control(rings_open(0, 0, 0)->fd, 0, IBS(.period = 16383)));
	EXPECT_EQ(0, control(context, IBS(.period = 16384)));
}

/* At PERIOD the handler runs a tenth of the instructions or more, on a host of any speed. */
TEST_F(resources, the_throttle_bounds_the_time_and_says_so)
{
	struct rings *r = rings_open(16 * MIB, 0, 0);
	int context = start(0, IBS(INTO(r, 0)));
	struct memprof_sum sum;

	work(&stores, 2000);
	sum = stop(context);
	EXPECT_EQ(0, sum.throttles + sum.throttled_ns);

	set(SETTING("max_cpu_percent"), "1");
	must(control(context, IBS(INTO(r, 0))));
	/* Enough for several windows, however fast the machine is. */
	work(&loads, 200000);
	sum = stop(context);
	drain(r);
	EXPECT_BALANCED(sum);
	EXPECT_EQ(0, sum.lost);
	EXPECT_GT(100000, samples_in(r, &loads, 0));
	/* A second one shows that sampling went on after the first. */
	EXPECT_LE(2, sum.throttles);
	EXPECT_LT(0, sum.throttled_ns);
	EXPECT_LT(sum.throttled_ns, sum.run_ns);
}

TEST_HARNESS_MAIN
