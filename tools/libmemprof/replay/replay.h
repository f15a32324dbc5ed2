/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Plays a trace back, and resolves each sample against the state at its time.
 *
 *	replay = replay_new(reader);
 *	replay_start(replay, REPLAY_FUNCTION | TRACE_FIELD_LATENCY, 0, U64_MAX, &error);
 *	while ((count = replay_next(replay, &samples, &error)) > 0)
 *		for (i = 0; i < count; i++)
 *			vec_at(&rows, samples[i].function)->samples++;
 *	name = replay_function(replay, id)->name;
 *
 * Things are named by small dense ids, fit to index an array. Id 0 is "unknown" in every table,
 * and can be looked up like any other: its names are NULL. The tables grow during a pass, so a
 * pointer to an entry lasts until the next replay_next() or replay_stack(). Strings last until
 * replay_free(), and may hold any bytes.
 */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "trace/reader.h"

struct replay;

/* What to resolve, or-ed with enum trace_fields. Each brings the fields that it needs. */
enum replay_wants {
	REPLAY_FUNCTION		= BIT(8),	/* function and line */
	REPLAY_MAPPING		= BIT(9),	/* mapping and unattributed */
	REPLAY_OBJECT		= BIT(10),	/* those two, and object, site and kind */
	REPLAY_TOUCH		= BIT(11),	/* touch, here and in objects */
	REPLAY_EVERYTHING	= TRACE_ALL_FIELDS | (BIT(12) - BIT(8)),
};

enum replay_kind {
	REPLAY_UNATTRIBUTED,
	REPLAY_HEAP,
	REPLAY_POOL,
	REPLAY_STATIC,
	REPLAY_STACK,
	REPLAY_SECTION,		/* a part of a binary that no data symbol covers */
	REPLAY_FILE,
	REPLAY_ANON,
	REPLAY_SHARED,		/* one object for all the processes that map it */
	REPLAY_NR_KINDS
};

/* "heap", "pool", "static", "stack", "section", "file", "anon", "shared"; else NULL. */
const char *replay_kind_name(enum replay_kind kind);

/* What was not asked for is unknown. */
struct replay_sample {
	struct trace_sample raw;
	const char *comm;	/* the thread's name at that time */
	u64 offset;		/* of raw.addr in the object; if that is shared, in its file */
	u32 thread, process;	/* always resolved */
	u32 function, line;
	u32 mapping;		/* of the data address */
	u32 object, site;
	u32 touch;		/* the fault that placed the page */
	u8 kind;		/* the object's */
	bool unattributed;	/* no mapping or object holds it, whichever were asked for */
};

/* A sample with an unknown node is neither. */
static inline bool replay_is_local(const struct replay_sample *sample)
{
	return sample->raw.cpu_node == sample->raw.mem_node &&
	       sample->raw.mem_node != TRACE_NO_NODE;
}

static inline bool replay_is_remote(const struct replay_sample *sample)
{
	return sample->raw.cpu_node != sample->raw.mem_node &&
	       sample->raw.cpu_node != TRACE_NO_NODE && sample->raw.mem_node != TRACE_NO_NODE;
}

/* "user" or "kernel". The instruction's address says which, so without one it is NULL. */
static inline const char *replay_mode_name(const struct trace_sample *raw)
{
	return raw->flags & TRACE_KERNEL ? "kernel" : raw->ip ? "user" : NULL;
}

/* The function symbol: inlined code counts for the function that holds it. */
struct replay_function {
	const char *name;	/* without a symbol: "[libc.so.6]", "[jit]" or "[kernel]" */
	const char *module;	/* a path */
	bool named;		/* it has a symbol */
};

struct replay_line {
	const char *file;	/* NULL stands for all of the function's code that has no line */
	u32 line;
	u32 function;
	const char *inlined;	/* the inlined function that the line belongs to, or NULL */
};

/* Tasks are described as they were when the pass last saw them. A reused pid is a new task. */
struct replay_process {
	u32 pid;
	u32 parent;		/* a process id */
	const char *comm, *path;
	u64 start_time;		/* as in trace_event.task */
	u64 fork_time, exit_time;
};

struct replay_thread {
	u32 pid, tid;
	u32 process;
	const char *comm;
	u64 fork_time, exit_time;
};

/* One mmap() in one process; a forked child has its own. */
struct replay_mapping {
	const char *name;	/* the path, "[heap]", "[stack]" or "[anon]" */
	u32 process;
	u32 flags;		/* enum trace_map_flags */
	u64 start, size, offset;
	u64 time;
};

/* An object gets its id with its first sample. A forked child has its own copies. */
struct replay_object {
	/*
	 * A variable's or pool range's name, "libc.so.6:.bss", a path, "stack of 4711", "[anon]".
	 * A heap block has its site's name, and is told from its siblings by serial.
	 */
	const char *name;
	u64 start, size;	/* in the process that first had a sample in it */
	u64 serial;		/* a block's or range's number in the trace, whatever the window */
	u64 alloc_time;
	u64 free_time;		/* of a block or range; 0 until the pass has seen it */
	u32 site;
	u32 process;
	u32 thread;		/* that allocated or mapped it; a stack's owner */
	u32 origin;		/* of a block or range: see replay_origin() */
	u32 touch;		/* the earliest of its sampled pages', by choice within its life */
	s32 cpu : 24;		/* where a block was allocated; as a u32, TRACE_NO_ID if unknown */
	u8 kind;
};

/* The thread that allocated a block or range, or 0 for any other object. */
static inline u32 replay_allocator(const struct replay_object *object)
{
	return object->origin ? object->thread : 0;
}

/* One step of a call chain, with inlined calls as steps of their own. */
struct replay_frame {
	const char *function;	/* as replay_function.name; NULL if nothing is mapped there */
	const char *file;
	u32 line;
	bool inlined;		/* into the next frame */
	const char *module;
	u64 addr;		/* in the module */
};

struct replay_stack {
	const struct replay_frame *frames;	/* innermost first */
	u32 depth;
};

/*
 * Where objects come from, in terms that hold across processes, runs and ASLR. Heap blocks belong
 * to the first call outside the allocator and its wrappers. Other objects are grouped by kind and
 * name: all stacks are one site, and anonymous mappings are one for each size.
 */
struct replay_site {
	const char *key;	/* equal for the same site in two traces */
	const char *name;	/* the allocating function; else the objects' name */
	const char *function;	/* the allocating function; NULL where there is no such call */
	const char *file;	/* of the call, or of a variable's definition */
	u32 line;
	u8 kind;
	const char *module;
	u64 call;		/* the call's address in the module, or 0 */
	const char *pool;	/* the name that a pool gave its ranges */
	u64 allocations, bytes;	/* blocks allocated within the window, sampled or not */
};

struct replay_touch {
	u64 time;
	u32 thread;
	u32 line;		/* and through it the function */
	u32 cpu;
	u16 cpu_node, mem_node;
};

/* The reader stays the caller's, and must outlive the replay. */
struct replay *replay_new(struct trace_reader *reader);
void replay_free(struct replay *replay);
const struct trace_info *replay_info(const struct replay *replay);

/*
 * Begins a pass over the samples with @from <= time <= @to. It may be called again for another
 * pass. Function, line, site and origin ids hold for all passes; the others come out the same in
 * passes that have the same window and the same REPLAY_* wants.
 */
int replay_start(struct replay *replay, u32 wants, u64 from, u64 to, struct error *error);
/*
 * Points @samples at the next batch, in time order, and returns its size; 0 at the end; or -1.
 * The batch is the caller's until the next call, to compact in place if it filters.
 */
int replay_next(struct replay *replay, struct replay_sample **samples, struct error *error);

enum replay_table {
	REPLAY_FUNCTIONS,
	REPLAY_LINES,
	REPLAY_THREADS,
	REPLAY_PROCESSES,
	REPLAY_MAPPINGS,
	REPLAY_OBJECTS,
	REPLAY_SITES,
	REPLAY_ORIGINS,
	REPLAY_TOUCHES,
};

/* The highest id so far, plus one. */
u32 replay_count(const struct replay *replay, enum replay_table table);

const struct replay_function *replay_function(const struct replay *replay, u32 id);
const struct replay_line *replay_line(const struct replay *replay, u32 id);
const struct replay_thread *replay_thread(const struct replay *replay, u32 id);
const struct replay_process *replay_process(const struct replay *replay, u32 id);
const struct replay_mapping *replay_mapping(const struct replay *replay, u32 id);
const struct replay_object *replay_object(const struct replay *replay, u32 id);
const struct replay_site *replay_site(const struct replay *replay, u32 id);
/* The call chain that allocated a block, from its site's call outwards. */
struct replay_stack replay_origin(const struct replay *replay, u32 id);
const struct replay_touch *replay_touch(const struct replay *replay, u32 id);

/*
 * The id of the stack of a sample of the current batch: its ip, then its call chain if the pass
 * wants TRACE_FIELD_CHAIN. Equal stacks have one id, which holds for all passes. The pass must
 * want REPLAY_FUNCTION.
 */
u32 replay_stack(struct replay *replay, const struct replay_sample *sample);
struct replay_stack replay_frames(const struct replay *replay, u32 stack);

/* The functions of a stack, or @unknown for each without a name, and NULL. Free the array alone. */
const char **stack_functions(struct replay_stack stack, const char *unknown);

/* What is left of a sample's stack without the frames of its own instruction. */
static inline struct replay_stack stack_callers(struct replay_stack stack)
{
	for (bool own = true; own && stack.depth; stack.depth--)
		own = stack.frames++->inlined;
	return stack;
}

static inline struct replay_stack replay_callers(struct replay *replay,
						 const struct replay_sample *sample)
{
	if (!sample->raw.chain.depth)
		return (struct replay_stack){};
	return stack_callers(replay_frames(replay, replay_stack(replay, sample)));
}

#endif
