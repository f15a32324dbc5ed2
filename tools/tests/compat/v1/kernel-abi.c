// SPDX-License-Identifier: GPL-2.0
/* What <linux/memprof.h> promised in version 1, to 32-bit and 64-bit programs alike. */
#include <linux/memprof.h>

#include "../frozen.h"

CONSTANT(MEMPROF_ABI_VERSION, 1);
CONSTANT(MEMPROF_ABI, 0);
CONSTANT(MEMPROF_INFO, 1);
CONSTANT(MEMPROF_CPUS, 2);
CONSTANT(MEMPROF_CPUS_FORBIDDEN, 3);
CONSTANT(MEMPROF_CREAT, 6);
CONSTANT(MEMPROF_OPEN, 7);
CONSTANT(MEMPROF_READ_SUM, 8);
CONSTANT(MEMPROF_UNLINK, 9);
CONSTANT(MEMPROF_CONTROL, 10);
CONSTANT(MEMPROF_IRESUME, 11);
CONSTANT(MEMPROF_READ_CONTROL, 12);
CONSTANT(MEMPROF_GLOBAL_CONTROL, 16);
CONSTANT(MEMPROF_GLOBAL_READ, 17);
CONSTANT(MEMPROF_GLOBAL_STOP, 18);
CONSTANT(MEMPROF_GLOBAL_START, 19);
CONSTANT(MEMPROF_RINGS_CREATE, 32);
CONSTANT(MEMPROF_RINGS_STOP, 33);

SIZE(memprof_cpu_mask, 4);
FIELD(memprof_cpu_mask, nrwords, 0, 4);
FIELD(memprof_cpu_mask, mask[0], 4, 4);

SIZE(memprof_buffer, 8);
FIELD(memprof_buffer, rdsize, 0, 4);
FIELD(memprof_buffer, wrsize, 4, 4);
FIELD(memprof_buffer, words[0], 8, 4);

CONSTANT(MEMPROF_MAX_WORDS, 1024);
CONSTANT(MEMPROF_ENGINE_NONE, 0);
CONSTANT(MEMPROF_ENGINE_IBS, 1);
CONSTANT(MEMPROF_ENGINE_TIMER, 2);
CONSTANT(MEMPROF_OP_OTHER, 0);
CONSTANT(MEMPROF_OP_LOAD, 1);
CONSTANT(MEMPROF_OP_STORE, 2);
CONSTANT(MEMPROF_LEVEL_UNKNOWN, 0);
CONSTANT(MEMPROF_LEVEL_L1, 1);
CONSTANT(MEMPROF_LEVEL_L2, 2);
CONSTANT(MEMPROF_LEVEL_FILL_BUFFER, 3);
CONSTANT(MEMPROF_LEVEL_L3, 4);
CONSTANT(MEMPROF_LEVEL_PEER_CACHE, 5);
CONSTANT(MEMPROF_LEVEL_REMOTE_CACHE, 6);
CONSTANT(MEMPROF_LEVEL_DRAM, 7);
CONSTANT(MEMPROF_LEVEL_REMOTE_DRAM, 8);
CONSTANT(MEMPROF_LEVEL_PMEM, 9);
CONSTANT(MEMPROF_LEVEL_CXL, 10);
CONSTANT(MEMPROF_LEVEL_IO, 11);
CONSTANT(MEMPROF_LEVEL_UNCACHED, 12);
CONSTANT(MEMPROF_LEVEL_PEER_AGENT, 13);
CONSTANT(MEMPROF_MAX_LEVELS, 32);
CONSTANT(MEMPROF_MAX_CALLERS, 127);
CONSTANT(MEMPROF_HAS_VIRTUAL, 0x0001);
CONSTANT(MEMPROF_HAS_GLOBAL, 0x0002);
CONSTANT(MEMPROF_HAS_OP_COUNTING, 0x0004);
CONSTANT(MEMPROF_HAS_L3_MISS_FILTER, 0x0008);
CONSTANT(MEMPROF_HAS_LATENCY_FILTER, 0x0010);
CONSTANT(MEMPROF_ERRATUM_420, 0x0001);
CONSTANT(MEMPROF_ERRATUM_484, 0x0002);
CONSTANT(MEMPROF_ERRATUM_717, 0x0004);
CONSTANT(MEMPROF_ERRATUM_718, 0x0008);
CONSTANT(MEMPROF_ERRATUM_1293, 0x0010);
CONSTANT(MEMPROF_BUSY_THREADS, 0x0001);
CONSTANT(MEMPROF_BUSY_GLOBAL, 0x0002);
CONSTANT(MEMPROF_BUSY_PERF, 0x0004);

LEAST_SIZE(memprof_info, 64);
FIELD(memprof_info, abi_version, 0, 4);
FIELD(memprof_info, engines, 4, 4);
FIELD(memprof_info, features, 8, 4);
FIELD(memprof_info, ibs_caps, 12, 4);
FIELD(memprof_info, errata, 16, 4);
FIELD(memprof_info, cpu_family, 20, 4);
FIELD(memprof_info, cpu_model, 24, 4);
FIELD(memprof_info, cpu_khz, 28, 4);
FIELD(memprof_info, nr_cpus, 32, 4);
FIELD(memprof_info, clock, 36, 4);
FIELD(memprof_info, min_period, 40, 4);
FIELD(memprof_info, max_period, 44, 4);
FIELD(memprof_info, min_timer_period, 48, 4);
FIELD(memprof_info, max_timer_period, 52, 4);
FIELD(memprof_info, max_cpu_percent, 56, 4);
FIELD(memprof_info, busy, 60, 4);

CONSTANT(MEMPROF_F_INHERIT, 0x0001);
CONSTANT(MEMPROF_F_START_ON_EXEC, 0x0002);
CONSTANT(MEMPROF_F_CYCLES, 0x0004);
CONSTANT(MEMPROF_F_KERNEL, 0x0008);
CONSTANT(MEMPROF_F_PHYS, 0x0010);
CONSTANT(MEMPROF_F_CALLERS, 0x0020);
CONSTANT(MEMPROF_F_RINGS, 0x0040);
CONSTANT(MEMPROF_F_CGROUP, 0x0080);
CONSTANT(MEMPROF_F_L3_MISS_ONLY, 0x0100);
CONSTANT(MEMPROF_F_TOTALS, 0x0200);
CONSTANT(MEMPROF_F_END_ON_EXEC, 0x0400);
CONSTANT(MEMPROF_KEEP_ALL, 0);
CONSTANT(MEMPROF_KEEP_MEMORY, 1);
CONSTANT(MEMPROF_KEEP_MISSES, 2);
CONSTANT(MEMPROF_PRESERVE_TIME, 0x0001);
CONSTANT(MEMPROF_PRESERVE_SAMPLES, 0x0002);
CONSTANT(MEMPROF_PRESERVE_ACCESSES, 0x0004);
CONSTANT(MEMPROF_PRESERVE_ALL, 0x0007);

LEAST_SIZE(memprof_control, 48);
FIELD(memprof_control, engine, 0, 4);
FIELD(memprof_control, flags, 4, 4);
FIELD(memprof_control, period, 8, 8);
FIELD(memprof_control, keep, 16, 4);
FIELD(memprof_control, rings_fd, 20, 4);
FIELD(memprof_control, cgroup_fd, 24, 4);
FIELD(memprof_control, preserve, 28, 4);
FIELD(memprof_control, signal, 32, 4);
FIELD(memprof_control, signal_after, 36, 4);
FIELD(memprof_control, min_latency, 40, 4);
FIELD(memprof_control, max_callers, 44, 4);

CONSTANT(MEMPROF_STATE_ENABLED, 0x0001);
CONSTANT(MEMPROF_STATE_AWAITS_EXEC, 0x0002);
CONSTANT(MEMPROF_STATE_OVERFLOWED, 0x0004);
CONSTANT(MEMPROF_STATE_UNLINKED, 0x0008);

SIZE(memprof_sum, 512);
FIELD(memprof_sum, run_ns, 0, 8);
FIELD(memprof_sum, throttled_ns, 8, 8);
FIELD(memprof_sum, forbidden_ns, 16, 8);
FIELD(memprof_sum, handler_ns, 24, 8);
FIELD(memprof_sum, throttles, 32, 8);
FIELD(memprof_sum, stalls, 40, 8);
FIELD(memprof_sum, taken, 48, 8);
FIELD(memprof_sum, kept, 56, 8);
FIELD(memprof_sum, filtered, 64, 8);
FIELD(memprof_sum, lost, 72, 8);
FIELD(memprof_sum, unresolved, 80, 8);
FIELD(memprof_sum, loads, 88, 8);
FIELD(memprof_sum, stores, 96, 8);
FIELD(memprof_sum, local, 104, 8);
FIELD(memprof_sum, remote, 112, 8);
FIELD(memprof_sum, latency, 120, 8);
FIELD(memprof_sum, latency_samples, 128, 8);
FIELD(memprof_sum, levels, 136, 256);
FIELD(memprof_sum, state, 392, 8);
FIELD(memprof_sum, members, 400, 8);
FIELD(memprof_sum, missed_threads, 408, 8);
FIELD(memprof_sum, foreign, 416, 8);

LEAST_SIZE(memprof_state_page, 528);
FIELD(memprof_state_page, sequence, 0, 4);
FIELD(memprof_state_page, running_since, 8, 8);
FIELD(memprof_state_page, sum, 16, 512);

CONSTANT(MEMPROF_RING_SAMPLES, 0);
CONSTANT(MEMPROF_RING_EVENTS, 1);
CONSTANT(MEMPROF_RING_TOUCHES, 2);
CONSTANT(MEMPROF_MAX_RING_KINDS, 8);
CONSTANT(MEMPROF_RINGS_PRIVILEGED, 0x0001);

LEAST_SIZE(memprof_rings, 136);
FIELD(memprof_rings, size, 0, 32);
FIELD(memprof_rings, wakeup_percent, 32, 4);
FIELD(memprof_rings, flags, 36, 4);
FIELD(memprof_rings, nr_cpus, 40, 4);
FIELD(memprof_rings, nr_kinds, 44, 4);
FIELD(memprof_rings, control_size, 48, 8);
FIELD(memprof_rings, data_offset, 56, 8);
FIELD(memprof_rings, cpu_stride, 64, 8);
FIELD(memprof_rings, offset, 72, 64);

SIZE(memprof_ring_control, 128);
FIELD(memprof_ring_control, head, 0, 4);
FIELD(memprof_ring_control, lost, 8, 8);
FIELD(memprof_ring_control, tail, 64, 4);

CONSTANT(MEMPROF_RECORD_PAD, 1);
CONSTANT(MEMPROF_RECORD_LOST, 2);
CONSTANT(MEMPROF_RECORD_SAMPLE, 3);
CONSTANT(MEMPROF_RECORD_MAP, 4);
CONSTANT(MEMPROF_RECORD_UNMAP, 5);
CONSTANT(MEMPROF_RECORD_REMAP, 6);
CONSTANT(MEMPROF_RECORD_COMM, 7);
CONSTANT(MEMPROF_RECORD_FORK, 8);
CONSTANT(MEMPROF_RECORD_EXEC, 9);
CONSTANT(MEMPROF_RECORD_EXIT, 10);
CONSTANT(MEMPROF_RECORD_DETACH, 11);
CONSTANT(MEMPROF_RECORD_TOTALS, 12);
CONSTANT(MEMPROF_RECORD_TOUCH, 13);

SIZE(memprof_record_header, 8);
FIELD(memprof_record_header, type, 0, 2);
FIELD(memprof_record_header, size, 2, 2);
FIELD(memprof_record_header, cpu, 4, 4);

SIZE(memprof_record, 24);
FIELD(memprof_record, header, 0, 8);
FIELD(memprof_record, time, 8, 8);
FIELD(memprof_record, pid, 16, 4);
FIELD(memprof_record, tid, 20, 4);

LEAST_SIZE(memprof_record_lost, 32);
FIELD(memprof_record_lost, record, 0, 24);
FIELD(memprof_record_lost, count, 24, 8);

CONSTANT(MEMPROF_SAMPLE_IP, 0x0001);
CONSTANT(MEMPROF_SAMPLE_ADDR, 0x0002);
CONSTANT(MEMPROF_SAMPLE_PHYS, 0x0004);
CONSTANT(MEMPROF_SAMPLE_LATENCY, 0x0008);
CONSTANT(MEMPROF_SAMPLE_SP, 0x0010);
CONSTANT(MEMPROF_SAMPLE_IBS, 0x0020);
CONSTANT(MEMPROF_SAMPLE_KERNEL, 0x0040);
CONSTANT(MEMPROF_SAMPLE_MISS, 0x0080);
CONSTANT(MEMPROF_SAMPLE_LOCKED, 0x0100);
CONSTANT(MEMPROF_SAMPLE_TIMER, 0x0200);

LEAST_SIZE(memprof_record_sample, 96);
FIELD(memprof_record_sample, record, 0, 24);
FIELD(memprof_record_sample, ip, 24, 8);
FIELD(memprof_record_sample, addr, 32, 8);
FIELD(memprof_record_sample, phys, 40, 8);
FIELD(memprof_record_sample, sp, 48, 8);
FIELD(memprof_record_sample, data, 56, 24);
FIELD(memprof_record_sample, flags, 80, 2);
FIELD(memprof_record_sample, latency, 82, 2);
FIELD(memprof_record_sample, node, 84, 2);
FIELD(memprof_record_sample, cpu_node, 86, 2);
FIELD(memprof_record_sample, op, 88, 1);
FIELD(memprof_record_sample, level, 89, 1);
FIELD(memprof_record_sample, width, 90, 1);
FIELD(memprof_record_sample, page_shift, 91, 1);
FIELD(memprof_record_sample, nr_callers, 92, 2);

CONSTANT(MEMPROF_MAP_READ, 0x0001);
CONSTANT(MEMPROF_MAP_WRITE, 0x0002);
CONSTANT(MEMPROF_MAP_EXEC, 0x0004);
CONSTANT(MEMPROF_MAP_SHARED, 0x0008);
CONSTANT(MEMPROF_MAP_HUGETLB, 0x0010);
CONSTANT(MEMPROF_MAP_STACK, 0x0020);
CONSTANT(MEMPROF_MAP_NAME_LOST, 0x0040);

LEAST_SIZE(memprof_record_map, 72);
FIELD(memprof_record_map, record, 0, 24);
FIELD(memprof_record_map, start, 24, 8);
FIELD(memprof_record_map, size, 32, 8);
FIELD(memprof_record_map, offset, 40, 8);
FIELD(memprof_record_map, inode, 48, 8);
FIELD(memprof_record_map, major, 56, 4);
FIELD(memprof_record_map, minor, 60, 4);
FIELD(memprof_record_map, generation, 64, 4);
FIELD(memprof_record_map, flags, 68, 4);
FIELD(memprof_record_map, name[0], 72, 1);

LEAST_SIZE(memprof_record_unmap, 40);
FIELD(memprof_record_unmap, record, 0, 24);
FIELD(memprof_record_unmap, start, 24, 8);
FIELD(memprof_record_unmap, size, 32, 8);

LEAST_SIZE(memprof_record_remap, 56);
FIELD(memprof_record_remap, record, 0, 24);
FIELD(memprof_record_remap, old_start, 24, 8);
FIELD(memprof_record_remap, old_size, 32, 8);
FIELD(memprof_record_remap, start, 40, 8);
FIELD(memprof_record_remap, size, 48, 8);

LEAST_SIZE(memprof_record_comm, 40);
FIELD(memprof_record_comm, record, 0, 24);
FIELD(memprof_record_comm, comm, 24, 16);

CONSTANT(MEMPROF_FORK_SHARES_MEMORY, 0x0001);

LEAST_SIZE(memprof_record_fork, 72);
FIELD(memprof_record_fork, record, 0, 24);
FIELD(memprof_record_fork, parent_pid, 24, 4);
FIELD(memprof_record_fork, parent_tid, 28, 4);
FIELD(memprof_record_fork, start_time, 32, 8);
FIELD(memprof_record_fork, sp, 40, 8);
FIELD(memprof_record_fork, flags, 48, 4);
FIELD(memprof_record_fork, comm, 56, 16);

CONSTANT(MEMPROF_EXIT_LAST, 0x0001);

LEAST_SIZE(memprof_record_exit, 32);
FIELD(memprof_record_exit, record, 0, 24);
FIELD(memprof_record_exit, flags, 24, 4);

LEAST_SIZE(memprof_record_totals, 536);
FIELD(memprof_record_totals, record, 0, 24);
FIELD(memprof_record_totals, sum, 24, 512);

CONSTANT(MEMPROF_TOUCH_SHARED, 0x0001);

LEAST_SIZE(memprof_record_touch, 48);
FIELD(memprof_record_touch, record, 0, 24);
FIELD(memprof_record_touch, start, 24, 8);
FIELD(memprof_record_touch, ip, 32, 8);
FIELD(memprof_record_touch, node, 40, 2);
FIELD(memprof_record_touch, cpu_node, 42, 2);
FIELD(memprof_record_touch, page_shift, 44, 1);
FIELD(memprof_record_touch, flags, 45, 1);

CONSTANT(MEMPROF_HEADER(0x102, 3, 1), 0x01020007);
