// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/message.h"
#include "session/diagnose.h"
#include "session/plan.h"

/* Sizes of the ring of samples; each of the other two is half of it. */
#define LARGEST_RING	(4 << 20)
#define SMALLEST_RING	(32 << 10)
/* Rings shrink on a large machine, but not below this while the allowance lasts. */
#define AMPLE_RING	(512 << 10)
#define ALL_RINGS	(128 << 20)

static const struct session_options *const options = &session_options;

static int choose_engine(struct session_setup *setup, struct error *error)
{
	bool has_ibs = setup->info.engines & BIT(MEMPROF_ENGINE_IBS);
	bool has_timer = setup->info.engines & BIT(MEMPROF_ENGINE_TIMER);
	bool timer_will_do = has_timer && !session_needs_ibs();
	struct host_cpu cpu;

	setup->control.engine = MEMPROF_ENGINE_TIMER;
	if (options->engine == MEMPROF_ENGINE_TIMER && !has_timer)
		return error_set(error, "the kernel has no timer engine; "
				 "build it with CONFIG_MEMPROF_TIMER=y");
	if (options->engine == MEMPROF_ENGINE_TIMER)
		return 0;
	if (has_ibs && !(timer_will_do && (setup->info.busy & MEMPROF_BUSY_PERF))) {
		setup->control.engine = MEMPROF_ENGINE_IBS;
		return 0;
	}
	host_cpu(&cpu);
	if (!timer_will_do)
		return error_set(error, "no IBS: %s%s", diagnose_no_ibs(&cpu),
				 has_timer ? "\n--engine timer works without it." : "");
	msg_note("no IBS: %s", has_ibs ? "perf is using it" : diagnose_no_ibs(&cpu));
	msg_note("using the timer engine, which gives addresses and nodes but no levels or latencies");
	return 0;
}

static int choose_period(struct session_setup *setup, struct error *error)
{
	bool ibs = setup->control.engine == MEMPROF_ENGINE_IBS;
	u64 low = ibs ? setup->info.min_period : setup->info.min_timer_period;
	u64 high = ibs ? setup->info.max_period : setup->info.max_timer_period;
	u64 period = options->period ?: ibs ? DEFAULT_IBS_PERIOD : DEFAULT_TIMER_PERIOD;
	u64 allowed = min(max(period, low), high);

	if (options->period && period != allowed) {
		/* Whoever left the engine to us may have meant ops. */
		if (!ibs && options->engine == MEMPROF_ENGINE_NONE)
			msg_warning("the timer's period is in nanoseconds: using %llu for -c %llu",
				    allowed, period);
		else if (period < low)
			return error_set(error, "the period %llu is under the minimum, %llu; "
					 "raise -c, or have root lower %s/%s",
					 period, low, MEMPROF_SYSFS,
					 ibs ? "min_period" : "min_timer_period");
		else
			return error_set(error, "the period %llu is over the maximum, %llu; "
					 "lower -c",
					 period, high);
	}
	setup->control.period = ibs ? allowed & ~15ULL : allowed;
	return 0;
}

static int choose_filters(struct session_setup *setup, struct error *error)
{
	struct memprof_control *control = &setup->control;
	u32 features = setup->info.features;

	if (options->l3_miss_only && !(features & MEMPROF_HAS_L3_MISS_FILTER))
		return error_set(error, "this processor has no L3 miss filter, which came with Zen 4; use --keep misses");
	if (options->min_latency && !(features & MEMPROF_HAS_LATENCY_FILTER))
		return error_set(error, "this processor has no latency filter, which came with Zen 5; use --keep misses");
	if (options->l3_miss_only)
		control->flags |= MEMPROF_F_L3_MISS_ONLY;
	if (options->cycles ||
	    (control->engine == MEMPROF_ENGINE_IBS && !(features & MEMPROF_HAS_OP_COUNTING)))
		control->flags |= MEMPROF_F_CYCLES;
	control->min_latency = options->min_latency;
	control->keep = options->keep;
	return 0;
}

static int check_listed_cpus(const struct memprof_cpu_mask *online,
			     const struct memprof_cpu_mask *forbidden, struct error *error)
{
	range_list_for_each(cpu, &options->cpus) {
		if (!memprof_mask_has(online, cpu))
			return error_set(error, "CPU %u is offline or does not exist; "
					 "'memprofctl info' lists the CPUs",
					 (u32)cpu);
		if (memprof_mask_has(forbidden, cpu))
			return error_set(error, "CPU %u may not be sampled; leave it out, or have root clear it from %s/cpus_forbidden",
					 (u32)cpu, MEMPROF_SYSFS);
	}
	return 0;
}

static int narrow_cpus(struct memprof_cpu_mask *cpus, const struct memprof_cpu_mask *forbidden,
		       struct error *error)
{
	bool any = false;

	if (check_listed_cpus(cpus, forbidden, error))
		return -1;
	for (unsigned int cpu = 0; cpu < 32 * cpus->nrwords; cpu++) {
		if (memprof_mask_has(forbidden, cpu) ||
		    (options->cpus.count && !range_list_has(&options->cpus, cpu)))
			cpus->mask[cpu / 32] &= ~BIT(cpu % 32);
		any |= memprof_mask_has(cpus, cpu);
	}
	if (any)
		return 0;
	return error_set(error, "no CPU may be sampled; have root clear %s/cpus_forbidden",
			 MEMPROF_SYSFS);
}

static int choose_cpus(struct session_setup *setup, struct error *error)
{
	struct memprof_cpu_mask *forbidden = memprof_forbidden_cpus();
	int result;

	setup->cpus = memprof_online_cpus();
	if (forbidden && setup->cpus)
		result = narrow_cpus(setup->cpus, forbidden, error);
	else
		result = diagnose_refusal(ATTEMPT_GLOBAL, 0, error);
	free(forbidden);
	return result;
}

static int open_cgroup_at(const char *folder, const char *name)
{
	char *path = xasprintf("%s%s", folder, name);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs status;

	free(path);
	if (fd < 0 || (!fstatfs(fd, &status) && status.f_type == CGROUP2_SUPER_MAGIC))
		return fd;
	close(fd);
	errno = ENOENT;
	return -1;
}

/* A name is taken from the top of the hierarchy, as in /proc/PID/cgroup; failing that, a path. */
static int choose_cgroup(struct session_setup *setup, struct error *error)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *mount;

	while (mounts && setup->cgroup < 0 && (mount = getmntent(mounts))) {
		if (!strcmp(mount->mnt_type, "cgroup2")) {
			char *top = xasprintf("%s/", mount->mnt_dir);

			setup->cgroup = open_cgroup_at(top, options->cgroup);
			free(top);
		}
	}
	if (mounts)
		endmntent(mounts);
	if (setup->cgroup < 0)
		setup->cgroup = open_cgroup_at("", options->cgroup);
	if (setup->cgroup < 0)
		return error_set(error, "cannot open the cgroup %s: %m; name one of version 2, as the 0:: line of /proc/PID/cgroup does",
				 options->cgroup);
	setup->control.flags |= MEMPROF_F_CGROUP;
	setup->control.cgroup_fd = setup->cgroup;
	return 0;
}

static int choose_targets(struct session_setup *setup, struct error *error)
{
	if (setup->mode == SESSION_GLOBAL) {
		if (!(setup->info.features & MEMPROF_HAS_GLOBAL))
			return error_set(error, "the kernel cannot sample whole CPUs; "
					 "build it with CONFIG_MEMPROF_GLOBAL=y, or use -p");
		if (choose_cpus(setup, error))
			return -1;
		return options->cgroup ? choose_cgroup(setup, error) : 0;
	}
	if (!(setup->info.features & MEMPROF_HAS_VIRTUAL))
		return error_set(error, "the kernel cannot sample single threads; "
				 "build it with CONFIG_MEMPROF_VIRTUAL=y, or use -a");
	setup->control.flags |= MEMPROF_F_RINGS;
	if (!options->no_inherit)
		setup->control.flags |= MEMPROF_F_INHERIT;
	if (setup->mode == SESSION_COMMAND)
		setup->control.flags |= MEMPROF_F_START_ON_EXEC;
	return 0;
}

/* Only the kernel knows how much of the allowance is left, so we ask for less until it agrees. */
static struct memprof_ring_set *create_rings(const struct session_config *config,
					     unsigned int nr_cpus, struct memprof_rings *shape)
{
	struct memprof_ring_set *set;
	u64 size = LARGEST_RING;

	while (size > AMPLE_RING && size * nr_cpus > ALL_RINGS)
		size /= 2;
	do {
		*shape = (struct memprof_rings){ .size = {
			[MEMPROF_RING_SAMPLES] = config->samples ? options->ring_size ?: size : 0,
			[MEMPROF_RING_EVENTS] = size / 2,
			[MEMPROF_RING_TOUCHES] = config->touches ? size / 2 : 0,
		} };
		set = memprof_rings_create(shape);
		size /= 2;
	} while (!set && (errno == EPERM || errno == ENOMEM) && size >= SMALLEST_RING);
	return set;
}

struct memprof_ring_set *plan_session(const struct session_config *config,
				      struct session_setup *setup, struct error *error)
{
	struct memprof_control *control = &setup->control;
	struct memprof_ring_set *set;
	struct memprof_rings shape;

	if (diagnose_driver(&setup->info, error) || choose_engine(setup, error) ||
	    choose_period(setup, error) || choose_filters(setup, error) ||
	    choose_targets(setup, error))
		return NULL;
	set = create_rings(config, setup->info.nr_cpus, &shape);
	if (!set) {
		diagnose_refusal(ATTEMPT_RINGS, 0, error);
		return NULL;
	}
	setup->ring_size = shape.size[MEMPROF_RING_SAMPLES];
	if (control->flags & MEMPROF_F_RINGS)
		control->rings_fd = memprof_rings_fd(set);
	if (shape.flags & MEMPROF_RINGS_PRIVILEGED)
		control->flags |= MEMPROF_F_PHYS | (options->user_only ? 0 : MEMPROF_F_KERNEL);
	if (config->callers)
		control->flags |= MEMPROF_F_CALLERS;
	return set;
}
