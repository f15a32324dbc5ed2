// SPDX-License-Identifier: GPL-2.0
/* The commands that describe the machine, and those of contexts and of global mode. */

#include <memprof/memprof.h>
#include <stdlib.h>

#include "kernel/call.h"

int memprof_abi(void)
{
	__u32 version;

	return memprof_call(MEMPROF_ABI, 0, (unsigned long)&version) ? -1 : (int)version;
}

int memprof_get_info_sized(struct memprof_info *info, size_t size)
{
	struct memprof_info ours;

	if (call_marshalled(MEMPROF_INFO, 0, &memprof_info_layout, NULL, &ours))
		return -1;
	copy_to_program(info, size, &ours, sizeof(ours));
	return 0;
}

static struct memprof_cpu_mask *get_mask(unsigned int cmd)
{
	struct memprof_cpu_mask needed = {}, *mask;

	if (memprof_call(cmd, 0, (unsigned long)&needed) && errno != EOVERFLOW)
		return NULL;
	mask = calloc(1, sizeof(*mask) + needed.nrwords * sizeof(*mask->mask));
	if (!mask)
		return NULL;
	mask->nrwords = needed.nrwords;
	if (!memprof_call(cmd, 0, (unsigned long)mask))
		return mask;
	free(mask);
	return NULL;
}

struct memprof_cpu_mask *memprof_online_cpus(void)
{
	return get_mask(MEMPROF_CPUS);
}

struct memprof_cpu_mask *memprof_forbidden_cpus(void)
{
	return get_mask(MEMPROF_CPUS_FORBIDDEN);
}

int memprof_create(pid_t tid)
{
	return memprof_call(MEMPROF_CREAT, tid, 0);
}

int memprof_open(pid_t tid)
{
	return memprof_call(MEMPROF_OPEN, tid, 0);
}

int memprof_unlink(int context)
{
	return memprof_call(MEMPROF_UNLINK, context, 0);
}

int memprof_resume(int context)
{
	return memprof_call(MEMPROF_IRESUME, context, 0);
}

int memprof_set_control_sized(int context, const struct memprof_control *control, size_t size)
{
	struct memprof_control ours;

	if (copy_from_program(&ours, sizeof(ours), control, size))
		return -1;
	return call_marshalled(MEMPROF_CONTROL, context, &memprof_control_layout, &ours, NULL);
}

int memprof_get_control_sized(int context, struct memprof_control *control, size_t size)
{
	struct memprof_control ours;

	if (call_marshalled(MEMPROF_READ_CONTROL, context, &memprof_control_layout, NULL, &ours))
		return -1;
	copy_to_program(control, size, &ours, sizeof(ours));
	return 0;
}

int memprof_read_sum(int fd, struct memprof_sum *sum)
{
	return call_marshalled(MEMPROF_READ_SUM, fd, &memprof_sum_layout, NULL, sum);
}

int memprof_global_control_sized(int rings, unsigned int cpu,
				 const struct memprof_control *control, size_t size)
{
	struct memprof_cpu_state state = { .cpu = cpu };

	if (copy_from_program(&state.control, sizeof(state.control), control, size))
		return -1;
	return call_marshalled(MEMPROF_GLOBAL_CONTROL, rings, &memprof_cpu_state_layout, &state,
			       NULL);
}

int memprof_global_read_sized(int rings, unsigned int cpu, struct memprof_sum *sum,
			      struct memprof_control *control, size_t size)
{
	struct memprof_cpu_state state = { .cpu = cpu };

	if (call_marshalled(MEMPROF_GLOBAL_READ, rings, &memprof_cpu_state_layout, &state, &state))
		return -1;
	if (sum)
		*sum = state.sum;
	if (control)
		copy_to_program(control, size, &state.control, sizeof(state.control));
	return 0;
}

int memprof_global_start(int rings)
{
	return memprof_call(MEMPROF_GLOBAL_START, rings, 0);
}

int memprof_global_stop(int rings)
{
	return memprof_call(MEMPROF_GLOBAL_STOP, rings, 0);
}
