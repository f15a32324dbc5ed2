// SPDX-License-Identifier: GPL-2.0
#include "trace/encoder.h"

/* These are usually 0, and are then not set: they are cleared between chunks instead. */
#define SPARSE_COLUMNS	(BIT(COLUMN_CPU) | BIT(COLUMN_CHAIN) | BIT(COLUMN_IBS1) | \
			 BIT(COLUMN_IBS2) | BIT(COLUMN_IBS3))

/* Up to this size, finding a dictionary's slots is less work than clearing them all. */
#define SMALL_DICTIONARY 256

static inline size_t home_slot(u64 word)
{
	return word * 0x9e3779b97f4a7c15ULL >> 48;
}

/* A dictionary is the column after that of its indices. */
static inline u32 look_up(struct encoder *encoder, enum column_id id, u64 word)
{
	struct column *dictionary = &encoder->columns[id + 1];
	u16 *slots = encoder->slots[id + 1];
	size_t slot = home_slot(word), index;

	for (; likely(index = slots[slot]); slot = (u16)(slot + 1))
		if (likely(dictionary->values[index - 1] == word))
			return index - 1;
	index = encoder->dictionary_sizes[id + 1]++;
	slots[slot] = index + 1;
	column_set(dictionary, index, word);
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
	u32 index = look_up(encoder, COLUMN_THREAD, task);
	struct encoder_thread *thread = &encoder->latest[index];
	u64 cpu_word = (u64)node << 32 | cpu;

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
		index = look_up(encoder, COLUMN_CPU, cpu_word);
		set(encoder, COLUMN_CPU, row, index ^ thread->cpu_index);
		thread->cpu_index = index;
	}
	set(encoder, COLUMN_REGION, row, look_up(encoder, COLUMN_REGION, addr >> REGION_SHIFT));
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

static inline union access_word access_of(const struct trace_sample *sample)
{
	union access_word access;

	memcpy(&access, (const u8 *)sample + ACCESS_OFFSET, sizeof(access));
	if (unlikely((u16)(sample->mem_node + 1) > TRACE_MAX_NODES || sample->page_shift >= 64)) {
		access.mem_node = valid_node(access.mem_node);
		access.page_shift = access.page_shift < 64 ? access.page_shift : 0;
	}
	return access;
}

bool encode_sample(struct encoder *encoder, const struct trace_sample *sample, u64 time,
		   u16 cpu_node, u32 chain)
{
	union access_word access = access_of(sample);
	u32 row = encoder->count++;
	struct encoder_thread *thread;
	u64 last_sp;

	thread = encode_common(encoder, row, time, (u64)sample->pid << 32 | sample->tid,
			       sample->cpu, cpu_node, sample->addr);
	set(encoder, COLUMN_ACCESS, row, look_up(encoder, COLUMN_ACCESS, access.word));
	set(encoder, COLUMN_IP, row, look_up(encoder, COLUMN_IP, sample->ip));
	set(encoder, COLUMN_LATENCY, row, sample->latency);
	set(encoder, COLUMN_PHYS, row,
	    encode_phys(encoder, sample->phys, sample->addr, access.page_shift));
	if (sample->ibs[0] | sample->ibs[1] | sample->ibs[2] | chain) {
		set(encoder, COLUMN_IBS1, row, sample->ibs[0]);
		set(encoder, COLUMN_IBS2, row, sample->ibs[1]);
		set(encoder, COLUMN_IBS3, row, sample->ibs[2]);
		set(encoder, COLUMN_CHAIN, row, chain);
	}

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

static void clear_slots(u16 *slots, const u64 *words, u32 count)
{
	if (count > SMALL_DICTIONARY) {
		memset(slots, 0, (U16_MAX + 1) * sizeof(*slots));
		return;
	}
	for (u32 i = 0; i < count; i++)
		for (u16 slot = home_slot(words[i]); slots[slot]; slot++)
			slots[slot] = 0;
}

void encoder_finish(struct encoder *encoder, struct bytes *out)
{
	encoder->zstd = encoder->zstd ?: column_packer();
	for (enum column_id id = COLUMN_TIME; id < NR_COLUMNS; id++) {
		u32 size = encoder->dictionary_sizes[id];
		struct column *column = &encoder->columns[id];
		bool stale = SPARSE_COLUMNS & BIT(id) && column->bits;

		column_put(out, id, column, size ?: encoder->count, encoder->zstd);
		if (stale)
			memset(column->values, 0, encoder->count * sizeof(*column->values));
		clear_slots(encoder->slots[id], column->values, size);
		encoder->dictionary_sizes[id] = 0;
	}
	do
		vec_push(out, COLUMN_END);
	while (out->count < encoder->count * CHUNK_MIN_RECORD);
	memset(encoder->phys_bases, 0, sizeof(encoder->phys_bases));
	encoder->count = 0;
}

void encoder_free(struct encoder *encoder)
{
	ZSTD_freeCCtx(encoder->zstd);
	free(encoder);
}
