// SPDX-License-Identifier: GPL-2.0
#include "trace/encoder.h"

/* A dictionary is the column after that of its indices. */
static inline u32 look_up(struct encoder *encoder, struct hashmap *map, enum column_id id, u64 word)
{
	u32 index = hashmap_get(map, word, 0);

	if (likely(index))
		return index - 1;
	index = map->count;
	hashmap_set(map, word, 0, index + 1);
	column_set(&encoder->columns[id + 1], index, word);
	if (id == COLUMN_THREAD)
		encoder->latest[index] = (struct encoder_thread){ .cpu_word = U64_MAX };
	return index;
}

static inline void set(struct encoder *encoder, enum column_id id, u32 row, u64 value)
{
	column_set(&encoder->columns[id], row, value);
}

static inline u16 valid_node(u16 node)
{
	return node < TRACE_MAX_NODES ? node : TRACE_NO_NODE;
}

/* The columns that samples and heap events share. */
static inline __attribute__((always_inline)) struct encoder_thread *
encode_common(struct encoder *encoder, u32 row, u64 time, u64 task, u32 cpu, u16 node, u64 addr)
{
	u32 index = look_up(encoder, &encoder->threads, COLUMN_THREAD, task);
	struct encoder_thread *thread = &encoder->latest[index];
	u64 cpu_word = (u64)node << 32 | cpu;
	u32 cpu_index = thread->cpu_index;

	if (unlikely(!row)) {
		encoder->first_time = time;
		encoder->last_time = time;
	}
	set(encoder, COLUMN_TIME, row, time - encoder->last_time);
	encoder->last_time = time;
	set(encoder, COLUMN_THREAD, row, index);
	if (cpu_word != thread->cpu_word) {
		thread->cpu_word = cpu_word;
		cpu_word = (u64)valid_node(node) << 32 | (cpu < TRACE_MAX_CPUS ? cpu : TRACE_NO_ID);
		cpu_index = look_up(encoder, &encoder->cpus, COLUMN_CPU, cpu_word);
	}
	set(encoder, COLUMN_CPU, row, cpu_index ^ thread->cpu_index);
	thread->cpu_index = cpu_index;
	set(encoder, COLUMN_REGION, row,
	    look_up(encoder, &encoder->regions, COLUMN_REGION, addr >> REGION_SHIFT));
	set(encoder, COLUMN_OFFSET, row, addr % BIT(REGION_SHIFT));
	return thread;
}

static inline u64 encode_phys(struct encoder *encoder, u64 phys, u64 addr, u8 page_shift)
{
	u64 *base = &encoder->phys_bases[phys_slot(addr, page_shift)];

	if (phys == (*base ? *base + addr : 0))
		return 0;
	*base = phys ? phys - addr : 0;
	return phys_fold(phys, addr);
}

bool encode_sample(struct encoder *encoder, const struct trace_sample *sample, u64 time,
		   u16 cpu_node, u32 chain)
{
	union access_word access = {
		.mem_node = valid_node(sample->mem_node),
		.op = sample->op,
		.level = sample->level,
		.flags = sample->flags,
		.page_shift = sample->page_shift < 64 ? sample->page_shift : 0,
		.width = sample->width,
	};
	u32 row = encoder->count++;
	struct encoder_thread *thread;
	u64 last_sp;

	thread = encode_common(encoder, row, time, (u64)sample->pid << 32 | sample->tid,
			       sample->cpu, cpu_node, sample->addr);
	set(encoder, COLUMN_ACCESS, row,
	    look_up(encoder, &encoder->accesses, COLUMN_ACCESS, access.word));
	set(encoder, COLUMN_IP, row, look_up(encoder, &encoder->ips, COLUMN_IP, sample->ip));
	set(encoder, COLUMN_LATENCY, row, sample->latency);
	set(encoder, COLUMN_PHYS, row,
	    encode_phys(encoder, sample->phys, sample->addr, access.page_shift));
	set(encoder, COLUMN_IBS1, row, sample->ibs[0]);
	set(encoder, COLUMN_IBS2, row, sample->ibs[1]);
	set(encoder, COLUMN_IBS3, row, sample->ibs[2]);
	set(encoder, COLUMN_CHAIN, row, chain);

	last_sp = thread->sp;
	thread->sp = sample->sp;
	set(encoder, COLUMN_SP, row, zigzag(sample->sp - last_sp));
	return stack_leaps(last_sp, sample->sp) && sample->sp;
}

void encode_heap_event(struct encoder *encoder, const struct trace_event *event, u64 time,
		       u64 action, u32 chain)
{
	u32 row = encoder->count++;

	encode_common(encoder, row, time, (u64)event->pid << 32 | event->tid, event->cpu,
		      TRACE_NO_NODE, event->heap.addr);
	set(encoder, COLUMN_ACTION, row, action);
	set(encoder, COLUMN_SIZE, row, action == ACTION_ALLOC ? event->heap.size : 0);
	set(encoder, COLUMN_POOL, row, event->heap.pool);
	set(encoder, COLUMN_CHAIN, row, chain);
}

static struct hashmap *dictionary(struct encoder *encoder, enum column_id id)
{
	switch (id) {
	case COLUMN_THREADS:
		return &encoder->threads;
	case COLUMN_CPUS:
		return &encoder->cpus;
	case COLUMN_REGIONS:
		return &encoder->regions;
	case COLUMN_ACCESSES:
		return &encoder->accesses;
	case COLUMN_IPS:
		return &encoder->ips;
	default:
		return NULL;
	}
}

void encoder_finish(struct encoder *encoder, struct bytes *out, ZSTD_CCtx *zstd)
{
	for (enum column_id id = COLUMN_TIME; id < NR_COLUMNS; id++) {
		struct hashmap *map = dictionary(encoder, id);

		column_put(out, id, &encoder->columns[id], map ? map->count : encoder->count, zstd);
		if (map)
			hashmap_clear(map);
	}
	do
		vec_push(out, COLUMN_END);
	while (out->count < encoder->count * CHUNK_MIN_RECORD);
	memset(encoder->phys_bases, 0, sizeof(encoder->phys_bases));
	encoder->count = 0;
}

void encoder_free(struct encoder *encoder)
{
	for (enum column_id id = COLUMN_TIME; id < NR_COLUMNS; id++)
		if (dictionary(encoder, id))
			hashmap_free(dictionary(encoder, id));
	free(encoder);
}
