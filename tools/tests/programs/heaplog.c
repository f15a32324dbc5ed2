// SPDX-License-Identifier: GPL-2.0
/*
 * heaplog [-m MIN_SIZE] [-l] [-q] FILE COMMAND...: a recorder of heap events alone, which needs no
 * patched kernel. -l drains only once the command has ended, and -q writes only the summary.
 *
 * An event's line is: type time pid tid cpu address size name frames...
 */
#include <err.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heap/heap.h"
#include "util/clock.h"
#include "util/timens.h"

#define ROUND_MS 20

static FILE *out;
static bool quiet;

static void drain(struct heap *heap, uint64_t until)
{
	static const char *const types[] = { NULL, "alloc", "free", "pool-alloc", "pool-free" };
	struct heap_event event;

	while (heap_next(heap, until, &event)) {
		if (quiet)
			continue;
		fprintf(out, "%s %lu %u %u %d %#lx %lu %s", types[event.type], event.time,
			event.pid, event.tid, event.cpu, event.addr, event.size,
			event.site && *event.site->name ? event.site->name : "-");
		for (uint32_t i = 0; event.site && i < event.site->nr_frames; i++)
			fprintf(out, " %#lx", event.site->frames[i]);
		fputc('\n', out);
	}
}

static u64 now(void)
{
	return clock_ns(CLOCK_MONOTONIC_RAW) - timens_offset();
}

int main(int argc, char **argv)
{
	struct pollfd ended = { .events = POLLIN };
	struct heap_summary summary;
	uint64_t min_size = 0;
	u64 start = now();
	struct heap *heap;
	bool late = false;
	int status;
	pid_t pid;

	for (int option; (option = getopt(argc, argv, "+m:lq")) > 0;) {
		min_size = option == 'm' ? strtoul(optarg, NULL, 0) : min_size;
		late |= option == 'l';
		quiet |= option == 'q';
	}
	if (argc - optind < 2)
		errx(2, "usage: heaplog [-m MIN_SIZE] [-l] [-q] FILE COMMAND...");
	out = fopen(argv[optind++], "we");
	heap = heap_open(argv[optind], min_size);
	pid = out && heap ? fork() : -1;
	if (pid < 0)
		err(1, "cannot start");
	if (!pid) {
		execvpe(argv[optind], argv + optind, heap_environ(heap));
		err(127, "%s", argv[optind]);
	}
	ended.fd = pidfd_open(pid, 0);
	if (ended.fd < 0)
		err(1, "pidfd_open");
	while (!late && !poll(&ended, 1, ROUND_MS))
		drain(heap, now() - 50 * NSEC_PER_MSEC);
	waitpid(pid, &status, 0);
	drain(heap, UINT64_MAX);
	heap_close(heap, &summary);
	fprintf(out, "summary events %lu lost %lu images %lu pid %d from %llu to %llu%s: %s\n",
		summary.events, summary.lost, summary.images, pid, start, now(),
		summary.out_of_sites ? " out of sites" : "",
		heap_explain(summary.status) ?: "tracked");
	fclose(out);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
