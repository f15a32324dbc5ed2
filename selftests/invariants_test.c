// SPDX-License-Identifier: GPL-2.0
/*
 * What holds however the hardware misbehaves: samples have the right owner,
 * nothing leaks, and the counts add up.
 */
#include <sys/auxv.h>

#include "lib/emulator.h"
#include "lib/suite.h"
#include "lib/validity.h"

/* Enough for even the rarest misbehaviour to happen several times. */
#define WANTED		3000

static const struct loop *const loops[] = { &loads, &stores, &other_loads };
static bool *done;

/* Turns are about one period long, so that many a sample is due at a switch. */
static long take_turns(long which)
{
	static char line[LINE];

	for (unsigned long turn = 0; !__atomic_load_n(done, __ATOMIC_RELAXED); turn++) {
		loops[which]->run(line, LINE, 1 + turn * 37 % (2 * PERIOD / LOOP_OPS));
		sched_yield();
	}
	return 0;
}

/* Lets three processes take turns on CPU 0 until the first two have enough samples. */
static void race(struct rings *r, const struct puppet *children)
{
	for (int i = 0; i < 3; i++)
		tell(&children[i], take_turns, i);
	pin(1);
	until(samples_in(r, loops[0], 0) >= 500 && samples_in(r, loops[1], 0) >= 500) {
		usleep(20000);
		drain(r);
	}
	__atomic_store_n(done, true, __ATOMIC_RELAXED);
	for (int i = 0; i < 3; i++)
		answer(&children[i]);
	finish(r);
}

static void fork_three(struct puppet *children)
{
	done = map_anonymous(PAGE, MAP_SHARED);
	for (int i = 0; i < 3; i++)
		children[i] = fork_puppet();
}

SUITE(attribution, NEEDS_IBS);

TEST_F(attribution, threads_never_get_each_others_samples)
{
	struct rings *r = rings_open(MIB, 0, 0);
	struct puppet children[3];

	fork_three(children);
	for (int i = 0; i < 2; i++)
		start(children[i].tid, IBS(INTO(r, i ? MEMPROF_F_KERNEL : 0)));
	race(r, children);
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(samples_in(r, loops[i], 0), samples_in(r, loops[i], children[i].tid));
	EXPECT_EQ(0, samples_in(r, loops[2], 0));
	for_each_sample(r, s) {
		ASSERT_TRUE(s->record.tid == children[0].tid || s->record.tid == children[1].tid);
		ASSERT_TRUE(s->record.tid == children[1].tid || !(s->ip >> 63));
	}
}

TEST_F(attribution, global_mode_names_the_thread_that_ran_the_op)
{
	struct rings *r = rings_open(MIB, 0, 0);
	struct puppet children[3];

	fork_three(children);
	start_global(r->fd, 1, IBS());
	race(r, children);
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(samples_in(r, loops[i], 0), samples_in(r, loops[i], children[i].tid));
}

SUITE(leaks, NEEDS_IBS);

/* Samples hits, misses, stores, prefetches and system calls. */
static struct rings *sample_a_mixture(__u32 flags)
{
	void *area = map_on_node(8 * MIB, 0, MAP_PRIVATE, MADV_HUGEPAGE);
	struct rings *r = rings_open(256 * KIB, 0, 0);
	int context;

	populate(area, 8 * MIB);
	context = start(0, IBS(INTO(r, flags | MEMPROF_F_CALLERS), .max_callers = 4));
	until(r->count[MEMPROF_RECORD_SAMPLE] >= WANTED && samples_in(r, &other_loads, 0)) {
		work(&loads, 100);
		work(&stores, 100);
		other_loads.run(area, 8 * MIB, 8 * MIB / LINE);
		prefetches.run(area, 8 * MIB, MIB / LINE);
		make_syscalls(300);
		drain(r);
	}
	stop(context);
	drain(r);
	return r;
}

TEST_F(leaks, a_user_gets_the_node_and_nothing_of_the_kernel)
{
	struct rings *r = (become(ALICE), sample_a_mixture(0));
	struct memprof_info info = read_info();
	struct memprof_sum sum = read_sum(r->fd);
	unsigned long accesses = 0, with_node = 0;

	for_each_sample(r, s) {
		ASSERT_STREQ("", privileged_field(s));
		ASSERT_STREQ("", stale_field(s, &info));
		accesses += s->op != MEMPROF_OP_OTHER;
		with_node += s->node >= 0;
	}
	EXPECT_LT(0, with_node);
	EXPECT_LT(0, sum.filtered);
	/* What was withheld must not show in the totals either. */
	EXPECT_EQ(0, sum.lost);
	EXPECT_EQ(accesses, sum.loads + sum.stores);
	EXPECT_EQ(with_node, sum.local + sum.remote);
}

TEST_F(leaks, root_gets_nothing_stale_either)
{
	struct rings *r = sample_a_mixture(MEMPROF_F_KERNEL | MEMPROF_F_PHYS);
	struct memprof_info info = read_info();

	for_each_sample(r, s) {
		ASSERT_STREQ("", stale_field(s, &info));
		ASSERT_EQ(0, s->sp >> 63);
	}
}

TEST_F(leaks, each_privileged_flag_gives_only_its_own)
{
	struct rings *r = sample_a_mixture(MEMPROF_F_KERNEL);

	for_each_sample(r, s)
		ASSERT_EQ(0, s->phys);
	must(memprof(MEMPROF_UNLINK, must(open_context(0)), NULL));
	r = sample_a_mixture(MEMPROF_F_PHYS);
	for_each_sample(r, s)
		ASSERT_EQ(0, (s->ip | s->addr) >> 63);
}

extern const char forged_loop[];

static void __attribute__((noipa)) spin_with_frame_pointer(unsigned long frame)
{
	unsigned long rounds = 100 * PERIOD / 2;

	asm volatile("xchg %1, %%rbp; forged_loop: dec %0; jnz forged_loop; xchg %1, %%rbp"
		     : "+c" (rounds), "+d" (frame) : : "cc");
}

/* Returns the percentage of the loop's samples that have a call chain. */
static int percent_with_callers(struct rings *r, unsigned long frame)
{
	unsigned long seen = 0, with_callers = 0;

	until(seen >= 200) {
		discard(r);
		spin_with_frame_pointer(frame);
		drain(r);
		for_each_sample(r, s) {
			seen += within(s->ip, forged_loop, 5);
			with_callers += within(s->ip, forged_loop, 5) && s->nr_callers;
		}
	}
	return 100 * with_callers / seen;
}

/* An interrupt that comes after the loop's end finds the true frames. */
#define FEW_PERCENT	25

TEST_F(leaks, a_forged_frame_pointer_reads_nothing_of_the_kernel)
{
	/* The kernel's text, the direct map, a hole, the end of user space, and no page. */
	const __u64 frames[] = {
		0xffffffff81000000, 0xffff888000100000, 0x8000000000000000, 0x7ffffffff000 - 4, 8
	};
	struct rings *r = (become(ALICE), rings_open(256 * KIB, 0, 0));

	start(0, IBS(INTO(r, MEMPROF_F_CALLERS)));
	for (int i = 0; i < ARRAY_SIZE(frames); i++)
		EXPECT_GT(FEW_PERCENT, percent_with_callers(r, frames[i]));
}

static long chase_from_thread(long frame)
{
	struct rings *r = rings_open(256 * KIB, 0, 0);
	int context = start(0, IBS(INTO(r, MEMPROF_F_CALLERS)));
	int percent = percent_with_callers(r, frame);

	must(memprof(MEMPROF_UNLINK, context, NULL));
	return percent;
}

/* The vDSO's data is mapped as a device is, and lies above the stack of a later thread. */
TEST_F(leaks, a_stray_frame_pointer_reads_no_device)
{
	const __u64 *frame = (const __u64 *)(getauxval(AT_SYSINFO_EHDR) - 4 * PAGE);
	struct puppet thread = thread_puppet();
	__u64 copy[2];

	while (!frame[1] || frame[1] >> 46)
		frame++;
	memcpy(copy, frame, sizeof(copy));
	EXPECT_LT(100 - FEW_PERCENT, ask(&thread, chase_from_thread, (long)copy));
	EXPECT_GT(FEW_PERCENT, ask(&thread, chase_from_thread, (long)frame));
}

SUITE(accounting, NEEDS_IBS);

TEST_F(accounting, every_sample_is_kept_filtered_or_lost)
{
	struct rings *r = rings_open(16 * KIB, 64 * KIB, 0);
	struct puppet children[] = { fork_puppet(), fork_puppet() };
	struct memprof_sum sum;
	__u64 lost = 0, taken = 0;

	for (int i = 0; i < 2; i++) {
		ask(&children[i], move_to_cpu, i);
		start(children[i].tid, IBS(INTO(r, MEMPROF_F_TOTALS), .keep = i));
		tell(&children[i], keep_working, 0);
	}
	for (int round = 0; round < 5; round++) {
		until((sum = read_sum(r->fd)).lost > lost)
			nap();
		EXPECT_BALANCED(sum);
		lost = sum.lost;
		drain(r);
	}
	sum = finish(r);
	stop_working();
	EXPECT_BALANCED(sum);
	EXPECT_EQ(sum.kept, r->count[MEMPROF_RECORD_SAMPLE]);
	EXPECT_EQ(sum.lost, ring_control(r, 0, MEMPROF_RING_SAMPLES)->lost +
			    ring_control(r, 1, MEMPROF_RING_SAMPLES)->lost);
	for_each_record(r, MEMPROF_RECORD_TOTALS, memprof_record_totals, totals)
		taken += totals->sum.taken;
	EXPECT_EQ(sum.taken, taken);
}

/* Every late interrupt must be claimed, which the kernel's log shows. */
TEST_F(accounting, stopping_at_any_count_leaves_the_hardware_off)
{
	struct rings *r = rings_open(4 * MIB, 0, 0);
	int context = must(creat_context(0));

	for (int round = 0; round < 300; round++) {
		must(control(context, IBS(INTO(r, 0))));
		spin(64 + round * 7);
		must(control(context, EMPTY()));
		work(&stores, 3);
	}
	EXPECT_FALSE(ibs_enabled(0));
	EXPECT_EQ(finish(r).kept, r->count[MEMPROF_RECORD_SAMPLE]);
	EXPECT_EQ(0, samples_in(r, &stores, 0));
}

/*
 * The hostile model loses one interrupt in 512. The few switches that the fair server forces would
 * rescue some hundred samples each. The watchdog does that every 4 ms, and the work takes 150 ms
 * even at an instruction a nanosecond.
 */
TEST_F(accounting, a_cpu_that_never_switches_goes_on_sampling)
{
	struct sched_param priority = { 1 };
	__u32 mark = withheld_ops();
	int context = start(0, IBS());
	const struct memprof_state_page *page = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, context, 0);

	ASSERT_NE(MAP_FAILED, page);
	must(sched_setscheduler(0, SCHED_FIFO, &priority));
	spin(150000 * PERIOD);
	EXPECT_LE(8000, page->sum.taken);
	/* Real hardware may stall too, but it cannot be made to. */
	if (withheld_ops() != mark)
		EXPECT_LT(0, page->sum.stalls);
}

TEST_HARNESS_MAIN
