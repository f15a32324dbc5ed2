/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a trace holds, as the writer takes it and the reader gives it back.
 *
 * Any field may be unknown. For a pid, tid, CPU or node, where 0 is a real value, that is
 * TRACE_NO_ID or TRACE_NO_NODE; for every other field it is 0 or NULL. Start from the *_INIT
 * values, which know nothing. Times are nanoseconds on the machine's clock.
 */
#ifndef TRACE_RECORDS_H
#define TRACE_RECORDS_H

#include "util/types.h"

#define TRACE_NO_ID	U32_MAX
#define TRACE_NO_NODE	U16_MAX

/* The writer cuts names, chains and lists to these limits; the reader refuses more. */
#define TRACE_MAX_NAME		16384	/* bytes, with the NUL */
#define TRACE_MAX_CHAIN		1024
#define TRACE_MAX_INLINED	32
#define TRACE_MAX_SEGMENTS	256
#define TRACE_MAX_BUILD_ID	64
#define TRACE_MAX_CPUS		65536	/* a CPU or node id at or over its limit becomes unknown */
#define TRACE_MAX_NODES		1024

/* The machine and the recording */

struct trace_node {
	u32 id;			/* the kernel's number: there may be gaps */
	u64 memory;		/* bytes */
};

enum trace_machine_flags {
	TRACE_EMULATED		= BIT(0),	/* latencies are a model's */
	TRACE_GLOBAL		= BIT(1),	/* whole CPUs were sampled */
	TRACE_ATTACHED		= BIT(2),	/* the programs were running already */
	TRACE_PERIOD_CYCLES	= BIT(3),	/* the period counts cycles, not ops */
	TRACE_PERIOD_NS		= BIT(4),	/* the period is a time */
	TRACE_NO_KERNEL		= BIT(5),	/* the kernel's samples were left out */
	TRACE_L3_MISS_ONLY	= BIT(6),	/* the processor left out all else */
	TRACE_SOME_CPUS		= BIT(7),	/* only chosen CPUs were sampled */
	TRACE_ONE_CGROUP	= BIT(8),	/* only a cgroup and its descendants were */
};

struct trace_machine {
	const char *host;
	const char *boot_id;
	const char *kernel;		/* its release */
	const char *cpu_model;
	const char *command;		/* the command line, joined with spaces */
	const char *producer;		/* "memprofctl 1.0.0", "perf.data", "MemProf" */
	const char *engine;		/* "ibs", "timer", "pebs", "spe" */
	const char *keep;		/* "all", "memory", "misses" */
	const char *clock;		/* "monotonic", "tsc", "perf" */
	u32 cpu_family, cpu_model_id, cpu_stepping;
	u32 flags;
	u64 capabilities;		/* the engine's own bits */
	u64 period;
	u64 min_latency;		/* the filter's threshold, in cycles */
	u64 min_block;			/* smaller heap blocks were not tracked */
	u64 cpu_khz;
	u64 start_time;			/* when recording began, on the samples' clock */
	u64 start_realtime;		/* the same moment, since 1970 */
	u32 nr_cpus;			/* the highest CPU id plus one */
	const u16 *cpu_nodes;		/* by CPU id; TRACE_NO_NODE for an absent CPU */
	u32 nr_nodes;
	const struct trace_node *nodes;	/* in order of id */
	const u8 *distances;		/* nr_nodes rows of nr_nodes, ordered as nodes; or NULL */
};

/* Something that the recording lacks, and how to get it next time. */
struct trace_note {
	const char *lack;		/* "the samples have no physical addresses" */
	const char *remedy;		/* "record with perf's --phys-data", or NULL */
};

/* Counts since recording began. Taken = kept + filtered + lost. */
struct trace_totals {
	u64 taken, kept, filtered, lost;
	u64 lost_events;		/* mappings and tasks */
	u64 lost_heap;
	u64 lost_touches;
	u64 throttles, throttled_ns;
	u64 run_ns;			/* CPU time under sampling */
	u64 stalls;			/* interrupts that the processor lost */
	u64 user_ticks;			/* the timer engine's, in user mode */
	u64 unresolved;			/* those of them that gave no address */
};

/* Samples */

enum trace_op {
	TRACE_OP_UNKNOWN,
	TRACE_OP_LOAD,
	TRACE_OP_STORE,			/* an op that both loads and stores is a store */
	TRACE_OP_OTHER,
	TRACE_NR_OPS
};

/* Where the data came from. From TRACE_LEVEL_L3 on, that is beyond the core's own caches. */
enum trace_level {
	TRACE_LEVEL_UNKNOWN,
	TRACE_LEVEL_L1,
	TRACE_LEVEL_FILL_BUFFER,
	TRACE_LEVEL_L2,
	TRACE_LEVEL_L3,
	TRACE_LEVEL_PEER_CACHE,
	TRACE_LEVEL_REMOTE_CACHE,
	TRACE_LEVEL_DRAM,
	TRACE_LEVEL_REMOTE_DRAM,
	TRACE_LEVEL_PMEM,
	TRACE_LEVEL_REMOTE_PMEM,
	TRACE_LEVEL_CXL,
	TRACE_LEVEL_REMOTE_CXL,
	TRACE_LEVEL_IO,
	TRACE_LEVEL_UNCACHED,
	TRACE_LEVEL_PEER_AGENT,
	TRACE_NR_LEVELS
};

/* "load", "remote-dram" and so on; NULL for unknown. */
const char *trace_op_name(enum trace_op op);
const char *trace_level_name(enum trace_level level);

enum trace_sample_flags {
	TRACE_KERNEL		= BIT(0),	/* the CPU was in kernel mode */
	TRACE_LOCKED		= BIT(1),	/* an atomic operation */
	TRACE_ALSO_LOAD		= BIT(2),	/* a store that loads too */
	TRACE_TLB_MISS		= BIT(3),	/* the page tables were walked */
	TRACE_DIRTY_HIT		= BIT(4),	/* from a modified line of another cache */
	TRACE_L1_MISS		= BIT(5),	/* may be known where the level is not */
};

/* Return addresses as they are on the stack, innermost first; a sample's own ip is not one. */
struct trace_chain {
	const u64 *ips;
	u32 depth;
	u32 id;			/* from the reader: one id is always the same addresses */
};

struct trace_sample {
	u64 time;
	u64 ip;
	u64 addr;
	u32 pid, tid;
	u32 cpu;
	u32 latency;		/* cycles */
	u16 cpu_node;		/* if unknown, the writer takes it from the topology */
	u16 mem_node;		/* the page's node at that moment */
	u8 op, level, flags;
	u8 page_shift;		/* 12, 21, 30 */
	u16 width;		/* bytes accessed */
	u64 phys;
	u64 sp;			/* the user stack pointer; threads' stacks are found by it */
	u64 ibs[3];		/* IBS_OP_DATA, DATA2 and DATA3: about 5 more bytes a sample */
	struct trace_chain chain;
};

#define TRACE_SAMPLE_INIT {							\
	.pid = TRACE_NO_ID, .tid = TRACE_NO_ID, .cpu = TRACE_NO_ID,		\
	.cpu_node = TRACE_NO_NODE, .mem_node = TRACE_NO_NODE,			\
}

/* Events. An event takes effect before a sample of the same time. */

enum trace_event_type {
	TRACE_MAP = 1,		/* map: replaces whatever was there */
	TRACE_UNMAP,		/* map.start and map.size */
	TRACE_REMAP,		/* remap: a TRACE_UNMAP follows for what is given up */
	TRACE_COMM,		/* task.comm; also introduces a thread that was there already */
	TRACE_FORK,		/* task: pid and tid are the child's; a new thread if pid != tid */
	TRACE_EXEC,		/* task.comm and task.path: empties the address space */
	TRACE_EXIT,		/* of one thread */
	TRACE_LOST,		/* lost */
	TRACE_THROTTLE,		/* throttle */
	TRACE_STACK,		/* stack: the writer also derives these from the samples */
	TRACE_TOUCH,		/* touch */
	TRACE_ALLOC,		/* heap; of blocks that overlap, the newest counts */
	TRACE_FREE,		/* heap.addr and heap.pool */
	TRACE_NR_EVENT_TYPES
};

enum trace_map_flags {
	TRACE_MAP_READ		= BIT(0),
	TRACE_MAP_WRITE		= BIT(1),
	TRACE_MAP_EXEC		= BIT(2),
	TRACE_MAP_SHARED	= BIT(3),
	TRACE_MAP_HUGETLB	= BIT(4),
	/*
	 * A whole VMA as it now stands, as perf and /proc describe it: what is already mapped
	 * there from the same source stays the object that it was.
	 */
	TRACE_MAP_MERGED	= BIT(5),
};

struct trace_map {
	u64 start, size;
	u64 offset;		/* in the file, in bytes */
	u64 device, inode;	/* device as makedev() gives it; shared memory is known by these */
	u32 flags;
	u32 module;		/* the id of the file's trace_module, if it has one */
	const char *path;	/* or "[heap]", "[stack]", "[vdso]"; NULL if anonymous */
};

enum trace_loss {
	TRACE_LOST_SAMPLES,
	TRACE_LOST_EVENTS,
	TRACE_LOST_HEAP,
	TRACE_LOST_TOUCHES,
};

struct trace_event {
	u64 time;
	u32 type;
	u32 pid, tid, cpu;
	union {
		struct trace_map map;
		struct {
			u64 old_start, old_size, start, size;
		} remap;
		struct {
			u32 parent_pid, parent_tid;
			u64 start_time;		/* since boot, ns: /proc/PID/stat has it in ticks */
			const char *comm;	/* in a fork, NULL takes the parent's */
			const char *path;	/* the program */
		} task;
		struct {
			u32 what;		/* enum trace_loss */
			u64 count;
		} lost;
		struct {
			u64 duration;
		} throttle;
		struct {
			u64 sp;			/* an address in the thread's stack */
		} stack;
		struct {
			u64 addr, ip;
			u16 node;		/* where the page was put */
			u8 page_shift;		/* 4 KiB is assumed if unknown */
			u8 flags;		/* TRACE_KERNEL */
		} touch;
		struct {
			u64 addr, size;
			struct trace_chain chain;	/* wrappers may be left in */
			const char *name;	/* of a pool's range */
			bool pool;		/* a pool's range, which may lie inside a block */
			/*
			 * From the reader: allocations are numbered from 1. A free has the number
			 * of the one that it ends, where the writer knew it.
			 */
			u64 serial;
		} heap;
	};
};

#define TRACE_EVENT_INIT(kind) {						\
	.type = (kind), .pid = TRACE_NO_ID, .tid = TRACE_NO_ID, .cpu = TRACE_NO_ID,\
}

/*
 * Symbols. They have no time and no order: one may be written long after the samples that need
 * it, and more than once. Replay reads them all first, and opens no other file.
 *
 * Addresses in an ELF module are the file's own virtual addresses (st_value), which
 * space_locate() computes. Those of the kernel and of a JIT are absolute. A return address in a
 * chain is looked up less one.
 */

enum trace_module_kind {
	TRACE_MODULE_ELF,	/* named by trace_map.module */
	TRACE_MODULE_KERNEL,	/* the kernel, or one of its modules: serves every process */
	TRACE_MODULE_JIT,	/* serves one process, where no ELF module does */
};

/* A PT_LOAD header. */
struct trace_segment {
	u64 offset, addr, file_size, memory_size;
	u32 flags;		/* TRACE_MAP_READ, WRITE and EXEC */
};

struct trace_module {
	u32 id;			/* 1, 2, 3...: chosen by whoever writes it */
	u32 kind;
	const char *path;
	u32 build_id_size;
	const u8 *build_id;
	u32 nr_segments;	/* with none, the addresses of its symbols are file offsets */
	const struct trace_segment *segments;
	u32 pid;		/* a JIT's process: the one that had this pid at this time */
	u64 time;
};

enum trace_symbol_kind {
	TRACE_SYMBOL_FUNCTION,
	TRACE_SYMBOL_DATA,
	TRACE_SYMBOL_SECTION,
	TRACE_NR_SYMBOL_KINDS
};

struct trace_symbol {
	u32 module;
	u32 kind;
	u64 start, size;
	const char *name;	/* demangled */
	const char *file;	/* where a variable is defined */
	u32 line;
};

struct trace_frame {
	const char *function;	/* NULL in the last frame stands for the function symbol's name */
	const char *file;
	u32 line;
};

/* The source of the code at start..start+size. One address, with size 1, will do. */
struct trace_line {
	u32 module;
	u64 start, size;
	u32 nr_frames;		/* innermost first; all but the last were inlined into the next */
	const struct trace_frame *frames;
};

#endif
