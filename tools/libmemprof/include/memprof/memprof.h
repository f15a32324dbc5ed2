/* SPDX-License-Identifier: GPL-2.0 */
/*
 * sys_memprof for programs: its commands, its rings and the state page. Link with -lmemprof.
 *
 * A function that fails returns -1 or NULL and sets errno, to what the kernel said or to ENOSYS if
 * the kernel has no memprof. Contexts and ring sets are descriptors, which close() releases.
 *
 * Structures grow at their end. Each function that takes one is an inline wrapper that passes the
 * size which the program was compiled with. What the program lacks is zero on input and left out
 * on output. Setting a field that the library lacks gives E2BIG.
 */
#ifndef MEMPROF_MEMPROF_H
#define MEMPROF_MEMPROF_H

#include <linux/memprof.h>
#include <stddef.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MEMPROF_SYSFS "/sys/kernel/memprof"

/* The driver and the machine */

/* The call's number, read once from sysfs. */
int memprof_syscall_number(void);
/* The bare system call. */
long memprof_call(unsigned int cmd, int whom, unsigned long arg);
/* The kernel's MEMPROF_ABI_VERSION. */
int memprof_abi(void);
/* Now, on the clock of the records, in whatever time namespace the caller is. */
__u64 memprof_now(void);

int memprof_get_info_sized(struct memprof_info *info, size_t size);

static inline int memprof_get_info(struct memprof_info *info)
{
	return memprof_get_info_sized(info, sizeof(*info));
}

/* Both return a mask for the caller to free(). */
struct memprof_cpu_mask *memprof_online_cpus(void);
struct memprof_cpu_mask *memprof_forbidden_cpus(void);

static inline int memprof_mask_has(const struct memprof_cpu_mask *mask, unsigned int cpu)
{
	return cpu / 32 < mask->nrwords && (mask->mask[cpu / 32] >> cpu % 32 & 1);
}

/* Contexts */

/* Both return a context. A @tid of 0 is the calling thread. */
int memprof_create(pid_t tid);
int memprof_open(pid_t tid);
int memprof_unlink(int context);
int memprof_resume(int context);

int memprof_set_control_sized(int context, const struct memprof_control *control, size_t size);
int memprof_get_control_sized(int context, struct memprof_control *control, size_t size);

static inline int memprof_set_control(int context, const struct memprof_control *control)
{
	return memprof_set_control_sized(context, control, sizeof(*control));
}

static inline int memprof_get_control(int context, struct memprof_control *control)
{
	return memprof_get_control_sized(context, control, sizeof(*control));
}

/* Of a context or a ring set. The size of struct memprof_sum is fixed. */
int memprof_read_sum(int fd, struct memprof_sum *sum);

/* The state page, which stays valid after the context is closed. */
const struct memprof_state_page *memprof_state_map(int context);
void memprof_state_unmap(const struct memprof_state_page *page);
/* A consistent copy of the totals, with run_ns brought up to now. It makes no system call. */
void memprof_state_read(const struct memprof_state_page *page, struct memprof_sum *sum);

/* Ring sets */

/* A mapped ring set. Different threads may read different rings at once. */
struct memprof_ring_set;

/* Takes size[] and wakeup_percent from @rings, and fills in the rest. */
struct memprof_ring_set *memprof_rings_create_sized(struct memprof_rings *rings, size_t size);

static inline struct memprof_ring_set *memprof_rings_create(struct memprof_rings *rings)
{
	return memprof_rings_create_sized(rings, sizeof(*rings));
}

/* For poll(), memprof_control.rings_fd, memprof_read_sum() and global mode. It stays the set's. */
int memprof_rings_fd(const struct memprof_ring_set *set);
/* Stops every member. What the rings hold can still be read. */
int memprof_rings_stop(struct memprof_ring_set *set);
void memprof_rings_close(struct memprof_ring_set *set);

/*
 * Points *@records to the oldest unread records of a ring, and returns how many bytes of them lie
 * in one piece: 0 if there is none, or no such ring. The last may be a MEMPROF_RECORD_PAD.
 */
size_t memprof_ring_peek(const struct memprof_ring_set *set, unsigned int cpu, unsigned int kind,
			 const void **records);
/* Gives the first @size of those bytes, which are whole records, back to the kernel. */
void memprof_ring_consume(struct memprof_ring_set *set, unsigned int cpu, unsigned int kind,
			  size_t size);
/* The records that this ring has dropped so far. */
__u64 memprof_ring_lost(const struct memprof_ring_set *set, unsigned int cpu, unsigned int kind);

/*
 * Passes what the rings hold to @visit, ring by ring and not merged by time, and returns the
 * number of records. A record lasts until @visit returns.
 */
size_t memprof_rings_drain(struct memprof_ring_set *set,
			   void (*visit)(const struct memprof_record *record, void *context),
			   void *context);

static inline const __u64 *memprof_sample_callers(const struct memprof_record_sample *sample)
{
	return (const __u64 *)((const char *)sample + sample->record.header.size) -
	       sample->nr_callers;
}

/* Global mode. @rings is the descriptor of a ring set. */

int memprof_global_control_sized(int rings, unsigned int cpu,
				 const struct memprof_control *control, size_t size);
int memprof_global_read_sized(int rings, unsigned int cpu, struct memprof_sum *sum,
			      struct memprof_control *control, size_t size);

/* Returns the number of CPUs that are set up. */
static inline int memprof_global_control(int rings, unsigned int cpu,
					 const struct memprof_control *control)
{
	return memprof_global_control_sized(rings, cpu, control, sizeof(*control));
}

/* @sum and @control may each be NULL. */
static inline int memprof_global_read(int rings, unsigned int cpu, struct memprof_sum *sum,
				      struct memprof_control *control)
{
	return memprof_global_read_sized(rings, cpu, sum, control, sizeof(*control));
}

/* Returns the number of CPUs that it started. */
int memprof_global_start(int rings);
int memprof_global_stop(int rings);

#ifdef __cplusplus
}
#endif

#endif
