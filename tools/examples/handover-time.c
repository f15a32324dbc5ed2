// SPDX-License-Identifier: GPL-2.0
/*
 * handover-time TRACE: for each object, the mean time between two sampled accesses that come
 * from different threads. A short time means that they use it at once; a long one, in turns.
 *
 *	cc handover-time.c $(pkg-config --cflags --libs memprof-trace)
 */
#include <err.h>
#include <inttypes.h>
#include <memprof/flow.h>
#include <stdio.h>
#include <stdlib.h>

struct history {
	const struct memprof_thread *last_thread;
	uint64_t last_time, handovers, total_time;
};

int main(int argc, char **argv)
{
	const struct memprof_access *access;
	struct memprof_trace *trace;
	struct memprof_flow *flow;
	struct history *histories;
	size_t count = 0;
	int more;

	if (argc != 2)
		errx(2, "usage: handover-time TRACE");
	trace = memprof_trace_open(argv[1]);
	flow = trace ? memprof_object_flow(trace, NULL) : NULL;
	if (!flow)
		errx(1, "%s", memprof_trace_error());
	if (memprof_trace_warning(trace))
		warnx("%s", memprof_trace_warning(trace));
	while (memprof_trace_object(trace, count))
		count++;
	histories = calloc(count + 1, sizeof(*histories));
	if (!histories)
		err(1, "calloc");

	while ((more = memprof_flow_next(flow, &access)) > 0) {
		struct history *history = &histories[access->object->index];

		if (history->last_thread && history->last_thread != access->thread) {
			history->handovers++;
			history->total_time += access->time - history->last_time;
		}
		history->last_thread = access->thread;
		history->last_time = access->time;
	}
	if (more < 0)
		errx(1, "%s", memprof_trace_error());

	for (size_t i = 0; i < count; i++)
		if (histories[i].handovers)
			printf("%s: %" PRIu64 " handovers, %" PRIu64 " ns apart\n",
			       memprof_trace_object(trace, i)->name ?: "?", histories[i].handovers,
			       histories[i].total_time / histories[i].handovers);
	free(histories);
	memprof_flow_close(flow);
	memprof_trace_close(trace);
	return 0;
}
