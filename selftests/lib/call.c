// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "call.h"
#include "system.h"

#define CONTROL_TAGS	0x100
#define SUM_TAGS	0x200

long memprof(unsigned int cmd, int whom, const void *arg)
{
	static long number;
	long result;

	if (!number)
		number = read_number(SETTING("syscall"));
	result = syscall(number, cmd, whom, arg);
	return result < 0 ? -errno : result;
}

bool takes_buffer(unsigned int cmd)
{
	return cmd != MEMPROF_CREAT && cmd != MEMPROF_OPEN && cmd != MEMPROF_UNLINK &&
	       cmd != MEMPROF_IRESUME && cmd != MEMPROF_GLOBAL_STOP &&
	       cmd != MEMPROF_GLOBAL_START && cmd != MEMPROF_RINGS_STOP;
}

void put32(struct buffer *b, unsigned int tag, unsigned int index, __u32 value)
{
	if (!value)
		return;
	b->words[b->rdsize++] = tag << 16 | index << 1;
	b->words[b->rdsize++] = value;
}

void put64(struct buffer *b, unsigned int tag, unsigned int index, __u64 value)
{
	if (!value)
		return;
	b->words[b->rdsize++] = tag << 16 | index << 1 | 1;
	b->words[b->rdsize++] = value;
	b->words[b->rdsize++] = value >> 32;
}

static __u64 get(const struct buffer *b, unsigned int tag, unsigned int index, bool wide)
{
	for (__u32 at = 0; at < b->rdsize; at += 2 + (b->words[at] & 1)) {
		const __u32 *field = &b->words[at];

		if (field[0] >> 1 != (tag << 15 | index))
			continue;
		require((field[0] & 1) == wide);
		return wide ? field[1] | (__u64)field[2] << 32 : field[1];
	}
	return 0;
}

/* Leaves the words alone: clearing them would be most of what a call costs. */
static struct buffer *empty(struct buffer *b)
{
	b->rdsize = 0;
	b->wrsize = MEMPROF_MAX_WORDS;
	return b;
}

void put_control(struct buffer *b, unsigned int base, const struct memprof_control *c)
{
	put32(b, base + 0, 0, c->engine);
	put32(b, base + 1, 0, c->flags);
	put64(b, base + 2, 0, c->period);
	put32(b, base + 3, 0, c->keep);
	put32(b, base + 4, 0, c->rings_fd);
	put32(b, base + 5, 0, c->cgroup_fd);
	put32(b, base + 6, 0, c->preserve);
	put32(b, base + 7, 0, c->signal);
	put32(b, base + 8, 0, c->signal_after);
	put32(b, base + 9, 0, c->min_latency);
	put32(b, base + 10, 0, c->max_callers);
}

static struct memprof_control get_control(const struct buffer *b, unsigned int base)
{
	return (struct memprof_control){
		.engine = get(b, base + 0, 0, false),
		.flags = get(b, base + 1, 0, false),
		.period = get(b, base + 2, 0, true),
		.keep = get(b, base + 3, 0, false),
		.rings_fd = get(b, base + 4, 0, false),
		.cgroup_fd = get(b, base + 5, 0, false),
		.preserve = get(b, base + 6, 0, false),
		.signal = get(b, base + 7, 0, false),
		.signal_after = get(b, base + 8, 0, false),
		.min_latency = get(b, base + 9, 0, false),
		.max_callers = get(b, base + 10, 0, false),
	};
}

/* The layout of the totals is fixed, and in the order of their tags. */
static struct memprof_sum get_sum(const struct buffer *b, unsigned int base)
{
	union {
		struct memprof_sum sum;
		__u64 words[sizeof(struct memprof_sum) / 8];
	} u = {};
	unsigned int at = 0;

	for (unsigned int tag = 0; tag <= 21; tag++)
		for (unsigned int i = 0; i < (tag == 17 ? MEMPROF_MAX_LEVELS : 1); i++)
			u.words[at++] = get(b, base + tag, i, true);
	return u.sum;
}

int creat_context(int tid)
{
	return memprof(MEMPROF_CREAT, tid, NULL);
}

int open_context(int tid)
{
	return memprof(MEMPROF_OPEN, tid, NULL);
}

int control(int context, const struct memprof_control *c)
{
	struct buffer b;

	put_control(empty(&b), 0, c);
	return memprof(MEMPROF_CONTROL, context, &b);
}

int global_control(int set, unsigned int cpu, const struct memprof_control *c)
{
	struct buffer b;

	put32(empty(&b), 0, 0, cpu);
	put_control(&b, CONTROL_TAGS, c);
	return memprof(MEMPROF_GLOBAL_CONTROL, set, &b);
}

int global_read(int set, unsigned int cpu, struct memprof_cpu_state *state)
{
	struct buffer b;
	int err;

	put32(empty(&b), 0, 0, cpu);
	err = memprof(MEMPROF_GLOBAL_READ, set, &b);
	if (err)
		return err;
	state->cpu = get(&b, 0, 0, false);
	state->control = get_control(&b, CONTROL_TAGS);
	state->sum = get_sum(&b, SUM_TAGS);
	return 0;
}

int rings_create(struct memprof_rings *shape)
{
	struct buffer b;
	int fd;

	put32(empty(&b), 1, 0, shape->wakeup_percent);
	for (int i = 0; i < MEMPROF_MAX_RING_KINDS; i++)
		put32(&b, 0, i, shape->size[i]);
	fd = memprof(MEMPROF_RINGS_CREATE, 0, &b);
	if (fd < 0)
		return fd;
	shape->flags = get(&b, 2, 0, false);
	shape->nr_cpus = get(&b, 3, 0, false);
	shape->nr_kinds = get(&b, 4, 0, false);
	shape->control_size = get(&b, 5, 0, true);
	shape->data_offset = get(&b, 6, 0, true);
	shape->cpu_stride = get(&b, 7, 0, true);
	for (int i = 0; i < MEMPROF_MAX_RING_KINDS; i++)
		shape->offset[i] = get(&b, 8, i, true);
	return fd;
}

struct memprof_info read_info(void)
{
	union {
		struct memprof_info info;
		__u32 words[16];
	} u = {};
	struct buffer b;

	must(memprof(MEMPROF_INFO, 0, empty(&b)));
	for (int tag = 0; tag < 16; tag++)
		u.words[tag] = get(&b, tag, 0, false);
	return u.info;
}

struct memprof_sum read_sum(int fd)
{
	struct buffer b;

	must(memprof(MEMPROF_READ_SUM, fd, empty(&b)));
	return get_sum(&b, 0);
}

struct memprof_control read_control(int context)
{
	struct buffer b;

	must(memprof(MEMPROF_READ_CONTROL, context, empty(&b)));
	return get_control(&b, 0);
}

struct memprof_sum cpu_sum(int set, unsigned int cpu)
{
	struct memprof_cpu_state state;

	must(global_read(set, cpu, &state));
	return state.sum;
}

int start(int tid, const struct memprof_control *c)
{
	int context = must(creat_context(tid));

	must(control(context, c));
	return context;
}

struct memprof_sum stop(int context)
{
	must(control(context, EMPTY(.preserve = MEMPROF_PRESERVE_ALL)));
	return read_sum(context);
}

void start_global(int set, unsigned int nr_cpus, const struct memprof_control *c)
{
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		must(global_control(set, cpu, c));
	require(must(memprof(MEMPROF_GLOBAL_START, set, NULL)) == nr_cpus);
}
