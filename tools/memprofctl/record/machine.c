// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>

#include "record/machine.h"
#include "session/host.h"
#include "table/spelling.h"
#include "util/clock.h"

static u32 recording_flags(const struct session_setup *setup)
{
	u32 flags = setup->control.flags;

	return (setup->mode == SESSION_GLOBAL ? TRACE_GLOBAL : 0) |
	       (setup->mode != SESSION_COMMAND ? TRACE_ATTACHED : 0) |
	       (session_options.cpus.count ? TRACE_SOME_CPUS : 0) |
	       (flags & MEMPROF_F_CGROUP ? TRACE_ONE_CGROUP : 0) |
	       (flags & MEMPROF_F_KERNEL ? 0 : TRACE_NO_KERNEL) |
	       (flags & MEMPROF_F_L3_MISS_ONLY ? TRACE_L3_MISS_ONLY : 0) |
	       (flags & MEMPROF_F_CYCLES ? TRACE_PERIOD_CYCLES : 0) |
	       (setup->control.engine == MEMPROF_ENGINE_TIMER ? TRACE_PERIOD_NS : 0);
}

struct trace_writer *machine_open_trace(const struct recorder *recorder, int fd, const char *name,
					struct error *error)
{
	const struct session_setup *setup = session_setup(recorder->session);
	char *command = list_join((const char *const *)recorder->command, " ");
	struct trace_machine machine;
	struct trace_writer *writer;
	struct utsname system;
	struct host_cpu cpu;
	char boot_id[64];

	uname(&system);
	host_cpu(&cpu);
	machine = (struct trace_machine){
		.host = system.nodename,
		.boot_id = host_line(HOST_BOOT_ID, boot_id, sizeof(boot_id)),
		.kernel = system.release,
		.cpu_model = cpu.name[0] ? cpu.name : NULL,
		/* In the other modes a command only keeps the time. */
		.command = setup->mode == SESSION_COMMAND ? command : NULL,
		.producer = "memprofctl " MEMPROF_VERSION,
		.engine = session_engine_name(setup->control.engine),
		.keep = session_keep_name(setup->control.keep),
		.clock = "monotonic",
		.cpu_family = cpu.family,
		.cpu_model_id = cpu.model,
		.cpu_stepping = cpu.stepping,
		.flags = recording_flags(setup) | (cpu.emulated ? TRACE_EMULATED : 0),
		.capabilities = setup->info.ibs_caps,
		.period = setup->control.period,
		.min_latency = setup->control.min_latency,
		.min_block = recorder->heap ? recorder->options->min_block : 0,
		.cpu_khz = setup->info.cpu_khz,
		.start_time = memprof_now(),
		.start_realtime = clock_ns(CLOCK_REALTIME),
	};
	host_topology(&machine, setup->info.nr_cpus);
	writer = trace_writer_open(fd, name, &machine, error);
	host_topology_free(&machine);
	free(command);
	return writer;
}
