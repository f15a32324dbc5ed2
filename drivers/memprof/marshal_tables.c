// SPDX-License-Identifier: GPL-2.0
/* The layouts of the marshalled structures. A tag is never changed or reused. */

#include "marshal.h"

#define MEMBER_SIZE(type, member) sizeof(((struct type *)NULL)->member)

#define NUMBER(tag, type, member) \
	{ tag, offsetof(struct type, member), MEMBER_SIZE(type, member), 1 }
#define ARRAY(tag, type, member, count) \
	{ tag, offsetof(struct type, member), MEMBER_SIZE(type, member) / (count), count }
#define NESTED(tag, type, member, layout) \
	{ tag, offsetof(struct type, member), 0, 0, &(layout) }

#define LAYOUT(type, table) \
	{ sizeof(struct type), sizeof(table) / sizeof(struct memprof_field), table }

static const struct memprof_field info_fields[] = {
	NUMBER(0, memprof_info, abi_version),
	NUMBER(1, memprof_info, engines),
	NUMBER(2, memprof_info, features),
	NUMBER(3, memprof_info, ibs_caps),
	NUMBER(4, memprof_info, errata),
	NUMBER(5, memprof_info, cpu_family),
	NUMBER(6, memprof_info, cpu_model),
	NUMBER(7, memprof_info, cpu_khz),
	NUMBER(8, memprof_info, nr_cpus),
	NUMBER(9, memprof_info, clock),
	NUMBER(10, memprof_info, min_period),
	NUMBER(11, memprof_info, max_period),
	NUMBER(12, memprof_info, min_timer_period),
	NUMBER(13, memprof_info, max_timer_period),
	NUMBER(14, memprof_info, max_cpu_percent),
	NUMBER(15, memprof_info, busy),
};

const struct memprof_layout memprof_info_layout = LAYOUT(memprof_info, info_fields);

static const struct memprof_field control_fields[] = {
	NUMBER(0, memprof_control, engine),
	NUMBER(1, memprof_control, flags),
	NUMBER(2, memprof_control, period),
	NUMBER(3, memprof_control, keep),
	NUMBER(4, memprof_control, rings_fd),
	NUMBER(5, memprof_control, cgroup_fd),
	NUMBER(6, memprof_control, preserve),
	NUMBER(7, memprof_control, signal),
	NUMBER(8, memprof_control, signal_after),
	NUMBER(9, memprof_control, min_latency),
	NUMBER(10, memprof_control, max_callers),
};

const struct memprof_layout memprof_control_layout = LAYOUT(memprof_control, control_fields);

static const struct memprof_field sum_fields[] = {
	NUMBER(0, memprof_sum, run_ns),
	NUMBER(1, memprof_sum, throttled_ns),
	NUMBER(2, memprof_sum, forbidden_ns),
	NUMBER(3, memprof_sum, handler_ns),
	NUMBER(4, memprof_sum, throttles),
	NUMBER(5, memprof_sum, taken),
	NUMBER(6, memprof_sum, kept),
	NUMBER(7, memprof_sum, filtered),
	NUMBER(8, memprof_sum, lost),
	NUMBER(9, memprof_sum, unresolved),
	NUMBER(10, memprof_sum, loads),
	NUMBER(11, memprof_sum, stores),
	NUMBER(12, memprof_sum, local),
	NUMBER(13, memprof_sum, remote),
	NUMBER(14, memprof_sum, latency),
	NUMBER(15, memprof_sum, latency_samples),
	ARRAY(16, memprof_sum, levels, MEMPROF_MAX_LEVELS),
	NUMBER(17, memprof_sum, state),
	NUMBER(18, memprof_sum, members),
	NUMBER(19, memprof_sum, missed_threads),
};

const struct memprof_layout memprof_sum_layout = LAYOUT(memprof_sum, sum_fields);

static const struct memprof_field cpu_state_fields[] = {
	NUMBER(0, memprof_cpu_state, cpu),
	NESTED(0x100, memprof_cpu_state, control, memprof_control_layout),
	NESTED(0x200, memprof_cpu_state, sum, memprof_sum_layout),
};

const struct memprof_layout memprof_cpu_state_layout = LAYOUT(memprof_cpu_state, cpu_state_fields);

static const struct memprof_field rings_fields[] = {
	ARRAY(0, memprof_rings, size, MEMPROF_MAX_RING_KINDS),
	NUMBER(1, memprof_rings, wakeup_percent),
	NUMBER(2, memprof_rings, flags),
	NUMBER(3, memprof_rings, nr_cpus),
	NUMBER(4, memprof_rings, nr_kinds),
	NUMBER(5, memprof_rings, control_size),
	NUMBER(6, memprof_rings, data_offset),
	NUMBER(7, memprof_rings, cpu_stride),
	ARRAY(8, memprof_rings, offset, MEMPROF_MAX_RING_KINDS),
};

const struct memprof_layout memprof_rings_layout = LAYOUT(memprof_rings, rings_fields);
