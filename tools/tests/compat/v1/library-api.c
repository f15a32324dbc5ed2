// SPDX-License-Identifier: GPL-2.0
/* What the libraries' headers promised in version 1. The layouts are those of x86-64. */
#include <memprof/flow.h>
#include <memprof/memprof.h>
#include <memprof/pool.h>
#include <memprof/regions.h>

#include "../frozen.h"

LEAST_SIZE(memprof_object, 96);
FIELD(memprof_object, index, 0, 8);
FIELD(memprof_object, name, 8, 8);
FIELD(memprof_object, kind, 16, 8);
FIELD(memprof_object, file, 24, 8);
FIELD(memprof_object, line, 32, 4);
FIELD(memprof_object, pid, 36, 4);
FIELD(memprof_object, serial, 40, 8);
FIELD(memprof_object, start, 48, 8);
FIELD(memprof_object, size, 56, 8);
FIELD(memprof_object, samples, 64, 8);
FIELD(memprof_object, alloc_tid, 72, 4);
FIELD(memprof_object, alloc_cpu, 76, 4);
FIELD(memprof_object, alloc_callers, 80, 8);
FIELD(memprof_object, nr_alloc_callers, 88, 8);

LEAST_SIZE(memprof_thread, 32);
FIELD(memprof_thread, index, 0, 8);
FIELD(memprof_thread, name, 8, 8);
FIELD(memprof_thread, pid, 16, 4);
FIELD(memprof_thread, tid, 20, 4);
FIELD(memprof_thread, samples, 24, 8);

LEAST_SIZE(memprof_access, 104);
FIELD(memprof_access, time, 0, 8);
FIELD(memprof_access, ip, 8, 8);
FIELD(memprof_access, addr, 16, 8);
FIELD(memprof_access, offset, 24, 8);
FIELD(memprof_access, thread, 32, 8);
FIELD(memprof_access, object, 40, 8);
FIELD(memprof_access, function, 48, 8);
FIELD(memprof_access, op, 56, 8);
FIELD(memprof_access, level, 64, 8);
FIELD(memprof_access, cpu, 72, 4);
FIELD(memprof_access, cpu_node, 76, 4);
FIELD(memprof_access, mem_node, 80, 4);
FIELD(memprof_access, latency, 84, 4);
FIELD(memprof_access, callers, 88, 8);
FIELD(memprof_access, nr_callers, 96, 8);

LEAST_SIZE(memprof_pool_hooks, 16);
FIELD(memprof_pool_hooks, allocated, 0, 8);
FIELD(memprof_pool_hooks, freeing, 8, 8);

CONSTANT(MEMPROF_MAX_REGIONS, 256);
CONSTANT(MEMPROF_REGION_COUNTERS, 4);

LEAST_SIZE(memprof_regions_config, 80);
FIELD(memprof_regions_config, period, 0, 8);
FIELD(memprof_regions_config, engine, 8, 4);
FIELD(memprof_regions_config, nr_counters, 12, 4);
FIELD(memprof_regions_config, counters, 16, 64);
FIELD(memprof_regions_config, counters[0].type, 16, 4);
FIELD(memprof_regions_config, counters[0].config, 24, 8);

LEAST_SIZE(memprof_region_totals, 152);
FIELD(memprof_region_totals, calls, 0, 8);
FIELD(memprof_region_totals, run_ns, 8, 8);
FIELD(memprof_region_totals, samples, 16, 8);
FIELD(memprof_region_totals, loads, 24, 8);
FIELD(memprof_region_totals, stores, 32, 8);
FIELD(memprof_region_totals, local, 40, 8);
FIELD(memprof_region_totals, remote, 48, 8);
FIELD(memprof_region_totals, local_dram, 56, 8);
FIELD(memprof_region_totals, remote_dram, 64, 8);
FIELD(memprof_region_totals, latency, 72, 8);
FIELD(memprof_region_totals, latency_samples, 80, 8);
FIELD(memprof_region_totals, counters, 88, 64);
FIELD(memprof_region_totals, counters[0].value, 88, 8);
FIELD(memprof_region_totals, counters[0].calls, 96, 8);

FUNCTION(memprof_trace_error, const char *, void);
FUNCTION(memprof_trace_open, struct memprof_trace *, const char *);
FUNCTION(memprof_trace_close, void, struct memprof_trace *);
FUNCTION(memprof_trace_warning, const char *, const struct memprof_trace *);
FUNCTION(memprof_trace_object, const struct memprof_object *, const struct memprof_trace *, size_t);
FUNCTION(memprof_trace_thread, const struct memprof_thread *, const struct memprof_trace *, size_t);
FUNCTION(memprof_object_flow, struct memprof_flow *, struct memprof_trace *,
	 const struct memprof_object *);
FUNCTION(memprof_thread_flow, struct memprof_flow *, struct memprof_trace *,
	 const struct memprof_thread *);
FUNCTION(memprof_flow_next, int, struct memprof_flow *, const struct memprof_access **);
FUNCTION(memprof_flow_close, void, struct memprof_flow *);
FUNCTION(memprof_syscall_number, int, void);
FUNCTION(memprof_call, long, unsigned int, int, unsigned long);
FUNCTION(memprof_abi, int, void);
FUNCTION(memprof_now, __u64, void);
FUNCTION(memprof_get_info_sized, int, struct memprof_info *, size_t);
FUNCTION(memprof_get_info, int, struct memprof_info *);
FUNCTION(memprof_online_cpus, struct memprof_cpu_mask *, void);
FUNCTION(memprof_forbidden_cpus, struct memprof_cpu_mask *, void);
FUNCTION(memprof_mask_has, int, const struct memprof_cpu_mask *, unsigned int);
FUNCTION(memprof_create, int, pid_t);
FUNCTION(memprof_open, int, pid_t);
FUNCTION(memprof_unlink, int, int);
FUNCTION(memprof_resume, int, int);
FUNCTION(memprof_set_control_sized, int, int, const struct memprof_control *, size_t);
FUNCTION(memprof_get_control_sized, int, int, struct memprof_control *, size_t);
FUNCTION(memprof_set_control, int, int, const struct memprof_control *);
FUNCTION(memprof_get_control, int, int, struct memprof_control *);
FUNCTION(memprof_read_sum, int, int, struct memprof_sum *);
FUNCTION(memprof_state_map, const struct memprof_state_page *, int);
FUNCTION(memprof_state_unmap, void, const struct memprof_state_page *);
FUNCTION(memprof_state_read, void, const struct memprof_state_page *, struct memprof_sum *);
FUNCTION(memprof_rings_create_sized, struct memprof_ring_set *, struct memprof_rings *, size_t);
FUNCTION(memprof_rings_create, struct memprof_ring_set *, struct memprof_rings *);
FUNCTION(memprof_rings_fd, int, const struct memprof_ring_set *);
FUNCTION(memprof_rings_stop, int, struct memprof_ring_set *);
FUNCTION(memprof_rings_close, void, struct memprof_ring_set *);
FUNCTION(memprof_ring_peek, size_t, const struct memprof_ring_set *, unsigned int, unsigned int,
	 const void **);
FUNCTION(memprof_ring_consume, void, struct memprof_ring_set *, unsigned int, unsigned int, size_t);
FUNCTION(memprof_ring_lost, __u64, const struct memprof_ring_set *, unsigned int, unsigned int);
FUNCTION(memprof_rings_drain, size_t, struct memprof_ring_set *,
	 void (*)(const struct memprof_record *, void *), void *);
FUNCTION(memprof_sample_callers, const __u64 *, const struct memprof_record_sample *);
FUNCTION(memprof_global_control_sized, int, int, unsigned int, const struct memprof_control *,
	 size_t);
FUNCTION(memprof_global_read_sized, int, int, unsigned int, struct memprof_sum *,
	 struct memprof_control *, size_t);
FUNCTION(memprof_global_control, int, int, unsigned int, const struct memprof_control *);
FUNCTION(memprof_global_read, int, int, unsigned int, struct memprof_sum *,
	 struct memprof_control *);
FUNCTION(memprof_global_start, int, int);
FUNCTION(memprof_global_stop, int, int);
FUNCTION(memprof_pool_alloc, void, const void *, size_t, const char *);
FUNCTION(memprof_pool_free, void, const void *);
FUNCTION(memprof_region_get, struct memprof_region *, const char *);
FUNCTION(memprof_region_name, const char *, const struct memprof_region *);
FUNCTION(memprof_regions_start_sized, int, const struct memprof_regions_config *, size_t);
FUNCTION(memprof_regions_start, int, const struct memprof_regions_config *);
FUNCTION(memprof_regions_stop, void, void);
FUNCTION(memprof_region_begin, void, void *);
FUNCTION(memprof_region_end, void, void *);
FUNCTION(memprof_region_read_sized, void, const struct memprof_region *,
	 struct memprof_region_totals *, size_t);
FUNCTION(memprof_region_read, void, const struct memprof_region *, struct memprof_region_totals *);
