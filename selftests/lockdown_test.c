// SPDX-License-Identifier: GPL-2.0
/* Lockdown lasts until the next boot, so this program is run only by name. */
#include "lib/suite.h"

#define LOCKDOWN	"/sys/kernel/security/lockdown"

SUITE(lockdown, NEEDS_IBS);

TEST_F(lockdown, confidentiality_leaves_even_root_with_user_samples)
{
	struct rings *r;
	int context;

	must(write_text(LOCKDOWN, "integrity"));
	EXPECT_EQ(MEMPROF_RINGS_PRIVILEGED, rings_open(0, 0, 0)->shape.flags);

	must(write_text(LOCKDOWN, "confidentiality"));
	r = rings_open(MIB, 0, 0);
	context = must(creat_context(0));
	EXPECT_EQ(0, r->shape.flags);
	EXPECT_EQ(-EACCES, control(context, IBS(.flags = MEMPROF_F_KERNEL)));
	EXPECT_EQ(-EACCES, control(context, IBS(.flags = MEMPROF_F_PHYS)));
	EXPECT_EQ(-EACCES, global_control(r->fd, 0, IBS(.flags = MEMPROF_F_KERNEL)));
	EXPECT_EQ(0, control(context, IBS(INTO(r, 0))));
	work_loads(100);
	finish(r);
	EXPECT_LE(90, samples_in(r, &loads, 0));
}

TEST_HARNESS_MAIN
