// SPDX-License-Identifier: GPL-2.0
/* Brings memprof up at boot, and proves the ABI's sizes at compile time. */

#include <linux/build_bug.h>
#include <linux/init.h>
#include <linux/printk.h>

#include "cpu.h"
#include "engine.h"
#include "settings.h"

static_assert(sizeof(struct memprof_sum) == 512);
static_assert(sizeof(struct memprof_state_page) == 528);
static_assert(sizeof(struct memprof_ring_control) == 128);
static_assert(sizeof(struct memprof_record) == 24);
static_assert(sizeof(struct memprof_record_lost) == 32);
static_assert(sizeof(struct memprof_record_sample) == 96);
static_assert(sizeof(struct memprof_record_map) == 72);
static_assert(sizeof(struct memprof_record_unmap) == 40);
static_assert(sizeof(struct memprof_record_remap) == 56);
static_assert(sizeof(struct memprof_record_comm) == 40);
static_assert(sizeof(struct memprof_record_fork) == 72);
static_assert(sizeof(struct memprof_record_exit) == 32);
static_assert(sizeof(struct memprof_record_totals) == 536);
static_assert(sizeof(struct memprof_record_touch) == 48);

static int __init memprof_init(void)
{
	int err;

	memprof_ibs_init();
	if (IS_ENABLED(CONFIG_MEMPROF_TIMER))
		memprof_timer_init();
	if (IS_ENABLED(CONFIG_MEMPROF_INIT_TESTS))
		memprof_init_tests();

	/* The sysfs files come last: they tell user space that the call is there. */
	err = memprof_cpus_init() ?: memprof_settings_init();
	if (err)
		pr_err("cannot start: error %d\n", err);
	return err;
}

/* After perf's IBS driver, which is a device initcall and sets up the interrupt. */
late_initcall(memprof_init);
