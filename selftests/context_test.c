// SPDX-License-Identifier: GPL-2.0
/* One thread's context: its life, its control, the overflow signal and the state page. */
#include "lib/suite.h"

SUITE(context, NEEDS_IBS);

TEST_F(context, starts_stopped)
{
	int context = creat_context(0);
	struct memprof_sum sum, zero = {};

	ASSERT_LE(0, context);
	EXPECT_EQ(FD_CLOEXEC, fcntl(context, F_GETFD));
	work_loads(20);
	sum = read_sum(context);
	EXPECT_EQ(0, memcmp(&zero, &sum, sizeof(sum)));
	EXPECT_EQ(MEMPROF_ENGINE_NONE, read_control(context).engine);
	EXPECT_EQ(0, read_info().busy);
}

TEST_F(context, a_thread_has_at_most_one)
{
	int first, second;

	EXPECT_EQ(-ENOENT, open_context(0));
	first = must(creat_context(gettid()));
	EXPECT_EQ(-EEXIST, creat_context(0));
	second = open_context(0);
	ASSERT_LE(0, second);
	EXPECT_EQ(FD_CLOEXEC, fcntl(second, F_GETFD));
	EXPECT_EQ(0, control(second, SPARSE()));
	EXPECT_EQ(MEMPROF_ENGINE_IBS, read_control(first).engine);
}

TEST_F(context, needs_a_live_user_thread)
{
	struct puppet child = fork_puppet();
	siginfo_t info;

	must(kill(child.tid, SIGKILL));
	must(waitid(P_PID, child.tid, &info, WEXITED | WNOWAIT));
	EXPECT_EQ(-ESRCH, creat_context(child.tid));
	must(waitpid(child.tid, NULL, 0));
	EXPECT_EQ(-ESRCH, creat_context(child.tid));
	EXPECT_EQ(-ESRCH, open_context(child.tid));
	EXPECT_EQ(-ESRCH, creat_context(-1));
	ASSERT_STREQ("kthreadd", read_text("/proc/2/comm"));
	EXPECT_EQ(-EINVAL, creat_context(2));
}

TEST_F(context, emfile_leaves_nothing_behind)
{
	struct memprof_rings shape = {};
	struct rlimit old, none;

	must(getrlimit(RLIMIT_NOFILE, &old));
	none = (struct rlimit){ 0, old.rlim_max };
	must(setrlimit(RLIMIT_NOFILE, &none));
	EXPECT_EQ(-EMFILE, creat_context(0));
	EXPECT_EQ(-EMFILE, rings_create(&shape));
	must(setrlimit(RLIMIT_NOFILE, &old));
	EXPECT_LE(0, creat_context(0));
	must(setrlimit(RLIMIT_NOFILE, &none));
	EXPECT_EQ(-EMFILE, open_context(0));
}

TEST_F(context, outlives_its_descriptor)
{
	close(start(0, IBS()));
	work_loads(100);
	EXPECT_LE(90, stop(must(open_context(0))).taken);
}

TEST_F(context, unlink_stops_it_and_keeps_the_totals)
{
	int context = start(0, IBS());
	struct memprof_sum sum;

	work_loads(100);
	EXPECT_EQ(0, memprof(MEMPROF_UNLINK, context, NULL));
	sum = read_sum(context);
	EXPECT_LE(90, sum.taken);
	EXPECT_EQ(MEMPROF_STATE_UNLINKED, sum.state);
	EXPECT_FALSE(ibs_enabled(0));
	EXPECT_EQ(-ENOENT, open_context(0));
	EXPECT_EQ(-ESRCH, control(context, IBS()));
	EXPECT_EQ(-ESRCH, memprof(MEMPROF_IRESUME, context, NULL));

	/* A repeat must leave the thread's next context alone. */
	start(0, IBS());
	EXPECT_EQ(0, memprof(MEMPROF_UNLINK, context, NULL));
	work_loads(100);
	EXPECT_LE(90, stop(must(open_context(0))).taken);
	EXPECT_EQ(sum.taken, read_sum(context).taken);
	EXPECT_EQ(sum.run_ns, read_sum(context).run_ns);
}

TEST_F(context, exit_unlinks_it_and_keeps_the_totals)
{
	struct puppet child = fork_puppet();
	int context = start(child.tid, IBS());

	ask(&child, work_loads, 100);
	dismiss(&child);
	EXPECT_LE(90, read_sum(context).taken);
	EXPECT_EQ(MEMPROF_STATE_UNLINKED, read_sum(context).state);
	EXPECT_EQ(-ESRCH, control(context, IBS()));
	until(!read_info().busy)
		nap();
}

TEST_F(context, run_time_is_time_on_a_cpu)
{
	struct puppet child = fork_puppet();
	__u64 began = now(), before, inner, asleep;
	int context = start(0, SPARSE()), sleeper = start(child.tid, SPARSE());

	before = read_sum(context).run_ns;
	work_loads(100);
	inner = read_sum(context).run_ns;
	EXPECT_LT(before, inner);
	/* The two share a CPU, so their times cannot overlap. */
	ask(&child, work_loads, 5000);
	asleep = stop(sleeper).run_ns;
	EXPECT_LT(0, asleep);
	inner = stop(context).run_ns;
	EXPECT_LE(inner + asleep, now() - began);
}

SUITE(controls, NEEDS_IBS);

TEST_F(controls, reads_back)
{
	struct rings *r = rings_open(16 * KIB, 0, 0);
	struct memprof_control asked = *IBS(INTO(r, MEMPROF_F_INHERIT | MEMPROF_F_CALLERS),
					    .period = 100007, .keep = MEMPROF_KEEP_MISSES,
					    .preserve = MEMPROF_PRESERVE_TIME, .signal = SIGURG,
					    .signal_after = 1000000, .max_callers = 9);
	int context = start(0, &asked);
	struct memprof_control seen = read_control(context);

	asked.period = 100000;
	asked.rings_fd = 0;
	asked.preserve = 0;
	EXPECT_EQ(0, memcmp(&asked, &seen, sizeof(seen)));
	EXPECT_EQ(MEMPROF_STATE_ENABLED, read_sum(context).state);
	EXPECT_EQ(MEMPROF_BUSY_THREADS, read_info().busy);
}

TEST_F(controls, an_empty_one_stops_and_zeroes)
{
	int context = start(0, IBS());
	struct memprof_sum sum, zero = {};

	work_loads(50);
	EXPECT_EQ(0, control(context, EMPTY()));
	work_loads(50);
	sum = read_sum(context);
	EXPECT_EQ(0, memcmp(&zero, &sum, sizeof(sum)));
	EXPECT_FALSE(ibs_enabled(0));
	EXPECT_EQ(0, read_info().busy);
}

TEST_F(controls, a_refusal_has_its_errno_and_changes_nothing)
{
	struct rings *r = rings_open(16 * KIB, 0, 0);
	struct puppet child = fork_puppet();
	int context = start(child.tid, IBS(INTO(r, 0), .keep = MEMPROF_KEEP_MEMORY));
	int cgroup = (enter_private_mount("cgroup2"), must(open(".", O_RDONLY)));
	const struct {
		int error;
		const struct memprof_control *control;
	} rows[] = {
		{ EINVAL, IBS(.engine = 3) },
		{ EINVAL, IBS(.engine = 33) },
		{ EINVAL, IBS(.flags = 0x80000000) },
		{ EINVAL, IBS(.keep = 3) },
		{ EINVAL, IBS(.preserve = 8) },
		{ EINVAL, EMPTY(.preserve = 8) },
		{ EINVAL, EMPTY(.period = PERIOD) },
		{ EINVAL, EMPTY(.flags = MEMPROF_F_INHERIT) },
		{ EINVAL, EMPTY(.keep = MEMPROF_KEEP_MEMORY) },
		{ EINVAL, EMPTY(.signal = SIGURG, .signal_after = 1) },
		{ EINVAL, IBS(.signal = 65, .signal_after = 1) },
		{ EINVAL, IBS(.signal = -1, .signal_after = 1) },
		{ EINVAL, IBS(.signal = SIGURG) },
		{ EINVAL, IBS(.signal_after = 1) },
		{ EINVAL, IBS(.min_latency = 64) },
		{ EINVAL, IBS(.min_latency = 129) },
		{ EINVAL, IBS(.min_latency = 2176) },
		{ EINVAL, IBS(.flags = MEMPROF_F_CALLERS, .max_callers = 128) },
		{ EINVAL, IBS(.max_callers = 1) },
		{ EINVAL, IBS(.rings_fd = r->fd) },
		{ EINVAL, IBS(.flags = MEMPROF_F_TOTALS) },
		{ EINVAL, IBS(.flags = MEMPROF_F_START_ON_EXEC | MEMPROF_F_END_ON_EXEC) },
		{ EINVAL, IBS(.flags = MEMPROF_F_INHERIT) },
		{ EINVAL, IBS(.cgroup_fd = cgroup) },
		{ EINVAL, IBS(.flags = MEMPROF_F_CGROUP, .cgroup_fd = cgroup) },
		{ ERANGE, IBS(.period = 0) },
		{ ERANGE, IBS(.period = PERIOD - 1) },
		{ ERANGE, IBS(.period = read_info().max_period + 16) },
		{ ERANGE, IBS(.period = (1ULL << 32) + PERIOD) },
		{ EBADF, IBS(.flags = MEMPROF_F_RINGS, .rings_fd = 999) },
		{ EBADF, IBS(.flags = MEMPROF_F_RINGS, .rings_fd = context) },
	};
	struct memprof_control before = read_control(context), after;
	__u64 taken;

	ask(&child, work_loads, 100);
	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		taken = read_sum(context).taken;
		EXPECT_ROW(i, -rows[i].error, control(context, rows[i].control));
		after = read_control(context);
		EXPECT_ROW(i, 0, memcmp(&before, &after, sizeof(after)));
		EXPECT_LE(taken, read_sum(context).taken);
		EXPECT_ROW(i, 1, read_sum(r->fd).members);
	}
	discard(r);
	ask(&child, work_loads, 400);
	finish(r);
	EXPECT_LT(0, samples_in(r, &loads, child.tid));
}

TEST_F(controls, preserve_keeps_each_group_of_totals)
{
	int context = must(creat_context(0));

	for (__u32 groups = 0; groups <= MEMPROF_PRESERVE_ALL; groups++) {
		bool time = groups & MEMPROF_PRESERVE_TIME;
		bool samples = groups & MEMPROF_PRESERVE_SAMPLES;
		bool accesses = groups & MEMPROF_PRESERVE_ACCESSES;
		struct memprof_sum old, new;

		must(control(context, IBS()));
		until(read_sum(context).levels[MEMPROF_LEVEL_L1])
			work_loads(50);
		old = stop(context);
		EXPECT_LT(0, old.handler_ns);
		EXPECT_EQ(0, control(context, EMPTY(.preserve = groups)));
		new = read_sum(context);
		EXPECT_EQ(time * old.run_ns, new.run_ns);
		EXPECT_EQ(time * old.handler_ns, new.handler_ns);
		EXPECT_EQ(samples * old.taken, new.taken);
		EXPECT_EQ(samples * old.filtered, new.filtered);
		EXPECT_EQ(accesses * old.loads, new.loads);
		EXPECT_EQ(accesses * old.local, new.local);
		EXPECT_EQ(accesses * old.levels[MEMPROF_LEVEL_L1], new.levels[MEMPROF_LEVEL_L1]);
	}
}

TEST_F(controls, a_restart_adds_to_preserved_totals)
{
	int context = start(0, IBS());
	__u64 taken;

	work_loads(200);
	taken = stop(context).taken;
	must(control(context, IBS(.preserve = MEMPROF_PRESERVE_SAMPLES)));
	work_loads(100);
	EXPECT_LE(taken + 90, stop(context).taken);
}

SUITE(overflow, NEEDS_IBS);

#define SIGNAL_AFTER(count) .signal = SIGUSR1, .signal_after = (count)

static int signals, signal_code, signalled_thread;

static void count_signal(int number, siginfo_t *info, void *context)
{
	signal_code = info->si_code;
	signalled_thread = gettid();
	__atomic_add_fetch(&signals, 1, __ATOMIC_SEQ_CST);
}

static void catch_signal(void)
{
	struct sigaction action = {
		.sa_sigaction = count_signal,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};

	must(sigaction(SIGUSR1, &action, NULL));
}

static long work_until_signal(long count)
{
	until(__atomic_load_n(&signals, __ATOMIC_SEQ_CST) >= count)
		work_loads(10);
	return signals;
}

TEST_F(overflow, pauses_and_signals_until_iresume)
{
	struct rings *r = rings_open(64 * KIB, 64 * KIB, 0);
	int context;

	catch_signal();
	context = start(0, IBS(INTO(r, 0), .keep = MEMPROF_KEEP_MEMORY, SIGNAL_AFTER(25)));
	for (int round = 1; round <= 3; round++) {
		struct memprof_sum paused, later;

		work_until_signal(round);
		paused = read_sum(context);
		EXPECT_EQ(25 * round, paused.kept);
		EXPECT_TRUE(paused.state & MEMPROF_STATE_OVERFLOWED);
		work_loads(300);
		later = read_sum(context);
		EXPECT_EQ(paused.taken, later.taken);
		EXPECT_LT(paused.run_ns, later.run_ns);
		EXPECT_EQ(round, signals);

		discard(r);
		must(prctl(PR_SET_NAME, "paused"));
		drain(r);
		EXPECT_EQ(1, r->count[MEMPROF_RECORD_COMM]);
		EXPECT_EQ(0, memprof(MEMPROF_IRESUME, context, NULL));
	}
	EXPECT_EQ(SI_KERNEL, signal_code);
}

TEST_F(overflow, goes_to_the_sampled_thread_without_a_ring)
{
	struct puppet thread = thread_puppet();
	int context;

	catch_signal();
	ask(&thread, move_to_cpu, 1);
	context = start(thread.tid, IBS(SIGNAL_AFTER(1)));
	EXPECT_EQ(1, ask(&thread, work_until_signal, 1));
	EXPECT_EQ(thread.tid, signalled_thread);
	EXPECT_EQ(0, memprof(MEMPROF_IRESUME, context, NULL));
	EXPECT_EQ(2, ask(&thread, work_until_signal, 2));
}

TEST_F(overflow, iresume_needs_one_and_control_cancels_it)
{
	int context = must(creat_context(0));

	catch_signal();
	EXPECT_EQ(-EPERM, memprof(MEMPROF_IRESUME, context, NULL));
	must(control(context, SPARSE(SIGNAL_AFTER(1000000))));
	EXPECT_EQ(-EPERM, memprof(MEMPROF_IRESUME, context, NULL));
	must(control(context, IBS(SIGNAL_AFTER(5))));
	work_until_signal(1);
	must(control(context, IBS()));
	EXPECT_EQ(-EPERM, memprof(MEMPROF_IRESUME, context, NULL));
	work_loads(100);
	EXPECT_LE(90, stop(context).taken);
	EXPECT_EQ(1, signals);
}

TEST_F(overflow, a_child_inherits_no_signal)
{
	struct rings *r = rings_open(0, 0, 0);
	struct puppet child;
	int context;

	catch_signal();
	start(0, IBS(INTO(r, MEMPROF_F_INHERIT), SIGNAL_AFTER(5)));
	work_until_signal(1);
	child = fork_puppet();
	context = must(open_context(child.tid));
	EXPECT_EQ(0, read_control(context).signal);
	ask(&child, work_loads, 100);
	EXPECT_LE(90, read_sum(context).taken);
	EXPECT_EQ(1, ask(&child, work_until_signal, 0));
}

/* The new program has no handler, so a signal would kill it. */
TEST_F(overflow, exec_drops_the_signal_and_resumes)
{
	int program = (catch_signal(), open_program("target"));
	struct puppet child = fork_puppet();
	int context = start(child.tid, IBS(SIGNAL_AFTER(5)));

	ask(&child, work_until_signal, 1);
	exec_target(&child, program);
	EXPECT_EQ(0, read_control(context).signal);
	EXPECT_EQ(0, read_control(context).signal_after);
	EXPECT_EQ(MEMPROF_STATE_ENABLED, read_sum(context).state);
	EXPECT_LE(TARGET_SAMPLES * 9 / 10, read_sum(context).taken);
	dismiss(&child);
}

SUITE(state_page, NEEDS_IBS);

static const struct memprof_state_page *map_state(int context)
{
	void *page = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, context, 0);

	require(page != MAP_FAILED);
	return page;
}

static struct memprof_state_page snapshot(const struct memprof_state_page *page)
{
	struct memprof_state_page copy;
	__u32 sequence;

	do {
		sequence = __atomic_load_n(&page->sequence, __ATOMIC_ACQUIRE);
		copy = *page;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (sequence & 1 || sequence != __atomic_load_n(&page->sequence, __ATOMIC_RELAXED));
	return copy;
}

TEST_F(state_page, follows_the_totals_without_a_system_call)
{
	int context = start(0, IBS(.period = 4 * PERIOD));
	const struct memprof_state_page *page = (work_loads(100), map_state(context));
	struct memprof_state_page first = snapshot(page), second;
	struct memprof_sum sum;

	EXPECT_LE(20, first.sum.taken);
	work_loads(400);
	second = snapshot(page);
	EXPECT_LE(first.sum.taken + 90, second.sum.taken);
	EXPECT_LT(0, second.running_since);
	EXPECT_LE(second.running_since, now());
	EXPECT_LE(second.sum.run_ns, read_sum(context).run_ns);

	sum = stop(context);
	EXPECT_EQ(0, page->running_since);
	EXPECT_EQ(0, memcmp(&sum, &page->sum, sizeof(sum)));
	for (const char *at = (const char *)(page + 1); address(at) % PAGE; at++)
		ASSERT_EQ(0, *at);
}

TEST_F(state_page, is_consistent_seen_from_another_cpu)
{
	struct puppet thread = thread_puppet();
	const struct memprof_state_page *page = map_state(start(thread.tid, IBS()));
	struct memprof_sum last = {};

	ask(&thread, move_to_cpu, 1);
	tell(&thread, keep_working, 0);
	until(last.taken >= 3000) {
		struct memprof_sum sum = snapshot(page).sum;

		ASSERT_EQ(sum.taken, sum.kept + sum.filtered + sum.lost);
		ASSERT_LE(last.taken, sum.taken);
		last = sum;
	}
	stop_working();
	answer(&thread);
}

TEST_F(state_page, outlives_the_thread_and_the_descriptor)
{
	struct puppet child = fork_puppet();
	int context = start(child.tid, IBS());
	const struct memprof_state_page *page = map_state(context);

	close(context);
	ask(&child, work_loads, 100);
	dismiss(&child);
	EXPECT_LE(90, page->sum.taken);
	EXPECT_EQ(MEMPROF_STATE_UNLINKED, page->sum.state);
	EXPECT_EQ(0, page->running_since);
}

TEST_F(state_page, maps_only_shared_and_read_only)
{
	int context = must(creat_context(0));
	void *page = (void *)map_state(context);
	struct puppet child = fork_puppet();

	EXPECT_EQ(-EPERM, try_map(context, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, 0));
	EXPECT_EQ(-EINVAL, try_map(context, PAGE, PROT_READ, MAP_PRIVATE, 0));
	EXPECT_EQ(-EINVAL, try_map(context, 2 * PAGE, PROT_READ, MAP_SHARED, 0));
	EXPECT_EQ(-EINVAL, try_map(context, PAGE, PROT_READ, MAP_SHARED, PAGE));
	EXPECT_EQ(-1, mprotect(page, PAGE, PROT_READ | PROT_WRITE));
	EXPECT_EQ(MAP_FAILED, mremap(page, PAGE, 2 * PAGE, MREMAP_MAYMOVE));
	EXPECT_FALSE(ask(&child, is_mapped, (long)page));
}

TEST_HARNESS_MAIN
