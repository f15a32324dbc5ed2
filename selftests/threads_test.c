// SPDX-License-Identifier: GPL-2.0
/* Many threads: switching, inheritance, exec, and attaching to threads that run. */
#include "lib/suite.h"

SUITE(switching, NEEDS_IBS);

#define TURNS		3000
/* Well above an NMI's return, which on a debugging kernel varies by hundreds of ops. */
#define TURN_PERIOD	(16 * PERIOD)

/*
 * Each turn is shorter than the period. Every other one has a random length, or
 * turns that add up to a multiple of the period would keep in step with it.
 */
static long take_turns(long rounds)
{
	static char line[LINE];
	unsigned int seed = rounds;

	for (int turn = 0; turn < TURNS; turn++) {
		loads.run(line, LINE, rounds);
		sched_yield();
		spin(64 + rand_r(&seed) % TURN_PERIOD);
		sched_yield();
	}
	return 0;
}

/* At worst the counts are Poisson's, and 15% is over six deviations of the smaller. */
TEST_F(switching, brief_turns_are_sampled_in_proportion)
{
	const long rounds[] = { 1800, 3000 };
	struct puppet threads[] = { thread_puppet(), thread_puppet() };
	struct rings *r = rings_open(2 * MIB, 0, 0);

	for (int i = 0; i < 2; i++)
		start(threads[i].tid, IBS(INTO(r, 0), .period = TURN_PERIOD));
	for (int i = 0; i < 2; i++)
		tell(&threads[i], take_turns, rounds[i]);
	for (int i = 0; i < 2; i++)
		answer(&threads[i]);
	EXPECT_EQ(0, finish(r).lost);
	for (int i = 0; i < 2; i++)
		EXPECT_NEAR(TURNS * rounds[i] * LOOP_OPS / TURN_PERIOD,
			    samples_in(r, &loads, threads[i].tid), 15);
}

TEST_F(switching, each_thread_keeps_its_own_control)
{
	struct puppet threads[] = { thread_puppet(), thread_puppet() };
	struct rings *dense = rings_open(MIB, 0, 0), *sparse = rings_open(MIB, 0, 0);

	start(threads[0].tid, IBS(INTO(dense, 0), .period = 2 * PERIOD));
	start(threads[1].tid, IBS(INTO(sparse, 0), .period = 8 * PERIOD));
	for (int turn = 0; turn < 40; turn++)
		ask(&threads[turn % 2], work_loads, 400);
	finish(dense);
	finish(sparse);
	EXPECT_NEAR(4000, samples_in(dense, &loads, 0), 10);
	EXPECT_NEAR(1000, samples_in(sparse, &loads, 0), 10);
}

TEST_F(switching, sampling_follows_a_thread_across_cpus)
{
	struct rings *r = rings_open(MIB, 0, 0);

	start(0, IBS(INTO(r, 0)));
	for (int turn = 0; turn < 20; turn++) {
		pin(turn % 2);
		work(turn % 2 ? &other_loads : &loads, 100);
	}
	finish(r);
	EXPECT_NEAR(1000, samples_in(r, &loads, 0), 10);
	EXPECT_NEAR(1000, samples_in(r, &other_loads, 0), 10);
	for_each_sample(r, s)
		ASSERT_FALSE(in_loop(s->record.header.cpu ? &loads : &other_loads, s->ip));
}

TEST_F(switching, a_forbidden_cpu_is_timed_but_not_sampled)
{
	struct rings *r = rings_open(MIB, 0, 0);
	struct memprof_sum sum;
	int context;

	set(SETTING("cpus_forbidden"), "1");
	context = start(0, IBS(INTO(r, 0)));
	work(&loads, 100);
	EXPECT_EQ(0, read_sum(context).forbidden_ns);
	pin(1);
	work(&other_loads, 100);
	pin(0);
	work(&stores, 100);
	sum = finish(r);
	EXPECT_LT(0, sum.forbidden_ns);
	EXPECT_LT(sum.forbidden_ns, sum.run_ns);
	EXPECT_EQ(0, samples_in(r, &other_loads, 0));
	EXPECT_LE(90, samples_in(r, &stores, 0));
}

SUITE(inherit, NEEDS_IBS);

static long work_in_grandchild(long samples)
{
	struct puppet child = fork_puppet();

	ask(&child, work_loads, samples);
	dismiss(&child);
	return child.tid;
}

TEST_F(inherit, reaches_threads_children_and_grandchildren)
{
	struct rings *r = rings_open(MIB, 0, 0);
	int context = start(0, IBS(INTO(r, MEMPROF_F_INHERIT), .period = 8 * PERIOD));
	struct puppet thread = thread_puppet(), child = fork_puppet();
	struct memprof_control own = read_control(context);
	struct memprof_control copy = read_control(must(open_context(child.tid)));
	int grandchild = ask(&child, work_in_grandchild, 800);

	EXPECT_EQ(0, memcmp(&own, &copy, sizeof(own)));
	EXPECT_EQ(3, read_sum(r->fd).members);
	ask(&thread, work_loads, 800);
	ask(&child, work_loads, 800);
	EXPECT_EQ(0, finish(r).missed_threads);
	EXPECT_LE(80, samples_in(r, &loads, thread.tid));
	EXPECT_LE(80, samples_in(r, &loads, child.tid));
	EXPECT_LE(80, samples_in(r, &loads, grandchild));
	EXPECT_EQ(0, samples_in(r, &loads, gettid()));
}

TEST_F(inherit, needs_the_flag)
{
	struct rings *r = rings_open(0, 0, 0);
	int context = start(0, SPARSE(INTO(r, 0)));

	EXPECT_EQ(-ENOENT, open_context(fork_puppet().tid));
	EXPECT_EQ(-ENOENT, open_context(thread_puppet().tid));
	must(control(context, SPARSE(INTO(r, MEMPROF_F_INHERIT))));
	stop(context);
	EXPECT_EQ(-ENOENT, open_context(fork_puppet().tid));
}

TEST_F(inherit, a_child_counts_from_zero_and_apart)
{
	struct rings *r = rings_open(0, 0, 0);
	int context = start(0, IBS(INTO(r, MEMPROF_F_INHERIT))), copy;
	struct puppet child;

	work(&stores, 3000);
	child = fork_puppet();
	copy = must(open_context(child.tid));
	EXPECT_GT(stop(context).stores / 2, read_sum(copy).stores);
	ask(&child, work_loads, 100);
	EXPECT_LE(90, read_sum(copy).taken);
}

TEST_F(inherit, start_on_exec_waits_for_it)
{
	struct rings *r = rings_open(MIB, 0, 0);
	int program = open_program("target");
	struct puppet child = fork_puppet();
	int context = start(child.tid, IBS(INTO(r, MEMPROF_F_START_ON_EXEC)));
	struct target_report report;
	struct memprof_sum sum;

	ask(&child, work_loads, 100);
	sum = read_sum(context);
	EXPECT_TRUE(sum.state & MEMPROF_STATE_AWAITS_EXEC);
	EXPECT_EQ(0, sum.taken);
	EXPECT_EQ(0, sum.run_ns);

	report = exec_target(&child, program);
	EXPECT_EQ(MEMPROF_STATE_ENABLED, read_sum(context).state);
	finish(r);
	EXPECT_LE(TARGET_SAMPLES * 9 / 10, samples_in_target(r, &report, child.tid));
}

TEST_F(inherit, start_on_exec_is_inherited_too)
{
	int program = open_program("target"), copy;
	struct rings *r = rings_open(0, 0, 0);
	int context = start(0, IBS(INTO(r, MEMPROF_F_INHERIT | MEMPROF_F_START_ON_EXEC)));
	struct puppet child = fork_puppet();

	copy = must(open_context(child.tid));
	ask(&child, work_loads, 100);
	EXPECT_EQ(0, read_sum(copy).taken);
	exec_target(&child, program);
	EXPECT_LE(TARGET_SAMPLES * 9 / 10, read_sum(copy).taken);
	EXPECT_EQ(0, read_sum(context).taken);
}

TEST_F(inherit, end_on_exec_frees_the_hardware_and_keeps_the_totals)
{
	int program = open_program("target");
	struct puppet child = fork_puppet();
	int context = start(child.tid, IBS(.flags = MEMPROF_F_END_ON_EXEC));

	ask(&child, work_loads, 100);
	EXPECT_EQ(MEMPROF_BUSY_THREADS, read_info().busy);
	exec_target(&child, program);
	EXPECT_EQ(MEMPROF_STATE_UNLINKED, read_sum(context).state);
	EXPECT_LE(90, read_sum(context).taken);
	EXPECT_EQ(-ENOENT, open_context(child.tid));
	EXPECT_EQ(0, read_info().busy);
}

SUITE(attach, NEEDS_IBS);

TEST_F(attach, to_a_thread_that_runs_on_another_cpu)
{
	struct rings *r = rings_open(4 * MIB, 0, 0);
	struct puppet child = fork_puppet();
	int context;
	__u64 taken;

	ask(&child, move_to_cpu, 1);
	tell(&child, keep_working, 0);
	context = must(creat_context(child.tid));
	for (int round = 0; round < 5; round++) {
		discard(r);
		EXPECT_EQ(0, control(context, IBS(INTO(r, 0), .period = 16 * PERIOD)));
		until(samples_in(r, &loads, child.tid) >= 20) {
			nap();
			drain(r);
		}
		taken = stop(context).taken;
		EXPECT_FALSE(ibs_enabled(1));
		nap();
		EXPECT_EQ(taken, read_sum(context).taken);
	}
	stop_working();
	answer(&child);
}

TEST_F(attach, totals_of_a_running_thread_are_fresh)
{
	struct puppet child = fork_puppet();
	int context = start(child.tid, IBS(.period = read_info().max_period));
	__u64 last = 0;

	ask(&child, move_to_cpu, 1);
	tell(&child, keep_working, 0);
	for (int rises = 0; rises < 100; rises++) {
		__u64 run_ns;

		until((run_ns = read_sum(context).run_ns) != last)
			sched_yield();
		ASSERT_LT(last, run_ns);
		last = run_ns;
	}
	stop_working();
	answer(&child);
}

SUITE(crowd, NEEDS_IBS);

#define CROWD		10000
#define STACK_SIZE	1024

static int gate[2];

/* Without the C library's state for a thread, which would double the cost of the case. */
static int wait_at_gate(void *unused)
{
	char byte;

	return syscall(SYS_read, gate[0], &byte, 1);
}

TEST_F(crowd, ten_thousand_threads_need_two_descriptors)
{
	char *stacks = map_anonymous(CROWD * STACK_SIZE, MAP_PRIVATE);
	struct rings *r = rings_open(MIB, 8 * MIB, 0);
	__u64 taken = 0, run_ns = 0;
	struct memprof_sum sum;
	struct stat tasks;

	set("/proc/sys/kernel/threads-max", "30000");
	must(pipe(gate));
	start(0, SPARSE(INTO(r, MEMPROF_F_INHERIT | MEMPROF_F_TOTALS), .period = 64 * PERIOD));
	for (int i = 1; i <= CROWD; i++)
		must(clone(wait_at_gate, stacks + i * STACK_SIZE,
			   CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD, NULL));
	EXPECT_EQ(CROWD + 1, read_sum(r->fd).members);
	close(gate[1]);
	/* Not by READ_SUM, which would visit every member each time. */
	until(!stat("/proc/self/task", &tasks) && tasks.st_nlink == 3)
		usleep(100000);

	sum = finish(r);
	EXPECT_BALANCED(sum);
	EXPECT_EQ(0, sum.missed_threads);
	EXPECT_EQ(CROWD, r->count[MEMPROF_RECORD_FORK]);
	EXPECT_EQ(CROWD, r->count[MEMPROF_RECORD_EXIT]);
	EXPECT_EQ(CROWD + 1, r->count[MEMPROF_RECORD_TOTALS]);
	for_each_record(r, MEMPROF_RECORD_TOTALS, memprof_record_totals, totals) {
		taken += totals->sum.taken;
		run_ns += totals->sum.run_ns;
	}
	EXPECT_EQ(sum.taken, taken);
	EXPECT_EQ(sum.run_ns, run_ns);
}

TEST_HARNESS_MAIN
