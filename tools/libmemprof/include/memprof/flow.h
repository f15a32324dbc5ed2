/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads a trace as flows: the sampled accesses to one object, or of one thread, in time order.
 * Link with -lmemprof-trace.
 *
 * A function that fails returns NULL or -1 and sets errno, to EINVAL if the file is at fault, and
 * memprof_trace_error() says why in words. The library owns every structure and string. Structures
 * grow at their end, so do not allocate them or step from one to the next. A string that is not
 * known is NULL, and a later library may have more kinds, ops and levels. A trace and its flows are
 * for one thread at a time, and a forked child must leave its parent's flows alone.
 */
#ifndef MEMPROF_FLOW_H
#define MEMPROF_FLOW_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct memprof_trace;
struct memprof_flow;

/* Objects and threads last until the trace is closed. */
struct memprof_object {
	size_t index;
	const char *name;	/* a heap block has its allocating function's */
	const char *kind;	/* heap, pool, static, stack, section, file, anon or shared */
	const char *file;	/* where it was allocated or defined */
	uint32_t line;
	int32_t pid;		/* -1 for the kernel's */
	uint64_t serial;	/* tells the blocks of one site apart */
	uint64_t start, size;
	uint64_t samples;
	/* Of a heap block or a pool's range; else, or if not known, -1 and no callers. */
	int32_t alloc_tid, alloc_cpu;
	const char *const *alloc_callers;	/* functions, from the allocating one outwards */
	size_t nr_alloc_callers;
};

struct memprof_thread {
	size_t index;
	const char *name;
	int32_t pid, tid;
	uint64_t samples;
};

/* Ids and nodes that are not known are -1. Addresses and latencies that are not known are 0. */
struct memprof_access {
	uint64_t time;		/* nanoseconds */
	uint64_t ip, addr;
	uint64_t offset;	/* in the object */
	const struct memprof_thread *thread;
	const struct memprof_object *object;	/* NULL if there was none at that address */
	const char *function;
	const char *op;		/* load, store or other */
	const char *level;	/* as in "memprofctl dump" */
	int32_t cpu, cpu_node, mem_node;
	uint32_t latency;	/* cycles */
	const char *const *callers;	/* functions, innermost first */
	size_t nr_callers;
};

/* The calling thread's latest failure. */
const char *memprof_trace_error(void);

/* Reads the whole trace once, to find the objects and threads that have samples. "-" is stdin. */
struct memprof_trace *memprof_trace_open(const char *path);
/* Close its flows first. */
void memprof_trace_close(struct memprof_trace *trace);
/* A sentence for the user if the file was cut and only its first part is read; else NULL. */
const char *memprof_trace_warning(const struct memprof_trace *trace);

/* Both return NULL for the first index past the end. */
const struct memprof_object *memprof_trace_object(const struct memprof_trace *trace, size_t index);
const struct memprof_thread *memprof_trace_thread(const struct memprof_trace *trace, size_t index);

/*
 * Each flow is one more pass over the trace, and several may be open. For NULL, it has the
 * accesses to every object, or of every thread: the way to follow many in one pass.
 */
struct memprof_flow *memprof_object_flow(struct memprof_trace *trace,
					 const struct memprof_object *object);
struct memprof_flow *memprof_thread_flow(struct memprof_trace *trace,
					 const struct memprof_thread *thread);

/*
 * Returns 1 and points *@access at the next, which lasts until the next call; 0 at the end; or -1,
 * and then does so for good.
 */
int memprof_flow_next(struct memprof_flow *flow, const struct memprof_access **access);
void memprof_flow_close(struct memprof_flow *flow);

#ifdef __cplusplus
}
#endif

#endif
