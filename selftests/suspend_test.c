// SPDX-License-Identifier: GPL-2.0
/* This program suspends the machine to RAM, so it is run only by name. */
#include "lib/suite.h"

#define ALARM	"/sys/class/rtc/rtc0/wakealarm"

SUITE(suspend, NEEDS_IBS);

static void expect_samples_after_suspend(struct __test_metadata *_metadata, struct rings *r)
{
	struct memprof_sum sum;

	must(write_text("/sys/power/mem_sleep", "deep"));
	must(write_text(ALARM, "0"));
	/* Long enough not to ring on the way down. The emulated machine is woken at once. */
	must(write_text(ALARM, "+120"));
	must(write_text("/sys/power/state", "mem"));
	must(write_text(ALARM, "0"));
	discard(r);
	work(&loads, 1600);
	pin(1);
	work(&stores, 1600);
	sum = finish(r);
	EXPECT_BALANCED(sum);
	EXPECT_LE(90, samples_in(r, &loads, 0));
	EXPECT_LE(90, samples_in(r, &stores, 0));
	EXPECT_FALSE(ibs_enabled(0) || ibs_enabled(1));
}

TEST_F(suspend, global_mode_goes_on)
{
	struct rings *r = rings_open(4 * MIB, 0, 0);

	start_global(r->fd, 2, IBS(.period = 16 * PERIOD));
	expect_samples_after_suspend(_metadata, r);
}

TEST_F(suspend, the_thread_that_suspends_is_still_sampled)
{
	struct rings *r = rings_open(4 * MIB, 0, 0);

	start(0, IBS(INTO(r, 0), .period = 16 * PERIOD));
	expect_samples_after_suspend(_metadata, r);
}

TEST_HARNESS_MAIN
