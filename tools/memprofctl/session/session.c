// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/plural.h"
#include "session/attach.h"
#include "session/child.h"
#include "session/diagnose.h"
#include "session/plan.h"
#include "util/clock.h"
#include "util/io.h"

/* How long a record may take from its time stamp to its ring. */
#define REORDER_WINDOW	(50 * NSEC_PER_MSEC)
#define READER_NICENESS	(-10)
/* After a signal to stop, a pipe that takes nothing for this long is given up. */
#define STALL_LIMIT	(2 * NSEC_PER_SEC)
#define STALL_STEP_MS	100

struct session {
	struct session_config config;
	struct session_setup setup;
	struct memprof_ring_set *rings;
	int rings_fd;
	struct collector collector;
	struct child child;
	u64 deadline;
	bool deserted;		/* the ring set has no member left */
	bool stalled;		/* the output has been given up */
	u64 detached;
	struct session_record_lost lost;
};

static void preview(const struct memprof_record *record, void *context)
{
	struct session *session = context;

	if (record->header.type == MEMPROF_RECORD_DETACH && !session->detached++)
		msg_warning("process %u is no longer sampled: it ran a set-uid, set-gid or unreadable program, or one with file capabilities; "
			    "to follow it, run as root with -a",
			    record->pid);
	if (session->config.preview)
		session->config.preview(record, session->config.context);
}

static void free_session(struct session *session)
{
	memprof_rings_close(session->rings);
	if (session->setup.cgroup >= 0)
		close(session->setup.cgroup);
	free(session->setup.cpus);
	free(session);
}

int session_open(const struct session_config *config, struct session **opened)
{
	struct session *session;
	enum session_mode mode;
	struct error error;

	if (session_check(config->command, &mode))
		return EXIT_USAGE;
	session = xcalloc(1, sizeof(*session));
	session->config = *config;
	session->deadline = U64_MAX;
	session->setup = (struct session_setup){ .mode = mode, .cgroup = -1 };
	session->rings = plan_session(config, &session->setup, &error);
	if (!session->rings)
		goto fail;
	if (child_prepare(&session->child, config, &error)) {
		child_finish(&session->child);
		goto fail;
	}
	/* If we may, we go before a target's many threads. The command is forked already. */
	if (config->samples && !getpriority(PRIO_PROCESS, 0))
		setpriority(PRIO_PROCESS, 0, READER_NICENESS);
	session->setup.command = session->child.pid;
	session->rings_fd = memprof_rings_fd(session->rings);
	session->collector = (struct collector){
		.rings = session->rings,
		.nr_cpus = session->setup.info.nr_cpus,
		.preview = preview,
		.context = session,
	};
	collector_init(&session->collector);
	*opened = session;
	return 0;
fail:
	free_session(session);
	return msg_error("%s", error.text);
}

const struct session_setup *session_setup(const struct session *session)
{
	return &session->setup;
}

static bool went_offline(unsigned int cpu)
{
	int code = errno;
	struct memprof_cpu_mask *online = memprof_online_cpus();
	bool offline = online && !memprof_mask_has(online, cpu);

	free(online);
	errno = code;
	return offline;
}

static int start_global(struct session *session, struct error *error)
{
	struct session_setup *setup = &session->setup;

	for (unsigned int cpu = 0; cpu < setup->info.nr_cpus; cpu++) {
		if (!memprof_mask_has(setup->cpus, cpu) ||
		    memprof_global_control(session->rings_fd, cpu, &setup->control) >= 0)
			continue;
		if (errno != EINVAL || !went_offline(cpu))
			return diagnose_refusal(ATTEMPT_GLOBAL, 0, error);
		setup->cpus->mask[cpu / 32] &= ~BIT(cpu % 32);
	}
	if (memprof_global_start(session->rings_fd) < 0)
		return diagnose_refusal(ATTEMPT_GLOBAL, 0, error);
	return 0;
}

/* Describing comes after starting: a change in between is then seen twice, and never missed. */
static int start_sampling(struct session *session, struct description *description,
			  struct error *error)
{
	const struct session_setup *setup = &session->setup;

	if (setup->mode == SESSION_ATTACHED)
		return attach_targets(&setup->control, description, error);
	if (setup->mode == SESSION_GLOBAL) {
		if (start_global(session, error))
			return -1;
		describe_everything(description);
		return 0;
	}
	if (attach_thread(setup->command, &setup->control))
		return diagnose_refusal(ATTEMPT_THREAD, setup->command, error);
	describe_thread(description, setup->command, setup->command);
	return 0;
}

int session_start(struct session *session)
{
	struct description description = { &session->collector, memprof_now() };
	struct error error;
	u64 began;

	session->setup.start_time = description.time;
	if (start_sampling(session, &description, &error))
		return msg_error("%s", error.text);
	if (description.hidden)
		msg_warning("the mappings of %s may not be read, so some samples will lack names; run as root to have them",
			    COUNTED(description.hidden, "process", "processes"));
	/* CPUs all start at once, and threads only as they are reached. */
	began = session->setup.mode == SESSION_GLOBAL ? description.time : memprof_now();
	session->deadline = range_end(began, session_options.duration ?: U64_MAX);
	return child_release(&session->child);
}

void session_stop(struct session *session, bool end_command)
{
	if (!session->setup.stop_time) {
		if (session->setup.mode == SESSION_GLOBAL)
			memprof_global_stop(session->rings_fd);
		else
			memprof_rings_stop(session->rings);
		session->setup.stop_time = memprof_now();
	}
	if (end_command)
		child_terminate(&session->child);
}

static void stop_if_due(struct session *session, bool signalled)
{
	bool nobody_left = session->deserted && session->setup.mode == SESSION_ATTACHED;

	if (signalled && child_check(&session->child))
		session_stop(session, false);
	else if (!session->setup.stop_time && (nobody_left || memprof_now() >= session->deadline))
		session_stop(session, true);
}

static void sleep_until_needed(struct session *session, u64 timeout_ms, int wake_fd)
{
	struct pollfd fds[] = {
		{ session->deserted ? -1 : session->rings_fd, POLLIN },
		{ session->child.signals, POLLIN },
		{ wake_fd, POLLIN },
	};
	u64 left = session->deadline - min(session->deadline, memprof_now());

	poll(fds, ARRAY_SIZE(fds), min(timeout_ms, left / NSEC_PER_MSEC + 1));
	session->deserted |= fds[0].revents & POLLHUP;
	stop_if_due(session, fds[1].revents);
}

bool session_wait(struct session *session, unsigned int timeout_ms, int wake_fd)
{
	u64 horizon = U64_MAX;

	if (!session->setup.stop_time)
		sleep_until_needed(session, timeout_ms, wake_fd);
	if (!session->setup.stop_time)
		horizon = memprof_now() - REORDER_WINDOW;
	collect(&session->collector);
	merge_begin(&session->collector.merge, horizon);
	return !session->setup.stop_time;
}

static __attribute__((noinline)) const struct memprof_record *
name_loss(struct session *session, const struct memprof_record *record)
{
	const struct merge *merge = &session->collector.merge;

	session->lost = (struct session_record_lost){
		.record = *record,
		.count = ((const struct memprof_record_lost *)record)->count,
		.kind = collector_kind(&session->collector, merge->last - merge->queues),
	};
	session->lost.record.header.size = sizeof(session->lost);
	return &session->lost.record;
}

const struct memprof_record *session_next(struct session *session)
{
	const struct memprof_record *record = merge_next(&session->collector.merge);

	if (unlikely(record && record->header.type == MEMPROF_RECORD_LOST))
		return name_loss(session, record);
	return record;
}

u64 session_horizon(const struct session *session)
{
	return session->collector.merge.horizon;
}

static int await_room(struct session *session, int fd)
{
	struct pollfd fds[] = { { fd, POLLOUT }, { session->child.signals, POLLIN } };
	u64 since = memprof_now();

	while (!session->stalled) {
		poll(fds, ARRAY_SIZE(fds), STALL_STEP_MS);
		if (!session->child.interrupted)
			since = memprof_now();
		stop_if_due(session, fds[1].revents);
		if (fds[0].revents)
			return 0;
		session->stalled = memprof_now() - since >= STALL_LIMIT;
	}
	errno = ECANCELED;
	return -1;
}

/* O_NONBLOCK would reach all who share the pipe. One that polls ready takes PIPE_BUF at once. */
int session_write(struct session *session, int fd, const void *bytes, size_t size)
{
	struct stat status;

	if (fstat(fd, &status) || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
		return write_all(fd, bytes, size);
	for (size_t done = 0; done < size; done += PIPE_BUF)
		if (await_room(session, fd) ||
		    write_all(fd, (const char *)bytes + done, min(size - done, (size_t)PIPE_BUF)))
			return -1;
	return 0;
}

void session_sum(struct session *session, struct memprof_sum *sum)
{
	if (memprof_read_sum(session->rings_fd, sum))
		*sum = (struct memprof_sum){};
}

u64 session_user_ticks(const struct session *session, const struct memprof_sum *sum)
{
	if (session->setup.control.engine != MEMPROF_ENGINE_TIMER)
		return 0;
	return sum->loads + sum->stores + sum->unresolved;
}

int session_cpu_sum(struct session *session, unsigned int cpu, struct memprof_sum *sum)
{
	if (session->setup.cpus && memprof_mask_has(session->setup.cpus, cpu))
		return memprof_global_read(session->rings_fd, cpu, sum, NULL);
	errno = EINVAL;
	return -1;
}

u64 session_detached(const struct session *session)
{
	return session->detached;
}

u64 session_lost(const struct session *session, enum memprof_ring_kind kind)
{
	u64 lost = 0;

	for (unsigned int cpu = 0; cpu < session->setup.info.nr_cpus; cpu++)
		lost += memprof_ring_lost(session->rings, cpu, kind);
	return lost;
}

int session_close(struct session *session)
{
	struct child child;

	session_stop(session, false);
	collector_free(&session->collector);
	child = session->child;
	free_session(session);
	return child_finish(&child);
}
