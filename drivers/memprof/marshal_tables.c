// SPDX-License-Identifier: GPL-2.0
/* The layouts of the marshalled structures. A tag is never changed or reused. */

#include "marshal.h"

#define ARRAY(tag, type, member, element, count) \
	{ tag, offsetof(struct type, member), sizeof(element), count }
#define NUMBER(tag, type, member, element) ARRAY(tag, type, member, element, 1)
#define NESTED(tag, type, member, layout) \
	{ tag, offsetof(struct type, member), 0, 0, &(layout) }

#define LAYOUT(type, table) \
	{ sizeof(struct type), sizeof(table) / sizeof(struct memprof_field), table }

static const struct memprof_field info_fields[] = {
	NUMBER(0, memprof_info, abi_version, __u32),
	NUMBER(1, memprof_info, engines, __u32),
	NUMBER(2, memprof_info, features, __u32),
	NUMBER(3, memprof_info, ibs_caps, __u32),
	NUMBER(4, memprof_info, errata, __u32),
	NUMBER(5, memprof_info, cpu_family, __u32),
	NUMBER(6, memprof_info, cpu_model, __u32),
	NUMBER(7, memprof_info, cpu_khz, __u32),
	NUMBER(8, memprof_info, nr_cpus, __u32),
	NUMBER(9, memprof_info, clock, __u32),
	NUMBER(10, memprof_info, min_period, __u32),
	NUMBER(11, memprof_info, max_period, __u32),
	NUMBER(12, memprof_info, min_timer_period, __u32),
	NUMBER(13, memprof_info, max_timer_period, __u32),
	NUMBER(14, memprof_info, max_cpu_percent, __u32),
	NUMBER(15, memprof_info, busy, __u32),
};

const struct memprof_layout memprof_info_layout = LAYOUT(memprof_info, info_fields);

static const struct memprof_field control_fields[] = {
	NUMBER(0, memprof_control, engine, __u32),
	NUMBER(1, memprof_control, flags, __u32),
	NUMBER(2, memprof_control, period, __u64),
	NUMBER(3, memprof_control, keep, __u32),
	NUMBER(4, memprof_control, rings_fd, __u32),
	NUMBER(5, memprof_control, cgroup_fd, __u32),
	NUMBER(6, memprof_control, preserve, __u32),
	NUMBER(7, memprof_control, signal, __u32),
	NUMBER(8, memprof_control, signal_after, __u32),
	NUMBER(9, memprof_control, min_latency, __u32),
	NUMBER(10, memprof_control, max_callers, __u32),
};

const struct memprof_layout memprof_control_layout = LAYOUT(memprof_control, control_fields);

static const struct memprof_field sum_fields[] = {
	NUMBER(0, memprof_sum, run_ns, __u64),
	NUMBER(1, memprof_sum, throttled_ns, __u64),
	NUMBER(2, memprof_sum, forbidden_ns, __u64),
	NUMBER(3, memprof_sum, handler_ns, __u64),
	NUMBER(4, memprof_sum, throttles, __u64),
	NUMBER(5, memprof_sum, stalls, __u64),
	NUMBER(6, memprof_sum, taken, __u64),
	NUMBER(7, memprof_sum, kept, __u64),
	NUMBER(8, memprof_sum, filtered, __u64),
	NUMBER(9, memprof_sum, lost, __u64),
	NUMBER(10, memprof_sum, unresolved, __u64),
	NUMBER(11, memprof_sum, loads, __u64),
	NUMBER(12, memprof_sum, stores, __u64),
	NUMBER(13, memprof_sum, local, __u64),
	NUMBER(14, memprof_sum, remote, __u64),
	NUMBER(15, memprof_sum, latency, __u64),
	NUMBER(16, memprof_sum, latency_samples, __u64),
	ARRAY(17, memprof_sum, levels, __u64, MEMPROF_MAX_LEVELS),
	NUMBER(18, memprof_sum, state, __u64),
	NUMBER(19, memprof_sum, members, __u64),
	NUMBER(20, memprof_sum, missed_threads, __u64),
	NUMBER(21, memprof_sum, foreign, __u64),
};

const struct memprof_layout memprof_sum_layout = LAYOUT(memprof_sum, sum_fields);

static const struct memprof_field cpu_state_fields[] = {
	NUMBER(0, memprof_cpu_state, cpu, __u32),
	NESTED(0x100, memprof_cpu_state, control, memprof_control_layout),
	NESTED(0x200, memprof_cpu_state, sum, memprof_sum_layout),
};

const struct memprof_layout memprof_cpu_state_layout = LAYOUT(memprof_cpu_state, cpu_state_fields);

static const struct memprof_field rings_fields[] = {
	ARRAY(0, memprof_rings, size, __u32, MEMPROF_MAX_RING_KINDS),
	NUMBER(1, memprof_rings, wakeup_percent, __u32),
	NUMBER(2, memprof_rings, flags, __u32),
	NUMBER(3, memprof_rings, nr_cpus, __u32),
	NUMBER(4, memprof_rings, nr_kinds, __u32),
	NUMBER(5, memprof_rings, control_size, __u64),
	NUMBER(6, memprof_rings, data_offset, __u64),
	NUMBER(7, memprof_rings, cpu_stride, __u64),
	ARRAY(8, memprof_rings, offset, __u64, MEMPROF_MAX_RING_KINDS),
};

const struct memprof_layout memprof_rings_layout = LAYOUT(memprof_rings, rings_fields);
