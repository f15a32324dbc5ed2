// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/message.h"
#include "session/host.h"
#include "session/proc.h"
#include "stat/counters.h"
#include "util/hashmap.h"

#define READ_FORMAT (PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED | \
		     PERF_FORMAT_TOTAL_TIME_RUNNING)

struct group_values {
	u64 count, enabled, running;
	struct {
		u64 value, id;
	} members[MAX_EVENTS];
};

static void add_thread(struct counters *counters, pid_t pid, pid_t tid, bool inherit)
{
	vec_push(&counters->targets, (struct counter_target){ pid, tid, -1, inherit });
}

/* Whoever is missing is left for the session to complain of. */
static void add_attached(struct counters *counters)
{
	struct hashmap seen = {};

	range_list_for_each(id, &session_options.pids) {
		pid_t pid = host_status(id, "Tgid");
		struct id_list tids = {};

		if (pid > 0 && !hashmap_get(&seen, pid, 0))
			proc_list(pid, &tids);
		vec_for_each(tid, &tids) {
			hashmap_set(&seen, *tid, 0, 1);
			add_thread(counters, pid, *tid, !session_options.no_inherit);
		}
		vec_free(&tids);
	}
	range_list_for_each(tid, &session_options.tids) {
		if (!hashmap_get(&seen, tid, 0))
			add_thread(counters, host_status(tid, "Tgid"), tid, false);
	}
	hashmap_free(&seen);
}

static void add_targets(struct counters *counters, const struct session_setup *setup)
{
	if (setup->mode == SESSION_COMMAND)
		add_thread(counters, setup->command, setup->command, !session_options.no_inherit);
	else if (setup->mode == SESSION_ATTACHED)
		add_attached(counters);
	for (unsigned int cpu = 0; setup->cpus && cpu < setup->info.nr_cpus; cpu++) {
		if (memprof_mask_has(setup->cpus, cpu))
			vec_push(&counters->targets, (struct counter_target){ -1, -1, cpu });
	}
}

static int open_event(const struct event *event, const struct counter_target *target,
		      const struct session_setup *setup, int leader)
{
	struct perf_event_attr attr = *event->attr;
	bool cgroup = setup->cgroup >= 0;

	attr.read_format = READ_FORMAT;
	attr.inherit = target->inherit;
	attr.disabled = leader < 0;
	attr.enable_on_exec = leader < 0 && setup->mode == SESSION_COMMAND;
	attr.exclude_kernel |= event->user_only || session_options.user_only;
	return syscall(SYS_perf_event_open, &attr, cgroup ? setup->cgroup : target->tid,
		       target->cpu, leader,
		       PERF_FLAG_FD_CLOEXEC | (cgroup ? PERF_FLAG_PID_CGROUP : 0));
}

/* Where errno only means that this event cannot be had here. */
static const char *unavailability(const struct event *event, const struct session_setup *setup,
				  int leader)
{
	if (errno == ENOENT && setup->cgroup >= 0 && event->attr->type == PERF_TYPE_SOFTWARE)
		return "the cgroup lacks the perf_event controller; enable any controller above it";
	if (errno == ENOENT || errno == ENODEV || errno == EOPNOTSUPP || errno == ENXIO)
		return "this machine has no such hardware counter, as is usual in a virtual one";
	if (errno == EINVAL && leader >= 0)
		return "it does not fit in its group on this processor; give it a -e of its own";
	return errno == EINVAL ? "the kernel does not accept it on this processor" : NULL;
}

static int refuse(const struct event *event)
{
	const char *name = strerrorname_np(errno), *next = "leave out -e";

	if (errno == EMFILE || errno == ENFILE)
		next = "an event takes a descriptor for each thread or CPU; raise 'ulimit -Hn'";
	else if (errno == EACCES || errno == EPERM)
		next = "run as root, or lower " HOST_PARANOID;
	return msg_error("cannot count %s: %m (%s); %s", event->name, name, next);
}

static int open_target(struct counters *counters, struct counter_target *target,
		       const struct session_setup *setup)
{
	struct counter *counter = target->counters;
	unsigned int group = 0;
	int leader = -1;

	for (size_t i = 0; i < counters->events->list.count; i++, counter++) {
		struct event *event = &counters->events->list.items[i];

		if (event->group != group)
			leader = -1;
		group = event->group;
		if (event->unavailable)
			continue;
		counter->fd = open_event(event, target, setup, leader);
		if (counter->fd < 0 && errno == EACCES && !event->user_only &&
		    !event->attr->exclude_user) {
			event->user_only = true;
			counter->fd = open_event(event, target, setup, leader);
		}
		if (counter->fd < 0 && errno == ESRCH)
			return 0;
		if (counter->fd < 0) {
			event->unavailable = unavailability(event, setup, leader);
			if (!event->unavailable)
				return refuse(event);
			continue;
		}
		if (ioctl(counter->fd, PERF_EVENT_IOC_ID, &counter->id))
			return refuse(event);
		counter->leader = leader < 0;
		if (counter->leader)
			leader = counter->fd;
	}
	return 0;
}

/* The command has been forked already, and keeps its own limit. */
static void allow_all_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int counters_open(struct counters *counters, struct events *events,
		  const struct session_setup *setup)
{
	size_t count = events->list.count;
	int status = 0;

	*counters = (struct counters){ events };
	if (!count)
		return 0;
	allow_all_descriptors();
	add_targets(counters, setup);
	vec_for_each(target, &counters->targets) {
		target->counters = xcalloc(count, sizeof(*target->counters));
		for (size_t i = 0; i < count; i++)
			target->counters[i].fd = -1;
		status = status ?: open_target(counters, target, setup);
	}
	if (status || setup->mode == SESSION_COMMAND)
		return status;
	vec_for_each(target, &counters->targets) {
		for (size_t i = 0; i < count; i++) {
			if (target->counters[i].leader)
				ioctl(target->counters[i].fd, PERF_EVENT_IOC_ENABLE, 0);
		}
	}
	return 0;
}

void counter_update(struct counter *counter, u64 raw, u64 enabled, u64 running)
{
	struct reading *total = &counter->total, *recent = &counter->recent;

	recent->raw = raw - min(raw, total->raw);
	recent->enabled = enabled - min(enabled, total->enabled);
	recent->running = running - min(running, total->running);
	recent->scaled = recent->raw;
	if (recent->running && recent->running < recent->enabled)
		recent->scaled *= (double)recent->enabled / recent->running;
	reading_add(total, recent);
}

/* The kernel lists a group in an order of its own, so members are told by their ids. */
static void read_group(struct counter *counters, size_t count, int leader)
{
	struct group_values group;

	/* This fails for a moment while a thread inherits the group or gives it up. */
	for (int tries = 100; read(leader, &group, sizeof(group)) < 0; usleep(1000)) {
		if (errno != ECHILD || !--tries)
			return;
	}
	for (u64 member = 0; member < group.count; member++) {
		for (size_t i = 0; i < count; i++) {
			if (counters[i].fd >= 0 && counters[i].id == group.members[member].id)
				counter_update(&counters[i], group.members[member].value,
					       group.enabled, group.running);
		}
	}
}

void counters_read(struct counters *counters)
{
	size_t count = counters->events->list.count;

	vec_for_each(target, &counters->targets) {
		for (size_t i = 0; i < count; i++)
			target->counters[i].recent = (struct reading){};
		for (size_t i = 0; i < count; i++) {
			if (target->counters[i].leader)
				read_group(target->counters, count, target->counters[i].fd);
		}
	}
}

void counters_close(struct counters *counters)
{
	vec_for_each(target, &counters->targets) {
		for (size_t i = 0; i < counters->events->list.count; i++) {
			if (target->counters[i].fd >= 0)
				close(target->counters[i].fd);
		}
		free(target->counters);
	}
	vec_free(&counters->targets);
}

void reading_add(struct reading *sum, const struct reading *part)
{
	sum->raw += part->raw;
	sum->enabled += part->enabled;
	sum->running += part->running;
	sum->scaled += part->scaled;
}
