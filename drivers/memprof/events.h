/* SPDX-License-Identifier: GPL-2.0 */
/* The records that say what became of tasks and address spaces. Most come from hooks. */
#ifndef MEMPROF_EVENTS_H
#define MEMPROF_EVENTS_H

#include "ringset.h"

void memprof_report_totals(struct memprof_ringset *set, struct task_struct *task,
			   const struct memprof_sum *sum);
void memprof_report_detach(struct memprof_ringset *set);

#endif
