/* SPDX-License-Identifier: GPL-2.0 */
/* A reader of ring sets that ends the case at any record that breaks the ABI's rules. */
#ifndef SELFTESTS_RINGS_H
#define SELFTESTS_RINGS_H

#include <stddef.h>
#include <linux/memprof.h>

#include "puppet.h"
#include "work.h"

/**
 * struct rings - a mapped ring set, and copies of what was read from it
 * @fd: its descriptor
 * @shape: what RINGS_CREATE returned
 * @controls: the mapped control area
 * @readers: one for each ring
 * @log: the records read, ring after ring at each drain, without padding
 * @used: bytes of @log
 * @count: records read, by type
 * @announced: the sum of the LOST records, by kind of ring
 */
struct rings {
	int fd;
	struct memprof_rings shape;
	struct memprof_ring_control *controls;
	struct ring_reader *readers;
	char *log;
	size_t used;
	unsigned long count[MEMPROF_RECORD_TOUCH + 1];
	__u64 announced[MEMPROF_MAX_RING_KINDS];
};

/* The arguments are the sizes of the three kinds of ring. */
struct rings *rings_open(__u32 samples, __u32 events, __u32 touches);
struct rings *rings_map(int fd, const struct memprof_rings *shape);
void rings_unmap(struct rings *r);
void rings_close(struct rings *r);
struct memprof_ring_control *ring_control(const struct rings *r, int cpu, int kind);

void drain(struct rings *r);
/* Both forget everything read so far, the second after a drain. */
void forget(struct rings *r);
void discard(struct rings *r);
/* RINGS_STOP, then drains. Returns the set's totals. */
struct memprof_sum finish(struct rings *r);
/* What poll() says now. */
int poll_rings(const struct rings *r);

const void *next_record(const struct rings *r, const void *after, int type);
/* The first record of this type from this thread, or NULL. */
const void *find_record(const struct rings *r, int type, int tid);
/* The samples whose instruction is in the loop; of any thread if @tid is 0. */
unsigned long samples_in(const struct rings *r, const struct loop *loop, int tid);
unsigned long samples_in_target(const struct rings *r, const struct target_report *target, int tid);

#define for_each_record(r, type, layout, name) \
	for (struct layout const *(name) = NULL; ((name) = next_record(r, name, type));)
#define for_each_sample(r, name) \
	for_each_record(r, MEMPROF_RECORD_SAMPLE, memprof_record_sample, name)

static inline const __u64 *callers(const struct memprof_record_sample *s)
{
	return (const __u64 *)((const char *)s + s->record.header.size) - s->nr_callers;
}

#endif
