// SPDX-License-Identifier: GPL-2.0
/* Maps a ring set and reads its rings. */

/* A large machine's rings lie beyond a 32-bit offset. */
#define _FILE_OFFSET_BITS 64

#include <memprof/memprof.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/call.h"

struct memprof_ring_set {
	int fd;
	struct memprof_rings shape;
	struct memprof_ring_control *controls;
	char *data;
	size_t data_size;
};

static void *map_part(int fd, __u64 size, int protection, __u64 offset)
{
	void *part;

	if (size > SIZE_MAX) {
		errno = ENOMEM;
		return NULL;
	}
	part = mmap(NULL, size, protection, MAP_SHARED, fd, offset);
	if (part == MAP_FAILED)
		return NULL;
	return part;
}

static int map_rings(struct memprof_ring_set *set)
{
	__u64 data_size = set->shape.nr_cpus * set->shape.cpu_stride;

	/* A set without rings only adds up its members' totals. */
	if (!data_size)
		return 0;
	set->controls = map_part(set->fd, set->shape.control_size, PROT_READ | PROT_WRITE, 0);
	if (!set->controls)
		return -1;
	set->data = map_part(set->fd, data_size, PROT_READ, set->shape.data_offset);
	set->data_size = data_size;
	return set->data ? 0 : -1;
}

/* The kernel refuses these as input, and a program may pass one structure twice. */
static void clear_outputs(struct memprof_rings *rings)
{
	rings->flags = 0;
	rings->nr_cpus = 0;
	rings->nr_kinds = 0;
	rings->control_size = 0;
	rings->data_offset = 0;
	rings->cpu_stride = 0;
	memset(rings->offset, 0, sizeof(rings->offset));
}

struct memprof_ring_set *memprof_rings_create_sized(struct memprof_rings *rings, size_t size)
{
	struct memprof_ring_set *set;
	struct memprof_rings wanted;

	if (copy_from_program(&wanted, sizeof(wanted), rings, size))
		return NULL;
	clear_outputs(&wanted);
	set = calloc(1, sizeof(*set));
	if (!set)
		return NULL;
	set->fd = call_marshalled(MEMPROF_RINGS_CREATE, 0, &memprof_rings_layout, &wanted,
				  &set->shape);
	if (set->fd < 0 || map_rings(set)) {
		int saved_errno = errno;

		memprof_rings_close(set);
		errno = saved_errno;
		return NULL;
	}
	copy_to_program(rings, size, &set->shape, sizeof(set->shape));
	return set;
}

int memprof_rings_fd(const struct memprof_ring_set *set)
{
	return set->fd;
}

int memprof_rings_stop(struct memprof_ring_set *set)
{
	return memprof_call(MEMPROF_RINGS_STOP, set->fd, 0);
}

void memprof_rings_close(struct memprof_ring_set *set)
{
	if (!set)
		return;
	if (set->data)
		munmap(set->data, set->data_size);
	if (set->controls)
		munmap(set->controls, set->shape.control_size);
	if (set->fd >= 0)
		close(set->fd);
	free(set);
}

static struct memprof_ring_control *find_ring(const struct memprof_ring_set *set, unsigned int cpu,
					      unsigned int kind)
{
	if (cpu >= set->shape.nr_cpus || kind >= set->shape.nr_kinds || !set->shape.size[kind])
		return NULL;
	return &set->controls[cpu * set->shape.nr_kinds + kind];
}

size_t memprof_ring_peek(const struct memprof_ring_set *set, unsigned int cpu, unsigned int kind,
			 const void **records)
{
	const struct memprof_ring_control *ring = find_ring(set, cpu, kind);
	__u32 unread, start, to_end;

	if (!ring)
		return 0;
	unread = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE) - ring->tail;
	start = ring->tail & (set->shape.size[kind] - 1);
	to_end = set->shape.size[kind] - start;
	*records = set->data + cpu * set->shape.cpu_stride + set->shape.offset[kind] + start;
	return unread < to_end ? unread : to_end;
}

void memprof_ring_consume(struct memprof_ring_set *set, unsigned int cpu, unsigned int kind,
			  size_t size)
{
	struct memprof_ring_control *ring = find_ring(set, cpu, kind);

	if (ring)
		__atomic_store_n(&ring->tail, ring->tail + size, __ATOMIC_RELEASE);
}

__u64 memprof_ring_lost(const struct memprof_ring_set *set, unsigned int cpu, unsigned int kind)
{
	const struct memprof_ring_control *ring = find_ring(set, cpu, kind);

	return ring ? __atomic_load_n(&ring->lost, __ATOMIC_RELAXED) : 0;
}

static size_t drain_piece(struct memprof_ring_set *set, unsigned int cpu, unsigned int kind,
			  void (*visit)(const struct memprof_record *record, void *context),
			  void *context)
{
	const struct memprof_record *record;
	size_t size, count = 0;
	const void *piece;

	size = memprof_ring_peek(set, cpu, kind, &piece);
	for (size_t at = 0; at < size; at += record->header.size) {
		record = (const void *)((const char *)piece + at);
		if (record->header.type == MEMPROF_RECORD_PAD)
			break;
		visit(record, context);
		count++;
	}
	if (size)
		memprof_ring_consume(set, cpu, kind, size);
	return count;
}

size_t memprof_rings_drain(struct memprof_ring_set *set,
			   void (*visit)(const struct memprof_record *record, void *context),
			   void *context)
{
	size_t count = 0;

	for (unsigned int cpu = 0; cpu < set->shape.nr_cpus; cpu++) {
		for (unsigned int kind = 0; kind < set->shape.nr_kinds; kind++) {
			/* Two pieces are all there was. Going on might never end. */
			count += drain_piece(set, cpu, kind, visit, context);
			count += drain_piece(set, cpu, kind, visit, context);
		}
	}
	return count;
}
