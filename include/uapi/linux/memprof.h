/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ABI of long sys_memprof(unsigned int cmd, int whom, unsigned long arg).
 *
 * Read the call's number from /sys/kernel/memprof/syscall, and never probe for
 * it. Every field has a fixed width and natural alignment, so 32-bit programs
 * see the same layouts. Times are nanoseconds of the initial time namespace's
 * CLOCK_MONOTONIC_RAW.
 */
#ifndef _UAPI_LINUX_MEMPROF_H
#define _UAPI_LINUX_MEMPROF_H

#include <linux/types.h>

#define MEMPROF_ABI_VERSION	1

/*
 * Commands, with their @whom and @arg. "in" and "out" are marshalled buffers.
 * Numbers below 32 are perfctr's. New descriptors are close-on-exec. An argument
 * shown as 0 must be 0, and one shown as - is ignored.
 */
#define MEMPROF_ABI		0	/* -, __u32 * */
#define MEMPROF_INFO		1	/* -, out memprof_info */
#define MEMPROF_CPUS		2	/* -, memprof_cpu_mask *: the online CPUs */
#define MEMPROF_CPUS_FORBIDDEN	3	/* -, memprof_cpu_mask *: never sampled */
#define MEMPROF_CREAT		6	/* tid or 0, 0; returns a context */
#define MEMPROF_OPEN		7	/* tid or 0, 0; returns a context */
#define MEMPROF_READ_SUM	8	/* context or ring set, out memprof_sum */
#define MEMPROF_UNLINK		9	/* context, 0 */
#define MEMPROF_CONTROL		10	/* context, in memprof_control */
#define MEMPROF_IRESUME		11	/* context, 0 */
#define MEMPROF_READ_CONTROL	12	/* context, out memprof_control */
#define MEMPROF_GLOBAL_CONTROL	16	/* ring set, in memprof_cpu_state; returns a count */
#define MEMPROF_GLOBAL_READ	17	/* ring set, in (cpu) and out memprof_cpu_state */
#define MEMPROF_GLOBAL_STOP	18	/* ring set, 0 */
#define MEMPROF_GLOBAL_START	19	/* ring set, 0; returns the CPUs started */
#define MEMPROF_RINGS_CREATE	32	/* 0, in and out memprof_rings; returns a ring set */
#define MEMPROF_RINGS_STOP	33	/* ring set, 0: stops and releases all its contexts */

struct memprof_cpu_mask {
	__u32 nrwords;	/* in: the room; out: the words needed, also with EOVERFLOW */
	__u32 mask[];
};

/*
 * A marshalled structure. Each non-zero field is a header word and its value,
 * low word first. Absent fields are zero. The number in a field's comment below
 * is its tag; the C layout of those structures is not part of the ABI.
 */
struct memprof_buffer {
	__u32 rdsize;	/* words filled */
	__u32 wrsize;	/* words of room */
	__u32 words[];
};

#define MEMPROF_MAX_WORDS	1024	/* no input may be longer, and no output ever will be */
#define MEMPROF_HEADER(tag, index, wide) ((__u32)(tag) << 16 | (index) << 1 | (wide))

enum memprof_engine_id {
	MEMPROF_ENGINE_NONE,
	MEMPROF_ENGINE_IBS,	/* the period counts ops, or cycles */
	MEMPROF_ENGINE_TIMER,	/* the period counts nanoseconds of run time */
};

enum memprof_op {
	MEMPROF_OP_OTHER,
	MEMPROF_OP_LOAD,
	MEMPROF_OP_STORE,	/* also read-modify-write, which has a load's level and latency */
};

/* Where the data came from. */
enum memprof_level {
	MEMPROF_LEVEL_UNKNOWN,
	MEMPROF_LEVEL_L1,
	MEMPROF_LEVEL_L2,
	MEMPROF_LEVEL_FILL_BUFFER,
	MEMPROF_LEVEL_L3,
	MEMPROF_LEVEL_PEER_CACHE,
	MEMPROF_LEVEL_REMOTE_CACHE,
	MEMPROF_LEVEL_DRAM,
	MEMPROF_LEVEL_REMOTE_DRAM,
	MEMPROF_LEVEL_PMEM,
	MEMPROF_LEVEL_CXL,
	MEMPROF_LEVEL_IO,
	MEMPROF_LEVEL_UNCACHED,
	MEMPROF_LEVEL_PEER_AGENT,
};

#define MEMPROF_MAX_LEVELS	32
#define MEMPROF_MAX_CALLERS	127

/* memprof_info.features: what the kernel was built with, and what the processor has. */
#define MEMPROF_HAS_VIRTUAL		0x0001
#define MEMPROF_HAS_GLOBAL		0x0002
#define MEMPROF_HAS_OP_COUNTING		0x0004
#define MEMPROF_HAS_L3_MISS_FILTER	0x0008
#define MEMPROF_HAS_LATENCY_FILTER	0x0010

/* memprof_info.errata: the workarounds in use on this processor. */
#define MEMPROF_ERRATUM_420		0x0001
#define MEMPROF_ERRATUM_484		0x0002
#define MEMPROF_ERRATUM_717		0x0004
#define MEMPROF_ERRATUM_718		0x0008
#define MEMPROF_ERRATUM_1293		0x0010

/* memprof_info.busy: who is sampling now. */
#define MEMPROF_BUSY_THREADS		0x0001
#define MEMPROF_BUSY_GLOBAL		0x0002
#define MEMPROF_BUSY_PERF		0x0004	/* perf has IBS */

struct memprof_info {
	__u32 abi_version;	/* 0 */
	__u32 engines;		/* 1: bit N is set if engine N works here */
	__u32 features;		/* 2 */
	__u32 ibs_caps;		/* 3: CPUID 8000_001Bh EAX, or 0 */
	__u32 errata;		/* 4 */
	__u32 cpu_family;	/* 5 */
	__u32 cpu_model;	/* 6 */
	__u32 cpu_khz;		/* 7 */
	__u32 nr_cpus;		/* 8: one more than the highest possible CPU */
	__u32 clock;		/* 9: CLOCK_MONOTONIC_RAW */
	__u32 min_period;	/* 10: IBS */
	__u32 max_period;	/* 11 */
	__u32 min_timer_period;	/* 12 */
	__u32 max_timer_period;	/* 13 */
	__u32 max_cpu_percent;	/* 14: the throttle; 0 if it is off */
	__u32 busy;		/* 15 */
};

/* memprof_control.flags */
#define MEMPROF_F_INHERIT	0x0001	/* new threads and children get a copy; needs F_RINGS */
#define MEMPROF_F_START_ON_EXEC	0x0002	/* neither samples nor run time until the next exec */
#define MEMPROF_F_CYCLES	0x0004	/* IBS: the period counts cycles */
#define MEMPROF_F_KERNEL	0x0008	/* privileged: kernel samples too */
#define MEMPROF_F_PHYS		0x0010	/* privileged: physical addresses */
#define MEMPROF_F_CALLERS	0x0020	/* user call chains, by frame pointer */
#define MEMPROF_F_RINGS		0x0040	/* join the ring set rings_fd */
#define MEMPROF_F_CGROUP	0x0080	/* global mode: only cgroup_fd and its descendants */
#define MEMPROF_F_L3_MISS_ONLY	0x0100	/* hardware filter */
#define MEMPROF_F_TOTALS	0x0200	/* write a TOTALS record on leaving; needs F_RINGS */
#define MEMPROF_F_END_ON_EXEC	0x0400	/* the next exec unlinks the context */

/* Which samples go to the ring. The totals count the others too. */
enum memprof_keep {
	MEMPROF_KEEP_ALL,
	MEMPROF_KEEP_MEMORY,	/* loads and stores */
	MEMPROF_KEEP_MISSES,	/* those that missed the core's own caches */
};

/* memprof_control.preserve: the totals that this CONTROL does not zero. */
#define MEMPROF_PRESERVE_TIME		0x0001	/* run_ns to stalls */
#define MEMPROF_PRESERVE_SAMPLES	0x0002	/* taken to unresolved, and foreign */
#define MEMPROF_PRESERVE_ACCESSES	0x0004	/* loads to levels */
#define MEMPROF_PRESERVE_ALL		0x0007

/* An empty control stops the context. */
struct memprof_control {
	__u32 engine;		/* 0 */
	__u32 flags;		/* 1 */
	__u64 period;		/* 2: IBS rounds it down to a multiple of 16 */
	__u32 keep;		/* 3 */
	__u32 rings_fd;		/* 4: reads back as 0 */
	__u32 cgroup_fd;	/* 5: a cgroup2 directory; reads back as 0 */
	__u32 preserve;		/* 6: reads back as 0 */
	__u32 signal;		/* 7: sent to the thread, with si_code SI_KERNEL, when... */
	__u32 signal_after;	/* 8: ...so many samples have passed "keep"; pauses until IRESUME */
	__u32 min_latency;	/* 9: hardware filter; 128 to 2048 cycles in steps of 128 */
	__u32 max_callers;	/* 10: 0 means MEMPROF_MAX_CALLERS */
};

/* memprof_sum.state, of a context */
#define MEMPROF_STATE_ENABLED		0x0001
#define MEMPROF_STATE_AWAITS_EXEC	0x0002
#define MEMPROF_STATE_OVERFLOWED	0x0004
#define MEMPROF_STATE_UNLINKED		0x0008

/*
 * Totals. taken = kept + filtered + lost, always. A sample with no ring to go
 * to is filtered. The access counts cover every sample that the context has
 * the right to see, whether it was kept or not. A ring set's totals are those
 * of all its members, past and present, while they were members.
 *
 * This layout is also used by the state page and by MEMPROF_RECORD_TOTALS, so
 * it is fixed. New totals take the place of reserved ones.
 */
struct memprof_sum {
	__u64 run_ns;		/* 0: on a CPU while enabled */
	__u64 throttled_ns;	/* 1: the part of it that the throttle left unsampled */
	__u64 forbidden_ns;	/* 2: the part of it on forbidden CPUs */
	__u64 handler_ns;	/* 3: spent taking samples; for IBS, the whole NMI */
	__u64 throttles;	/* 4 */
	__u64 stalls;		/* 5: lost interrupts; each left up to 4 ms unsampled */
	__u64 taken;		/* 6 */
	__u64 kept;		/* 7 */
	__u64 filtered;		/* 8 */
	__u64 lost;		/* 9: the ring was full */
	__u64 unresolved;	/* 10: timer ticks in user mode that gave no address */
	__u64 loads;		/* 11 */
	__u64 stores;		/* 12 */
	__u64 local;		/* 13: the page was on the CPU's node */
	__u64 remote;		/* 14 */
	__u64 latency;		/* 15: cycles, summed over... */
	__u64 latency_samples;	/* 16: ...the loads that had one */
	__u64 levels[MEMPROF_MAX_LEVELS];	/* 17 */
	__u64 state;		/* 18 */
	__u64 members;		/* 19: a ring set's contexts now */
	__u64 missed_threads;	/* 20: children of a ring set that could not inherit */
	__u64 foreign;		/* 21: of the filtered, those of other cgroups or KVM guests */
	__u64 reserved[11];
};

struct memprof_cpu_state {
	__u32 cpu;			/* 0 */
	struct memprof_control control;	/* 0x100 + its tags */
	struct memprof_sum sum;		/* 0x200 + its tags */
};

/*
 * The read-only page at offset 0 of a context. Read @sequence, then the rest,
 * then @sequence again, and retry if it was odd or has changed. While
 * @running_since is not 0, the run time is sum.run_ns + now - running_since.
 */
struct memprof_state_page {
	__u32 sequence;
	__u32 reserved;
	__u64 running_since;
	struct memprof_sum sum;
};

/* Each CPU has one ring of each kind, so that a flood of one cannot push out another. */
enum memprof_ring_kind {
	MEMPROF_RING_SAMPLES,
	MEMPROF_RING_EVENTS,
	MEMPROF_RING_TOUCHES,
};

#define MEMPROF_MAX_RING_KINDS	8

/* memprof_rings.flags */
#define MEMPROF_RINGS_PRIVILEGED	0x0001	/* out: may hold privileged samples */

/*
 * A ring set. Offset 0 of its descriptor maps, shared and writable, an array
 * struct memprof_ring_control [nr_cpus][nr_kinds]. The data of a ring is at
 *
 *	data_offset + cpu * cpu_stride + offset[kind]
 *
 * and maps shared and read-only, in as many or as few pieces as the reader
 * likes. poll() gives POLLIN while some ring is wakeup_percent full, and
 * POLLHUP once the last member has left.
 */
struct memprof_rings {
	__u32 size[MEMPROF_MAX_RING_KINDS];	/* 0: none, or a power of 2 from 16K to 256M */
	__u32 wakeup_percent;			/* 1: 0 means 25 */
	/* The rest is output. */
	__u32 flags;				/* 2 */
	__u32 nr_cpus;				/* 3 */
	__u32 nr_kinds;				/* 4 */
	__u64 control_size;			/* 5 */
	__u64 data_offset;			/* 6 */
	__u64 cpu_stride;			/* 7 */
	__u64 offset[MEMPROF_MAX_RING_KINDS];	/* 8 */
};

/*
 * @head and @tail count bytes and wrap at 2^32. Load @head with acquire, read
 * the records from @tail up to it, and store @tail with release.
 */
struct memprof_ring_control {
	__u32 head;
	__u32 reserved1;
	__u64 lost;		/* all the records dropped, announced by a record yet or not */
	__u64 reserved2[6];
	__u32 tail;
	__u32 reserved3[15];
};

enum memprof_record_type {
	MEMPROF_RECORD_PAD = 1,	/* a header alone, filling the ring's end: no record wraps */
	MEMPROF_RECORD_LOST,
	MEMPROF_RECORD_SAMPLE,
	MEMPROF_RECORD_MAP,
	MEMPROF_RECORD_UNMAP,
	MEMPROF_RECORD_REMAP,
	MEMPROF_RECORD_COMM,
	MEMPROF_RECORD_FORK,
	MEMPROF_RECORD_EXEC,	/* struct memprof_record_comm; new address space, one thread */
	MEMPROF_RECORD_EXIT,
	MEMPROF_RECORD_DETACH,	/* struct memprof_record alone: an exec gained privileges */
	MEMPROF_RECORD_TOTALS,
	MEMPROF_RECORD_TOUCH,
};

/* Records are 8-byte aligned. Skip unknown types, and bytes beyond the fields you know. */
struct memprof_record_header {
	__u16 type;
	__u16 size;
	__u32 cpu;
};

/* Ids are those of the ring set creator's pid namespace, and 0 if not visible there. */
struct memprof_record {
	struct memprof_record_header header;
	__u64 time;
	__u32 pid;
	__u32 tid;
};

struct memprof_record_lost {
	struct memprof_record record;
	__u64 count;		/* since the ring's last such record */
};

/* memprof_record_sample.flags. A field whose flag is clear is 0. */
#define MEMPROF_SAMPLE_IP	0x0001
#define MEMPROF_SAMPLE_ADDR	0x0002
#define MEMPROF_SAMPLE_PHYS	0x0004
#define MEMPROF_SAMPLE_LATENCY	0x0008
#define MEMPROF_SAMPLE_SP	0x0010
#define MEMPROF_SAMPLE_IBS	0x0020	/* data[] is DATA, DATA2 and DATA3, less stale fields */
#define MEMPROF_SAMPLE_KERNEL	0x0040	/* the instruction is the kernel's */
#define MEMPROF_SAMPLE_MISS	0x0080	/* it missed the core's own caches */
#define MEMPROF_SAMPLE_LOCKED	0x0100
#define MEMPROF_SAMPLE_TIMER	0x0200	/* data[] is the tick's ip, and its window's... */
					/* ...instructions and accesses */

struct memprof_record_sample {
	struct memprof_record record;
	__u64 ip;
	__u64 addr;
	__u64 phys;
	__u64 sp;		/* the user stack pointer */
	__u64 data[3];
	__u16 flags;
	__u16 latency;		/* cycles */
	__s16 node;		/* of the page; -1 if unknown */
	__s16 cpu_node;
	__u8 op;		/* enum memprof_op */
	__u8 level;		/* enum memprof_level */
	__u8 width;		/* bytes; 0 if unknown */
	__u8 page_shift;	/* 0 if unknown */
	__u16 nr_callers;
	__u16 reserved;
	/*
	 * The record's last nr_callers words are user return addresses, innermost
	 * first. For a kernel sample the first is where the thread left user mode.
	 */
};

/* memprof_record_map.flags */
#define MEMPROF_MAP_READ	0x0001
#define MEMPROF_MAP_WRITE	0x0002
#define MEMPROF_MAP_EXEC	0x0004
#define MEMPROF_MAP_SHARED	0x0008
#define MEMPROF_MAP_HUGETLB	0x0010
#define MEMPROF_MAP_STACK	0x0020	/* it grows down */
#define MEMPROF_MAP_NAME_LOST	0x0040	/* a file whose path could not be had */

/* The whole area after mmap, brk, mprotect or stack growth. It replaces what it overlaps. */
struct memprof_record_map {
	struct memprof_record record;
	__u64 start;
	__u64 size;
	__u64 offset;		/* in the file, in bytes */
	__u64 inode;
	__u32 major;
	__u32 minor;
	__u32 generation;
	__u32 flags;
	char name[];		/* as in /proc/PID/maps, unescaped; ends with a NUL */
};

struct memprof_record_unmap {
	struct memprof_record record;
	__u64 start;
	__u64 size;
};

/* The old range has moved or grown. An UNMAP follows for what is given up. */
struct memprof_record_remap {
	struct memprof_record record;
	__u64 old_start;
	__u64 old_size;
	__u64 start;
	__u64 size;
};

struct memprof_record_comm {
	struct memprof_record record;
	char comm[16];
};

/* memprof_record_fork.flags */
#define MEMPROF_FORK_SHARES_MEMORY	0x0001

/* The ids in @record are the child's. */
struct memprof_record_fork {
	struct memprof_record record;
	__u32 parent_pid;
	__u32 parent_tid;
	__u64 start_time;	/* CLOCK_BOOTTIME; /proc/PID/stat has it in clock ticks */
	__u64 sp;		/* the child's first user stack pointer */
	__u32 flags;
	__u32 reserved;
	char comm[16];
};

/* memprof_record_exit.flags */
#define MEMPROF_EXIT_LAST	0x0001	/* the process ends; others' EXITs may still follow */

struct memprof_record_exit {
	struct memprof_record record;
	__u32 flags;
	__u32 reserved;
};

/* With MEMPROF_F_TOTALS, as a thread leaves the ring set by exit, UNLINK, CONTROL or RINGS_STOP. */
struct memprof_record_totals {
	struct memprof_record record;
	struct memprof_sum sum;
};

/* memprof_record_touch.flags */
#define MEMPROF_TOUCH_SHARED	0x0001

/* This thread's fault placed new anonymous, shmem or hugetlb memory. */
struct memprof_record_touch {
	struct memprof_record record;
	__u64 start;
	__u64 ip;		/* the user instruction, or system call, that faulted */
	__s16 node;
	__s16 cpu_node;
	__u8 page_shift;	/* 2^page_shift bytes were placed */
	__u8 flags;
	__u16 reserved;
};

#endif /* _UAPI_LINUX_MEMPROF_H */
