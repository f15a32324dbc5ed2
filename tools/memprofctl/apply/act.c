// SPDX-License-Identifier: GPL-2.0
#include "apply/act.h"

#include <errno.h>
#include <numa.h>
#include <numaif.h>

#include "cli/plural.h"
#include "session/host.h"

/* A huge page moves as one, so large ranges are interleaved in stripes of that size. */
#define HUGE_BYTES	(2ULL << 20)
#define BATCH		512

static char *pin_thread(const struct step *step, const struct replay_thread *thread,
			struct error *error)
{
	struct bitmask *cpus;
	bool done;

	/* A tid is reused like a pid, perhaps by another process. */
	if (host_status(thread->tid, "Tgid") != thread->pid)
		return xstrdup("it has ended");
	cpus = numa_allocate_cpumask();
	done = !numa_node_to_cpus(step->node, cpus) && !numa_sched_setaffinity(thread->tid, cpus);
	if (!done)
		error_errno(error, "cannot pin thread %u to node %u", thread->tid, step->node);
	numa_free_cpumask(cpus);
	return done ? xstrdup("pinned") : NULL;
}

static int target_node(const struct step *step, u64 address)
{
	const struct node_counts *users = &step->finding->usage.users;
	u64 total, stripe, turn;
	u32 spread, node = 0;

	if (step->action == ACTION_MOVE)
		return step->node;
	total = node_counts_total(users);
	spread = node_counts_spread(users);
	stripe = step->end - step->start >= 2 * spread * HUGE_BYTES ? HUGE_BYTES : PAGE_BYTES;
	turn = address / stripe % spread;
	while (!node_counts_matter(users, node, total) || turn--)
		node++;
	return node;
}

static char *move_range(const struct step *step, u32 pid, struct error *error)
{
	u64 present = 0, arrived = 0;

	for (u64 address = step->start; address < step->end;) {
		int nodes[BATCH], status[BATCH], count;
		void *pages[BATCH];

		for (count = 0; count < BATCH && address < step->end; count++) {
			pages[count] = (void *)(uintptr_t)address;
			nodes[count] = target_node(step, address);
			address += PAGE_BYTES;
		}
		/* The status of a move is unsure for the tail of a huge page, so ask afterwards. */
		if (move_pages(pid, count, pages, nodes, status, MPOL_MF_MOVE) < 0 ||
		    move_pages(pid, count, pages, NULL, status, 0) < 0) {
			error_errno(error, "cannot move the pages of process %u%s", pid,
				    errno == EPERM ? " (be its owner, or root)" : "");
			return NULL;
		}
		for (int i = 0; i < count; i++) {
			present += status[i] >= 0;
			arrived += status[i] == nodes[i];
		}
	}
	if (!arrived) {
		error_set(error, "no page at %#llx in process %u could be moved: %s",
			  step->start, pid,
			  present ? "they are shared, or the node is full" : "none is in memory");
		return NULL;
	}
	return xasprintf("%llu of %s", arrived, COUNTED(present, "page", "pages"));
}

char *step_act(const struct step *step, struct error *error)
{
	const struct replay *replay = step->finding->study->query->replay;

	if (numa_available() < 0) {
		error_set(error, "this kernel has no NUMA support");
		return NULL;
	}
	if (step->action == ACTION_PIN)
		return pin_thread(step, replay_thread(replay, step->thread), error);
	return move_range(step, replay_process(replay, step->process)->pid, error);
}
