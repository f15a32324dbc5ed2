// SPDX-License-Identifier: GPL-2.0
/* Samples of known work: what they say, how many there are, and which are kept. */
#include "lib/emulator.h"
#include "lib/suite.h"

/* Four times the emulated machine's largest cache. */
#define LARGE		(8 * MIB)
#define PASS		(LARGE / LINE)
#define HUGE_PAGES	"/proc/sys/vm/nr_hugepages"

static int remote_node(void)
{
	int node = pin(1);

	require(node != pin(0));
	return node;
}

static __u64 physical(int pagemap, __u64 virtual)
{
	__u64 entry;

	must(pread(pagemap, &entry, sizeof(entry), virtual / PAGE * sizeof(entry)));
	return (entry & ((1ULL << 55) - 1)) * PAGE + virtual % PAGE;
}

/* Samples five passes over the area, after one that fills the caches. */
static struct rings *sample_passes(const struct loop *loop, void *area, struct memprof_control *c)
{
	struct rings *r = rings_open(MIB, 0, 0);
	int context;

	c->flags |= MEMPROF_F_RINGS;
	c->rings_fd = r->fd;
	context = start(0, c);
	loop->run(area, LARGE, PASS);
	discard(r);
	loop->run(area, LARGE, 5 * PASS);
	must(memprof(MEMPROF_UNLINK, context, NULL));
	drain(r);
	return r;
}

static void expect_placement(struct __test_metadata *_metadata, void *area, int node, int shift)
{
	struct rings *r = sample_passes(&loads, area, IBS(.flags = MEMPROF_F_PHYS));
	int pagemap = must(open("/proc/self/pagemap", O_RDONLY)), here = pin(0);
	int level = node == here ? MEMPROF_LEVEL_DRAM : MEMPROF_LEVEL_REMOTE_DRAM;
	unsigned long count = 0, from_dram = 0, sized = 0;
	struct memprof_sum sum = read_sum(r->fd);

	for_each_sample(r, s) {
		if (s->ip != address(loads.access))
			continue;
		count++;
		ASSERT_EQ(MEMPROF_OP_LOAD, s->op);
		ASSERT_TRUE(within(s->addr, area, LARGE));
		ASSERT_EQ(0, s->addr % LINE);
		ASSERT_EQ(physical(pagemap, s->addr), s->phys);
		ASSERT_EQ(node, s->node);
		ASSERT_EQ(here, s->cpu_node);
		ASSERT_TRUE(!s->page_shift || s->page_shift == shift);
		sized += !!s->page_shift;
		if (s->level != level)
			continue;
		from_dram++;
		ASSERT_TRUE(s->flags & MEMPROF_SAMPLE_MISS);
		ASSERT_TRUE(s->flags & MEMPROF_SAMPLE_LATENCY);
		ASSERT_LT(0, s->latency);
	}
	EXPECT_LE(400, count);
	EXPECT_LE(count * 9 / 10, from_dram);
	EXPECT_LE(count * 9 / 10, sized);
	EXPECT_LE(count, node == here ? sum.local : sum.remote);
	EXPECT_LE(from_dram, sum.levels[level]);
}

static void *large_area(int node, int flags, int advice)
{
	void *area = map_on_node(LARGE, node, MAP_PRIVATE | flags, advice);

	populate(area, LARGE);
	return area;
}

SUITE(placement, NEEDS_IBS);

TEST_F(placement, local_small_pages)
{
	expect_placement(_metadata, large_area(pin(0), 0, MADV_NOHUGEPAGE), pin(0), 12);
}

TEST_F(placement, remote_small_pages)
{
	expect_placement(_metadata, large_area(remote_node(), 0, MADV_NOHUGEPAGE),
			 remote_node(), 12);
}

TEST_F(placement, transparent_huge_pages)
{
	expect_placement(_metadata, large_area(remote_node(), 0, MADV_HUGEPAGE), remote_node(), 21);
}

TEST_F(placement, hugetlb_pages)
{
	set(HUGE_PAGES, "16");
	expect_placement(_metadata, large_area(remote_node(), MAP_HUGETLB, MADV_NORMAL),
			 remote_node(), 21);
}

TEST_F(placement, migrated_pages)
{
	void *area = large_area(pin(0), 0, MADV_NOHUGEPAGE);

	expect_placement(_metadata, area, pin(0), 12);
	move_to_node(area, LARGE, remote_node());
	expect_placement(_metadata, area, remote_node(), 12);
}

SUITE(fields, NEEDS_IBS);

TEST_F(fields, say_who_where_and_when)
{
	struct rings *r = rings_open(256 * KIB, 0, 0);
	struct puppet thread = thread_puppet();
	int node = ask(&thread, move_to_cpu, 1);
	__u64 began, ended;
	pthread_attr_t attr;
	void *stack = NULL;
	size_t size = 0;

	must(-pthread_getattr_np(thread.thread, &attr));
	must(-pthread_attr_getstack(&attr, &stack, &size));
	start(thread.tid, IBS(INTO(r, 0)));
	began = now();
	ask(&thread, work_loads, 300);
	finish(r);
	ended = now();
	EXPECT_LE(270, samples_in(r, &loads, 0));
	for_each_sample(r, s) {
		if (!in_loop(&loads, s->ip))
			continue;
		ASSERT_EQ(getpid(), s->record.pid);
		ASSERT_EQ(thread.tid, s->record.tid);
		ASSERT_EQ(1, s->record.header.cpu);
		ASSERT_EQ(node, s->cpu_node);
		ASSERT_LE(began, s->record.time);
		ASSERT_GE(ended, s->record.time);
		ASSERT_TRUE(s->flags & MEMPROF_SAMPLE_IP);
		ASSERT_TRUE(s->flags & MEMPROF_SAMPLE_IBS);
		ASSERT_TRUE(s->flags & MEMPROF_SAMPLE_SP);
		ASSERT_TRUE(within(s->sp, stack, size));
		ASSERT_EQ(0, s->nr_callers);
	}
}

TEST_F(fields, tell_loads_from_stores_and_the_rest)
{
	const struct loop *loops[] = { &loads, &stores, &locked_adds };
	struct rings *r = rings_open(MIB, 0, 0);
	char *line = (char *)map_anonymous(PAGE, MAP_PRIVATE | MAP_POPULATE) + 5 * LINE;
	bool has_width = read_info().cpu_family >= 0x16;
	unsigned long seen[3] = {}, hits = 0;

	start(0, IBS(INTO(r, 0)));
	for (int i = 0; i < 3; i++)
		loops[i]->run(line, LINE, 300 * PERIOD);
	finish(r);
	for_each_sample(r, s) {
		for (int i = 0; i < 3; i++) {
			if (!in_loop(loops[i], s->ip))
				continue;
			if (s->ip != address(loops[i]->access)) {
				ASSERT_EQ(MEMPROF_OP_OTHER, s->op);
				continue;
			}
			seen[i]++;
			hits += s->level == MEMPROF_LEVEL_L1;
			ASSERT_EQ(address(line), s->addr);
			ASSERT_EQ(loops[i] == &locked_adds, !!(s->flags & MEMPROF_SAMPLE_LOCKED));
			ASSERT_EQ(i ? MEMPROF_OP_STORE : MEMPROF_OP_LOAD, s->op);
			ASSERT_EQ(has_width * (loops[i] == &stores ? 2 : 4), s->width);
		}
	}
	for (int i = 0; i < 3; i++)
		EXPECT_LE(180, seen[i]);
	EXPECT_LE((seen[0] + seen[1] + seen[2]) * 9 / 10, hits);
}

TEST_F(fields, kernel_samples_come_when_asked_for)
{
	struct rings *r = rings_open(4 * MIB, 0, 0);
	int context = start(0, IBS(INTO(r, MEMPROF_F_KERNEL | MEMPROF_F_CALLERS)));
	unsigned long in_kernel = 0, from_libc = 0;

	/* Nothing makes up for kernel ops that go by while a lost interrupt stalls the unit. */
	until(read_sum(context).kept >= 500)
		make_syscalls(3000);
	stop(context);
	drain(r);
	for_each_sample(r, s) {
		ASSERT_EQ(s->ip >> 63, !!(s->flags & MEMPROF_SAMPLE_KERNEL));
		ASSERT_EQ(0, s->sp >> 63);
		if (!(s->flags & MEMPROF_SAMPLE_KERNEL))
			continue;
		in_kernel++;
		/* A 32-bit program enters the kernel from the vDSO. */
		from_libc += s->nr_callers &&
			     (sizeof(long) == 4 || within(callers(s)[0], syscall, 64));
	}
	EXPECT_LE(100, in_kernel);
	EXPECT_LE(100, from_libc);
}

SUITE(keep, NEEDS_IBS);

TEST_F(keep, memory_drops_other_ops)
{
	struct rings *r = rings_open(MIB, 0, 0);
	struct memprof_sum sum;

	start(0, IBS(INTO(r, 0), .keep = MEMPROF_KEEP_MEMORY));
	work(&loads, 1000);
	work(&stores, 1000);
	sum = finish(r);
	for_each_sample(r, s)
		ASSERT_NE(MEMPROF_OP_OTHER, s->op);
	EXPECT_LE(100, samples_in(r, &loads, 0));
	EXPECT_LE(100, samples_in(r, &stores, 0));
	EXPECT_EQ(sum.loads + sum.stores, sum.kept);
	EXPECT_LE(1400, sum.filtered);
}

TEST_F(keep, misses_drops_hits_but_counts_them)
{
	void *area = large_area(pin(0), 0, MADV_HUGEPAGE);
	struct rings *r = rings_open(MIB, 0, 0);
	struct memprof_sum sum;

	start(0, IBS(INTO(r, 0), .keep = MEMPROF_KEEP_MISSES));
	work(&loads, 1000);
	other_loads.run(area, LARGE, 2 * PASS);
	sum = finish(r);
	for_each_sample(r, s)
		ASSERT_TRUE(s->flags & MEMPROF_SAMPLE_MISS);
	EXPECT_GE(20, samples_in(r, &loads, 0));
	EXPECT_LE(140, samples_in(r, &other_loads, 0));
	EXPECT_LE(100, sum.levels[MEMPROF_LEVEL_L1]);
}

TEST_F(keep, totals_count_without_a_ring)
{
	void *area = large_area(remote_node(), 0, MADV_HUGEPAGE);
	int context = start(0, IBS());
	struct memprof_sum sum;

	loads.run(area, LARGE, 2 * PASS);
	work(&stores, 1000);
	sum = stop(context);
	EXPECT_EQ(sum.taken, sum.filtered);
	EXPECT_EQ(0, sum.kept + sum.lost);
	EXPECT_LE(140, sum.loads);
	EXPECT_LE(140, sum.remote);
	EXPECT_LE(100, sum.stores);
	EXPECT_LE(100, sum.latency_samples);
	EXPECT_LT(sum.latency_samples, sum.latency);
}

SUITE(filters, NEEDS_IBS);

/* The hardware drops what does not match, so the driver takes no sample for it. */
static void expect_filter(struct __test_metadata *_metadata, __u32 feature,
			  struct memprof_control *c)
{
	struct rings *r = rings_open(MIB, 0, 0);
	int context = must(creat_context(0));
	void *area;

	c->flags |= MEMPROF_F_RINGS;
	c->rings_fd = r->fd;
	if (!(read_info().features & feature)) {
		EXPECT_EQ(-EOPNOTSUPP, control(context, c));
		return;
	}
	area = large_area(remote_node(), 0, MADV_HUGEPAGE);
	ASSERT_EQ(0, control(context, c));
	EXPECT_EQ(c->min_latency, read_control(context).min_latency);
	work(&loads, 1000);
	other_loads.run(area, LARGE, 2 * PASS);
	finish(r);
	EXPECT_GE(20, samples_in(r, &loads, 0));
	EXPECT_LE(100, samples_in(r, &other_loads, 0));
	for_each_sample(r, s) {
		ASSERT_TRUE(s->flags & MEMPROF_SAMPLE_MISS);
		ASSERT_LE(c->min_latency, s->latency);
	}
}

TEST_F(filters, l3_misses_or_eopnotsupp)
{
	expect_filter(_metadata, MEMPROF_HAS_L3_MISS_FILTER, IBS(.flags = MEMPROF_F_L3_MISS_ONLY));
}

TEST_F(filters, latency_or_eopnotsupp)
{
	expect_filter(_metadata, MEMPROF_HAS_LATENCY_FILTER, IBS(.min_latency = 128));
}

SUITE(period, NEEDS_IBS);

/*
 * An interrupt moves the count of the loop's samples by less than one, either
 * way. Even one interrupt for each of 10,000 samples would give a deviation of
 * under 0.5%.
 */
static void expect_estimate(struct __test_metadata *_metadata, __u32 period)
{
	const unsigned long samples = 10000, rounded = period & ~15;
	struct rings *r = rings_open(2 * MIB, 0, 0);

	start(0, IBS(INTO(r, 0), .period = period));
	work(&loads, (__u64)samples * rounded / PERIOD);
	EXPECT_EQ(0, finish(r).lost);
	EXPECT_NEAR(samples, samples_in(r, &loads, 0), 3);
	TH_LOG("%lu samples for %lu", samples_in(r, &loads, 0), samples);
}

TEST_F(period, the_smallest_estimates_the_ops)
{
	expect_estimate(_metadata, PERIOD);
}

TEST_F(period, an_odd_one_estimates_the_ops)
{
	expect_estimate(_metadata, 3011);
}

/*
 * The kernel's own ops count too, so only the user's set the upper bound. A unit with a narrow
 * count cannot restore it, so each preemption is a draw: it gets the same work, in more periods.
 */
TEST_F(period, the_largest_estimates_the_ops)
{
	unsigned long period = read_info().max_period, ops = 400 * MIB, samples = ops / period;
	struct rings *r = rings_open(64 * KIB, 0, 0);
	__u32 mark = withheld_ops();
	struct memprof_sum sum;

	start(0, IBS(INTO(r, 0), .period = period));
	for (; ops >= 64; ops = ops_to_make_up(&mark))
		spin(ops);
	sum = finish(r);
	EXPECT_LE(samples - samples / 25, sum.taken);
	EXPECT_GE(samples + samples / 25 + 2, sum.kept);
	TH_LOG("%llu samples for %lu", sum.kept, samples);
}

TEST_F(period, can_count_cycles)
{
	struct rings *r = rings_open(MIB, 0, 0);
	int context = start(0, IBS(INTO(r, MEMPROF_F_CYCLES), .period = 16 * PERIOD));

	EXPECT_TRUE(read_control(context).flags & MEMPROF_F_CYCLES);
	until(samples_in(r, &loads, 0) >= 50) {
		work_loads(1000);
		drain(r);
	}
}

SUITE(chains, NEEDS_IBS);

/* The registers are those of the interrupt, which may come just after the loop. */
static void expect_chains(struct __test_metadata *_metadata, const struct rings *r,
			  const struct target_report *work, int depth, int limit)
{
	int known = depth + 1 < limit ? depth + 1 : limit;
	unsigned long count = 0, right = 0;

	for_each_sample(r, s) {
		int same = 0;

		ASSERT_GE(limit, s->nr_callers);
		if (s->ip < work->access || s->ip >= work->end)
			continue;
		while (same < known && same < s->nr_callers &&
		       callers(s)[same] == (same ? work->nest_return : work->loop_return))
			same++;
		count++;
		right += same == known;
	}
	EXPECT_LE(TARGET_SAMPLES / 2, count);
	EXPECT_LE(count, right + 1);
}

static void expect_own_chains(struct __test_metadata *_metadata, int depth, int max_callers)
{
	struct target_report work = { address(loads.access), address(loads.end) };
	struct rings *r = rings_open(MIB, 0, 0);

	start(0, IBS(INTO(r, MEMPROF_F_CALLERS), .max_callers = max_callers));
	nest(depth, TARGET_SAMPLES);
	finish(r);
	work.loop_return = address(loop_return);
	work.nest_return = address(nest_return);
	expect_chains(_metadata, r, &work, depth, max_callers ?: MEMPROF_MAX_CALLERS);
}

TEST_F(chains, are_innermost_first)
{
	expect_own_chains(_metadata, 5, 0);
}

TEST_F(chains, end_at_max_callers)
{
	expect_own_chains(_metadata, 5, 2);
}

TEST_F(chains, end_at_the_limit)
{
	expect_own_chains(_metadata, 200, 0);
}

TEST_F(chains, of_a_32_bit_program)
{
	struct rings *r = rings_open(MIB, 0, 0);
	int program = open_program("target_32");
	struct puppet child = fork_puppet();
	struct target_report work;

	start(child.tid, IBS(INTO(r, MEMPROF_F_CALLERS | MEMPROF_F_START_ON_EXEC)));
	work = exec_target(&child, program);
	finish(r);
	expect_chains(_metadata, r, &work, TARGET_DEPTH, MEMPROF_MAX_CALLERS);
	for_each_sample(r, s)
		ASSERT_EQ(0, (s->ip | s->addr | s->sp) >> 32);
}

TEST_HARNESS_MAIN
