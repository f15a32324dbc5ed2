// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>

#include "call.h"
#include "rings.h"
#include "system.h"

/* Reserved at the start, so that reading causes no map events. */
#define LOG_SIZE	(64 * MIB)

struct ring_reader {
	char *data;
	__u32 size;
	__u64 time;
};

static void *map_shared(int fd, size_t size, int protection, off_t offset)
{
	void *area = mmap(NULL, size, protection, MAP_SHARED, fd, offset);

	require(area != MAP_FAILED);
	return area;
}

static unsigned int nr_rings(const struct rings *r)
{
	return r->shape.nr_cpus * r->shape.nr_kinds;
}

struct rings *rings_map(int fd, const struct memprof_rings *shape)
{
	struct rings *r = calloc(1, sizeof(*r));

	require(r);
	r->fd = fd;
	r->shape = *shape;
	r->controls = map_shared(fd, shape->control_size, PROT_READ | PROT_WRITE, 0);
	r->readers = calloc(nr_rings(r), sizeof(*r->readers));
	require(r->readers);
	r->log = map_anonymous(LOG_SIZE, MAP_PRIVATE | MAP_NORESERVE);
	for (unsigned int i = 0; i < nr_rings(r); i++) {
		unsigned int cpu = i / shape->nr_kinds, kind = i % shape->nr_kinds;
		off_t offset = shape->data_offset + cpu * shape->cpu_stride + shape->offset[kind];

		r->readers[i].size = shape->size[kind];
		if (shape->size[kind])
			r->readers[i].data = map_shared(fd, shape->size[kind], PROT_READ, offset);
	}
	return r;
}

struct rings *rings_open(__u32 samples, __u32 events, __u32 touches)
{
	struct memprof_rings shape = { .size = { samples, events, touches } };
	int fd = must(rings_create(&shape));

	return rings_map(fd, &shape);
}

void rings_unmap(struct rings *r)
{
	for (unsigned int i = 0; i < nr_rings(r); i++)
		if (r->readers[i].data)
			must(munmap(r->readers[i].data, r->readers[i].size));
	must(munmap(r->controls, r->shape.control_size));
}

void rings_close(struct rings *r)
{
	rings_unmap(r);
	must(munmap(r->log, LOG_SIZE));
	must(close(r->fd));
	free(r->readers);
	free(r);
}

struct memprof_ring_control *ring_control(const struct rings *r, int cpu, int kind)
{
	return &r->controls[cpu * r->shape.nr_kinds + kind];
}

static unsigned int kind_of(unsigned int type)
{
	if (type == MEMPROF_RECORD_SAMPLE)
		return MEMPROF_RING_SAMPLES;
	return type == MEMPROF_RECORD_TOUCH ? MEMPROF_RING_TOUCHES : MEMPROF_RING_EVENTS;
}

static void take(struct rings *r, unsigned int ring, const struct memprof_record *record)
{
	struct memprof_record_header header = record->header;
	unsigned int kind = ring % r->shape.nr_kinds;

	require(header.size >= sizeof(*record));
	require(header.cpu == ring / r->shape.nr_kinds);
	require(record->time >= r->readers[ring].time);
	r->readers[ring].time = record->time;
	if (header.type == MEMPROF_RECORD_LOST)
		r->announced[kind] += ((const struct memprof_record_lost *)record)->count;
	else
		require(kind_of(header.type) == kind);
	require(r->used + header.size <= LOG_SIZE);
	memcpy(r->log + r->used, record, header.size);
	r->used += header.size;
}

static void drain_ring(struct rings *r, unsigned int ring)
{
	const struct ring_reader *reader = &r->readers[ring];
	__u32 head = __atomic_load_n(&r->controls[ring].head, __ATOMIC_ACQUIRE);
	__u32 tail = r->controls[ring].tail;

	require(head - tail <= reader->size);
	while (tail != head) {
		__u32 at = tail & (reader->size - 1);
		const struct memprof_record *record = (const void *)(reader->data + at);
		struct memprof_record_header header = record->header;

		require(header.size && header.size % 8 == 0 && header.size <= head - tail);
		require(at + header.size <= reader->size);
		require(header.type && header.type <= MEMPROF_RECORD_TOUCH);
		if (header.type == MEMPROF_RECORD_PAD)
			require(at + header.size == reader->size);
		else
			take(r, ring, record);
		r->count[header.type]++;
		tail += header.size;
	}
	__atomic_store_n(&r->controls[ring].tail, tail, __ATOMIC_RELEASE);
}

void drain(struct rings *r)
{
	for (unsigned int i = 0; i < nr_rings(r); i++)
		drain_ring(r, i);
}

void forget(struct rings *r)
{
	r->used = 0;
	memset(r->count, 0, sizeof(r->count));
	memset(r->announced, 0, sizeof(r->announced));
}

void discard(struct rings *r)
{
	drain(r);
	forget(r);
}

struct memprof_sum finish(struct rings *r)
{
	must(memprof(MEMPROF_RINGS_STOP, r->fd, NULL));
	drain(r);
	return read_sum(r->fd);
}

int poll_rings(const struct rings *r)
{
	struct pollfd request = { .fd = r->fd, .events = POLLIN };

	must(poll(&request, 1, 0));
	return request.revents;
}

const void *next_record(const struct rings *r, const void *after, int type)
{
	const struct memprof_record_header *header = after;
	const char *at = header ? (const char *)header + header->size : r->log;

	for (; at < r->log + r->used; at += header->size) {
		header = (const void *)at;
		if (header->type == type)
			return header;
	}
	return NULL;
}

const void *find_record(const struct rings *r, int type, int tid)
{
	for_each_record(r, type, memprof_record, record)
		if (record->tid == tid)
			return record;
	return NULL;
}

static unsigned long samples_between(const struct rings *r, __u64 start, __u64 end, int tid)
{
	unsigned long count = 0;

	for_each_sample(r, s)
		count += s->ip >= start && s->ip < end && (!tid || s->record.tid == tid);
	return count;
}

unsigned long samples_in(const struct rings *r, const struct loop *loop, int tid)
{
	return samples_between(r, address(loop->access), address(loop->end), tid);
}

unsigned long samples_in_target(const struct rings *r, const struct target_report *target, int tid)
{
	return samples_between(r, target->access, target->end, tid);
}
