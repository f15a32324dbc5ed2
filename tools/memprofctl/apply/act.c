// SPDX-License-Identifier: GPL-2.0
#include "apply/act.h"

#include <errno.h>
#include <fcntl.h>
#include <numa.h>
#include <numaif.h>
#include <unistd.h>

#include "cli/plural.h"
#include "session/host.h"
#include "util/clock.h"
#include "util/io.h"

#define PAGE_BYTES	4096ULL
/* A huge page moves as one, so large ranges are interleaved in stripes of that size. */
#define HUGE_BYTES	(2ULL << 20)
#define BATCH		512
#define STAT_START_TIME	22

/* In clock ticks since boot. The name may hold anything, so fields count from its end. */
static int read_start_time(u32 pid, u64 *ticks)
{
	char text[2048], *field;
	ssize_t size;
	int fd;

	snprintf(text, sizeof(text), "/proc/%u/stat", pid);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	size = read_all(fd, text, sizeof(text) - 1);
	close(fd);
	text[max(size, 0L)] = '\0';
	field = strrchr(text, ')');
	for (int number = 2; field && number < STAT_START_TIME; number++)
		field = strchr(field + 1, ' ');
	return field && sscanf(field, "%llu", ticks) == 1 ? 0 : -1;
}

int step_check(const struct step *step, struct error *error)
{
	const struct query *query = step->finding->study->query;
	const struct replay_process *process = replay_process(query->replay, step->process);
	const char *recorded = query->info->machine.boot_id, *name = query->info->name;
	char boot_id[64];
	u64 ticks;

	if (!recorded || !process->start_time)
		return error_set(error, "%s does not say which %s it is of: record again with -p",
				 name, recorded ? "process" : "boot");
	if (!host_line("/proc/sys/kernel/random/boot_id", boot_id, sizeof(boot_id)))
		return error_errno(error, "cannot read this machine's boot id");
	if (strcmp(recorded, boot_id))
		return error_set(error, "%s is of another machine or boot: record it again", name);
	if (read_start_time(process->pid, &ticks))
		return error_set(error, "process %u of %s has ended: record a live one with -p",
				 process->pid, name);
	if (ticks != process->start_time / (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)))
		return error_set(error, "pid %u is now another process than in %s: record it again",
				 process->pid, name);
	return 0;
}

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

	if (step_check(step, error))
		return NULL;
	if (numa_available() < 0) {
		error_set(error, "this kernel has no NUMA support");
		return NULL;
	}
	if (step->action == ACTION_PIN)
		return pin_thread(step, replay_thread(replay, step->thread), error);
	return move_range(step, replay_process(replay, step->process)->pid, error);
}
