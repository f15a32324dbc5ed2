// SPDX-License-Identifier: GPL-2.0
/* Global mode, CPU hotplug, and who may have the hardware when. */
#include "lib/suite.h"

/* Keeps the ring from filling with whatever else the machine does. */
#define THIN(...)	IBS(.period = 8 * PERIOD, __VA_ARGS__)

static int global_start(const struct rings *r)
{
	return memprof(MEMPROF_GLOBAL_START, r->fd, NULL);
}

static int global_stop(const struct rings *r)
{
	return memprof(MEMPROF_GLOBAL_STOP, r->fd, NULL);
}

SUITE(global, NEEDS_IBS);

TEST_F(global, control_counts_each_cpu_once)
{
	struct rings *r = rings_open(16 * KIB, 0, 0);
	struct memprof_cpu_state state;

	EXPECT_EQ(-EINVAL, global_start(r));
	EXPECT_EQ(1, global_control(r->fd, 1, SPARSE()));
	EXPECT_EQ(1, global_control(r->fd, 1, IBS(.period = 50007, .keep = MEMPROF_KEEP_MISSES)));
	EXPECT_EQ(2, global_control(r->fd, 0, SPARSE()));
	EXPECT_EQ(1, global_control(r->fd, 0, EMPTY()));
	EXPECT_EQ(1, global_control(r->fd, 0, EMPTY()));
	ASSERT_EQ(0, global_read(r->fd, 1, &state));
	EXPECT_EQ(1, state.cpu);
	EXPECT_EQ(50000, state.control.period);
	EXPECT_EQ(MEMPROF_KEEP_MISSES, state.control.keep);
	EXPECT_EQ(0, read_info().busy);
	EXPECT_EQ(-EINVAL, memprof(MEMPROF_GLOBAL_START, r->fd, (void *)10000));
	EXPECT_EQ(1, global_start(r));
	EXPECT_FALSE(ibs_enabled(0));
	EXPECT_TRUE(ibs_enabled(1));
}

TEST_F(global, a_refusal_has_its_errno_and_changes_nothing)
{
	struct rings *r = rings_open(16 * KIB, 0, 0);
	int cpus = read_info().nr_cpus, not_cgroup = must(open("/proc", O_RDONLY));
	const struct {
		int error;
		int cpu;
		const struct memprof_control *control;
	} rows[] = {
		{ EINVAL, cpus, IBS() },
		{ EINVAL, -1, IBS() },
		{ EINVAL, 1, IBS() },
		{ EINVAL, 0, IBS(.flags = MEMPROF_F_INHERIT) },
		{ EINVAL, 0, IBS(.flags = MEMPROF_F_START_ON_EXEC) },
		{ EINVAL, 0, IBS(.flags = MEMPROF_F_END_ON_EXEC) },
		{ EINVAL, 0, IBS(INTO(r, 0)) },
		{ EINVAL, 0, IBS(.cgroup_fd = not_cgroup) },
		{ EINVAL, 0, IBS(.keep = 3) },
		{ EPERM, 0, IBS(.signal = SIGURG, .signal_after = 1) },
		{ ERANGE, 0, IBS(.period = PERIOD - 16) },
		{ EBADF, 0, IBS(.flags = MEMPROF_F_CGROUP, .cgroup_fd = not_cgroup) },
		{ EBADF, 0, IBS(.flags = MEMPROF_F_CGROUP, .cgroup_fd = 999) },
	};
	struct memprof_cpu_state state;
	struct buffer totals = {};

	set(SETTING("cpus_forbidden"), "1");
	must(global_control(r->fd, 0, SPARSE()));
	put64(&totals, 0x200, 0, 1);
	EXPECT_EQ(-EINVAL, memprof(MEMPROF_GLOBAL_CONTROL, r->fd, &totals));
	for (int i = 0; i < ARRAY_SIZE(rows); i++)
		EXPECT_ROW(i, -rows[i].error, global_control(r->fd, rows[i].cpu, rows[i].control));
	EXPECT_EQ(-EINVAL, global_read(r->fd, cpus, &state));
	EXPECT_EQ(-EINVAL, global_read(r->fd, -1, &state));
	EXPECT_EQ(1, global_start(r));
	EXPECT_EQ(-EBUSY, global_control(r->fd, 0, IBS()));
	EXPECT_EQ(-EBUSY, global_start(r));
	must(global_read(r->fd, 0, &state));
	EXPECT_EQ(SPARSE()->period, state.control.period);
}

TEST_F(global, samples_and_describes_every_process)
{
	struct rings *r = rings_open(4 * MIB, 256 * KIB, 0);
	struct puppet children[] = { fork_puppet(), user_puppet(ALICE) }, newcomer;
	int program = open_program("target");
	struct memprof_sum sum;

	ask(&children[1], move_to_cpu, 1);
	start_global(r->fd, 2, THIN(.flags = MEMPROF_F_KERNEL));
	EXPECT_EQ(MEMPROF_BUSY_GLOBAL, read_info().busy);
	for (int i = 0; i < 2; i++)
		ask(&children[i], work_loads, 8000);
	EXPECT_LE(900, cpu_sum(r->fd, 1).taken);
	newcomer = fork_puppet();
	exec_target(&newcomer, program);
	dismiss(&newcomer);
	EXPECT_EQ(0, global_stop(r));
	drain(r);

	for (int i = 0; i < 2; i++)
		EXPECT_NEAR(1000, samples_in(r, &loads, children[i].tid), 10);
	for_each_sample(r, s)
		ASSERT_NE(children[!s->record.header.cpu].tid, s->record.tid);
	EXPECT_NE(NULL, find_record(r, MEMPROF_RECORD_FORK, newcomer.tid));
	EXPECT_NE(NULL, find_record(r, MEMPROF_RECORD_EXEC, newcomer.tid));
	EXPECT_NE(NULL, find_record(r, MEMPROF_RECORD_MAP, newcomer.tid));
	EXPECT_NE(NULL, find_record(r, MEMPROF_RECORD_EXIT, newcomer.tid));
	sum = read_sum(r->fd);
	EXPECT_BALANCED(sum);
	EXPECT_EQ(sum.kept, r->count[MEMPROF_RECORD_SAMPLE]);
	EXPECT_EQ(sum.taken, cpu_sum(r->fd, 0).taken + cpu_sum(r->fd, 1).taken);
}

TEST_F(global, stop_empties_the_controls_and_keeps_the_totals)
{
	struct rings *r = rings_open(MIB, 0, 0);
	struct memprof_cpu_state state;

	EXPECT_EQ(0, global_stop(r));
	start_global(r->fd, 2, THIN());
	work_loads(800);
	EXPECT_EQ(0, global_stop(r));
	EXPECT_EQ(0, global_stop(r));
	EXPECT_FALSE(ibs_enabled(0) || ibs_enabled(1));
	EXPECT_EQ(0, read_info().busy);
	must(global_read(r->fd, 0, &state));
	EXPECT_EQ(MEMPROF_ENGINE_NONE, state.control.engine);
	EXPECT_LE(90, state.sum.kept);
	EXPECT_LT(0, state.sum.run_ns);
	work_loads(800);
	EXPECT_EQ(state.sum.taken, cpu_sum(r->fd, 0).taken);
	EXPECT_EQ(-EINVAL, global_start(r));

	EXPECT_EQ(1, global_control(r->fd, 0, THIN()));
	EXPECT_EQ(0, cpu_sum(r->fd, 0).taken);
	EXPECT_EQ(1, global_start(r));
	work(&stores, 800);
	finish(r);
	EXPECT_LE(90, samples_in(r, &stores, gettid()));
	EXPECT_EQ(0, read_info().busy);
}

TEST_F(global, the_last_close_stops_it)
{
	struct rings *r = rings_open(16 * KIB, 0, 0);

	start_global(r->fd, 2, SPARSE());
	rings_close(r);
	EXPECT_EQ(0, read_info().busy);
	EXPECT_FALSE(ibs_enabled(0) || ibs_enabled(1));
}

TEST_F(global, a_cpu_forbidden_after_set_up_is_not_sampled)
{
	struct rings *r = rings_open(MIB, 0, 0);

	must(global_control(r->fd, 0, THIN()));
	must(global_control(r->fd, 1, THIN()));
	set(SETTING("cpus_forbidden"), "1");
	EXPECT_LE(1, global_start(r));
	pin(1);
	work_loads(800);
	finish(r);
	EXPECT_EQ(0, samples_in(r, &loads, 0));
}

static void move_to_cgroup(const char *path, int pid)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", pid);
	must(write_text(path, text));
}

TEST_F(global, a_cgroup_filter_takes_in_descendants_and_nobody_else)
{
	struct puppet children[] = { fork_puppet(), fork_puppet(), fork_puppet() };
	struct rings *r = rings_open(MIB, 64 * KIB, 0);
	struct memprof_sum sum;
	int cgroup;

	close(make_cgroups());
	move_to_cgroup("memprof-test/cgroup.procs", children[0].tid);
	move_to_cgroup("memprof-test/inner/cgroup.procs", children[1].tid);
	cgroup = must(open("memprof-test", O_RDONLY));
	start_global(r->fd, 2, THIN(.flags = MEMPROF_F_CGROUP | MEMPROF_F_KERNEL,
				    .cgroup_fd = cgroup));
	close(cgroup);
	for (int i = 0; i < 3; i++) {
		ask(&children[i], work_loads, 1600);
		dismiss(&children[i]);
	}
	remove_cgroups();
	sum = finish(r);
	EXPECT_LE(160, sum.foreign);
	EXPECT_EQ(sum.filtered, sum.foreign);
	EXPECT_LE(160, samples_in(r, &loads, children[0].tid));
	EXPECT_LE(160, samples_in(r, &loads, children[1].tid));
	EXPECT_NE(NULL, find_record(r, MEMPROF_RECORD_EXIT, children[1].tid));
	EXPECT_EQ(NULL, find_record(r, MEMPROF_RECORD_SAMPLE, children[2].tid));
	EXPECT_EQ(NULL, find_record(r, MEMPROF_RECORD_SAMPLE, gettid()));
	must(global_control(r->fd, 0, THIN()));
	EXPECT_EQ(0, cpu_sum(r->fd, 0).foreign);
}

SUITE(hotplug, NEEDS_IBS);

TEST_F(hotplug, global_mode_resumes_on_a_cpu_that_returns)
{
	struct rings *r = rings_open(4 * MIB, 0, 0), *other = rings_open(0, 0, 0);
	__u32 mask[1 + CPU_SETSIZE / 32] = { CPU_SETSIZE / 32 };
	struct memprof_sum sum;

	start_global(r->fd, 2, THIN());
	set(CPU1_ONLINE, "0");
	must(memprof(MEMPROF_CPUS, 0, mask));
	EXPECT_EQ(1, mask[1] & 3);
	sum = cpu_sum(r->fd, 1);
	work(&loads, 800);
	EXPECT_EQ(sum.run_ns, cpu_sum(r->fd, 1).run_ns);
	set(CPU1_ONLINE, "1");
	pin(1);
	work(&stores, 800);
	pin(0);

	set(CPU1_ONLINE, "0");
	sum = finish(r);
	EXPECT_BALANCED(sum);
	EXPECT_LE(80, samples_in(r, &loads, 0));
	EXPECT_LE(80, samples_in(r, &stores, 0));
	EXPECT_EQ(-EINVAL, global_control(other->fd, 1, IBS()));
	set(CPU1_ONLINE, "1");
	EXPECT_FALSE(ibs_enabled(1));
}

TEST_F(hotplug, a_thread_is_sampled_wherever_it_is_pushed)
{
	struct puppet child = fork_puppet();
	int context = start(child.tid, THIN());
	__u64 taken;

	ask(&child, move_to_cpu, 1);
	tell(&child, keep_working, 0);
	set(CPU1_ONLINE, "0");
	taken = read_sum(context).taken;
	until(read_sum(context).taken > taken + 20)
		nap();
	stop_working();
	answer(&child);

	set(CPU1_ONLINE, "1");
	ask(&child, move_to_cpu, 1);
	taken = read_sum(context).taken;
	ask(&child, work_loads, 800);
	EXPECT_LE(taken + 90, read_sum(context).taken);
}

SUITE(exclusion, NEEDS_IBS);

TEST_F(exclusion, between_the_modes)
{
	struct rings *r = rings_open(0, 0, 0), *second = rings_open(0, 0, 0);
	int context = start(0, SPARSE());

	must(global_control(r->fd, 0, SPARSE()));
	must(global_control(second->fd, 1, SPARSE()));
	EXPECT_EQ(-EBUSY, global_start(r));
	stop(context);
	EXPECT_EQ(1, global_start(r));
	EXPECT_EQ(-EBUSY, global_start(second));
	EXPECT_EQ(-EBUSY, control(context, SPARSE()));
	EXPECT_EQ(0, control(context, EMPTY()));

	/* Only its owner ends global mode. */
	EXPECT_EQ(0, global_stop(second));
	EXPECT_TRUE(ibs_enabled(0));
	must(global_stop(r));
	EXPECT_EQ(0, control(context, SPARSE()));
}

TEST_F(exclusion, perf_keeps_memprof_out)
{
	struct rings *r = rings_open(0, 0, 0);
	int context = must(creat_context(0)), first = must(open_perf_ibs());
	int second = must(open_perf_ibs());

	must(global_control(r->fd, 0, SPARSE()));
	close(first);
	EXPECT_EQ(MEMPROF_BUSY_PERF, read_info().busy);
	EXPECT_EQ(-EBUSY, control(context, IBS()));
	EXPECT_EQ(-EBUSY, global_start(r));
	close(second);
	EXPECT_EQ(0, control(context, IBS()));
	work_loads(100);
	EXPECT_LE(90, stop(context).taken);
}

TEST_F(exclusion, memprof_keeps_perf_out_while_enabled)
{
	struct rings *r = rings_open(0, 0, 0);
	int context = start(0, SPARSE(INTO(r, MEMPROF_F_INHERIT)));
	struct puppet child = fork_puppet();

	EXPECT_EQ(-EBUSY, open_perf_ibs());
	stop(context);
	EXPECT_EQ(-EBUSY, open_perf_ibs());
	dismiss(&child);
	until(!read_info().busy)
		nap();
	EXPECT_EQ(0, close(open_perf_ibs()));

	start_global(r->fd, 1, SPARSE());
	EXPECT_EQ(-EBUSY, open_perf_ibs());
	must(global_stop(r));
	EXPECT_LE(0, open_perf_ibs());
}

TEST_HARNESS_MAIN
