/* SPDX-License-Identifier: GPL-2.0 */
/* The administrator's settings under /sys/kernel/memprof. Read them with READ_ONCE(). */
#ifndef MEMPROF_SETTINGS_H
#define MEMPROF_SETTINGS_H

#include <linux/cpumask.h>

#define MEMPROF_MAX_TIMER_PERIOD	1000000000

extern unsigned int memprof_min_period;
extern unsigned int memprof_min_timer_period;
extern unsigned int memprof_max_cpu_percent;
extern struct cpumask memprof_forbidden;

int memprof_settings_init(void);

#endif
