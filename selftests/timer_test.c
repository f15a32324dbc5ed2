// SPDX-License-Identifier: GPL-2.0
/* The timer engine behind the same commands. Its rate is the clock's, so none is asserted. */
#include "lib/suite.h"

#define TIMER(...)	IBS(.engine = MEMPROF_ENGINE_TIMER, .period = TIMER_PERIOD, __VA_ARGS__)
#define WANTED		40

SUITE(timer, NEEDS_TIMER);

TEST_F(timer, refuses_what_it_cannot_do)
{
	struct memprof_info info = (set(SETTING("min_timer_period"), "500000"), read_info());
	int context = must(creat_context(0));

	EXPECT_EQ(-ERANGE, control(context, TIMER(.period = 499999)));
	EXPECT_EQ(-ERANGE, control(context, TIMER(.period = info.max_timer_period + 1ULL)));
	EXPECT_EQ(-EOPNOTSUPP, control(context, TIMER(.flags = MEMPROF_F_CYCLES)));
	EXPECT_EQ(-EOPNOTSUPP, control(context, TIMER(.flags = MEMPROF_F_L3_MISS_ONLY)));
	EXPECT_EQ(-EOPNOTSUPP, control(context, TIMER(.min_latency = 128)));
	EXPECT_EQ(0, control(context, TIMER(.period = info.max_timer_period)));
	EXPECT_EQ(0, control(context, TIMER(.period = 5000001)));
	EXPECT_EQ(5000001, read_control(context).period);
}

static void work_until_sampled(struct rings *r, void *area)
{
	until(samples_in(r, &stores, gettid()) >= WANTED) {
		stores.run(area, PAGE, 1000000);
		drain(r);
	}
}

TEST_F(timer, gives_a_user_the_address_and_the_node)
{
	int node = pin(1), cpu_node = pin(0);
	void *area = map_on_node(PAGE, node, MAP_PRIVATE, MADV_NORMAL);
	struct rings *r = (become(ALICE), rings_open(256 * KIB, 0, 0));
	struct memprof_sum sum;

	populate(area, PAGE);
	start(0, TIMER(INTO(r, 0), .keep = MEMPROF_KEEP_MEMORY));
	work_until_sampled(r, area);
	sum = finish(r);
	EXPECT_BALANCED(sum);
	EXPECT_EQ(sum.kept, r->count[MEMPROF_RECORD_SAMPLE]);
	for_each_sample(r, s) {
		ASSERT_EQ(0, (s->ip | s->addr | s->sp | s->data[0]) >> 63);
		ASSERT_EQ(0, s->phys | s->latency | s->level);
		ASSERT_EQ(MEMPROF_SAMPLE_TIMER,
			  s->flags & (MEMPROF_SAMPLE_TIMER | MEMPROF_SAMPLE_IBS));
		if (!in_loop(&stores, s->ip))
			continue;
		ASSERT_EQ(MEMPROF_OP_STORE, s->op);
		ASSERT_TRUE(within(s->addr, area, PAGE));
		ASSERT_EQ(node, s->node);
		ASSERT_EQ(cpu_node, s->cpu_node);
	}
}

TEST_F(timer, serves_global_mode_across_hotplug)
{
	void *area = map_anonymous(PAGE, MAP_PRIVATE | MAP_POPULATE);
	struct rings *r = rings_open(MIB, 0, 0);

	start_global(r->fd, 2, TIMER());
	EXPECT_EQ(-EBUSY, control(must(creat_context(0)), TIMER()));
	set(CPU1_ONLINE, "0");
	set(CPU1_ONLINE, "1");
	pin(1);
	work_until_sampled(r, area);
	EXPECT_EQ(finish(r).kept, r->count[MEMPROF_RECORD_SAMPLE]);
}

TEST_HARNESS_MAIN
