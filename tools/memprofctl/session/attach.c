// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "session/attach.h"
#include "session/diagnose.h"
#include "util/hashmap.h"

/* Listing a folder of /proc can miss a thread while another exits, so one pass proves little. */
#define QUIET_PASSES		2
/* A process whose threads are short-lived always has some that end before we reach them. */
#define MAX_FRUITLESS_PASSES	32
#define THREADS_PER_COLLECT	64

struct attacher {
	const struct memprof_control *control;
	struct collector *collector;
	struct id_list pids;
	struct hashmap seen;		/* thread ids */
	unsigned int attached, vanished;
	unsigned int workers;		/* the kernel's own threads, such as those of io_uring */
};

/* A killed tool leaves a stopped context behind, which is anybody's. */
static int take_over(pid_t tid)
{
	struct memprof_control control;
	int context = memprof_open(tid);
	bool stopped;

	if (context < 0) {
		/* Its owner has just removed it, or the thread is exiting. */
		if (errno == ENOENT)
			return memprof_create(tid);
		/* CREAT had the right to the thread, so this is another user's context. */
		if (errno == EACCES)
			errno = EEXIST;
		return -1;
	}
	stopped = !memprof_get_control(context, &control) && control.engine == MEMPROF_ENGINE_NONE;
	/* Whoever made it may still hold a descriptor, so it is replaced and not reused. */
	if (stopped)
		memprof_unlink(context);
	close(context);
	if (stopped)
		return memprof_create(tid);
	errno = EEXIST;
	return -1;
}

int attach_thread(pid_t tid, const struct memprof_control *control)
{
	int context = memprof_create(tid);
	int code = 0;

	if (context < 0 && errno == EEXIST)
		context = take_over(tid);
	if (context < 0)
		return -1;
	if (memprof_set_control(context, control)) {
		code = errno;
		memprof_unlink(context);
	}
	close(context);
	errno = code;
	return code ? -1 : 0;
}

/*
 * Attaches the threads that are new since the last pass. The first pass lists them all before it
 * attaches any, so a context that it meets is somebody else's; later ones are inherited from us.
 */
static int attach_pass(struct attacher *attacher, bool first, struct error *error)
{
	struct id_list tids = {};
	int result = 0;

	vec_for_each(pid, &attacher->pids)
		if (proc_list(*pid, &tids) && errno != ENOENT && errno != ESRCH)
			result = diagnose_refusal(ATTEMPT_THREAD, *pid, error);
	for (size_t i = 0; i < tids.count && !result; i++) {
		pid_t tid = tids.items[i];

		if (hashmap_get(&attacher->seen, tid, 0))
			continue;
		hashmap_set(&attacher->seen, tid, 0, 1);
		if (!attach_thread(tid, attacher->control))
			attacher->attached++;
		else if (errno == ESRCH)
			attacher->vanished++;
		else if (errno == EINVAL)
			attacher->workers++;
		else if (errno != EEXIST || first)
			result = diagnose_refusal(ATTEMPT_THREAD, tid, error);
		if (attacher->seen.count % THREADS_PER_COLLECT == 0)
			collect_meanwhile(attacher->collector);
	}
	vec_free(&tids);
	return result;
}

/* A thread that was not ours may have started another, even if it has ended since. */
static int attach_processes(struct attacher *attacher, struct error *error)
{
	unsigned int quiet = 0, fruitless = 0;

	if (attach_pass(attacher, true, error))
		return -1;
	while ((attacher->control->flags & MEMPROF_F_INHERIT) && quiet < QUIET_PASSES &&
	       fruitless < MAX_FRUITLESS_PASSES) {
		unsigned int attached = attacher->attached, vanished = attacher->vanished;

		if (attach_pass(attacher, false, error))
			return -1;
		fruitless = attacher->attached == attached ? fruitless + 1 : 0;
		quiet = fruitless && attacher->vanished == vanished ? quiet + 1 : 0;
	}
	if (!attacher->pids.count || attacher->attached)
		return 0;
	errno = attacher->workers ? EINVAL : ESRCH;
	return diagnose_refusal(ATTEMPT_THREAD, attacher->pids.items[0], error);
}

static bool is_listed(struct id_list *ids, pid_t id)
{
	vec_for_each(item, ids)
		if (*item == id)
			return true;
	return false;
}

static pid_t process_of(pid_t tid, struct error *error)
{
	pid_t pid = host_status(tid, "Tgid");

	if (pid > 0)
		return pid;
	if (errno != EMFILE && errno != ENFILE)
		errno = ESRCH;
	return diagnose_refusal(ATTEMPT_THREAD, tid, error);
}

static int find_processes(struct attacher *attacher, struct error *error)
{
	range_list_for_each(id, &session_options.pids) {
		pid_t pid = process_of(id, error);

		if (pid < 0)
			return -1;
		if (!is_listed(&attacher->pids, pid))
			vec_push(&attacher->pids, pid);
	}
	return 0;
}

/* Adds the processes whose mappings it describes to attacher->pids. */
static int attach_single_threads(struct attacher *attacher, struct description *description,
				 struct error *error)
{
	struct memprof_control control = *attacher->control;

	control.flags &= ~MEMPROF_F_INHERIT;
	range_list_for_each(tid, &session_options.tids) {
		pid_t pid = process_of(tid, error);

		if (pid < 0)
			return -1;
		if (hashmap_get(&attacher->seen, tid, 0))
			continue;
		if (attach_thread(tid, &control))
			return diagnose_refusal(ATTEMPT_THREAD, tid, error);
		if (!is_listed(&attacher->pids, pid)) {
			describe_thread(description, pid, pid);
			if (describe_mappings(description, pid, tid))
				vec_push(&attacher->pids, pid);
		}
		describe_thread(description, pid, tid);
	}
	return 0;
}

int attach_targets(const struct memprof_control *control, struct description *description,
		   struct error *error)
{
	struct attacher attacher = { .control = control, .collector = description->collector };
	int result = find_processes(&attacher, error) ?: attach_processes(&attacher, error);

	if (!result) {
		vec_for_each(pid, &attacher.pids)
			describe_process(description, *pid);
		result = attach_single_threads(&attacher, description, error);
	}
	vec_free(&attacher.pids);
	hashmap_free(&attacher.seen);
	return result;
}
