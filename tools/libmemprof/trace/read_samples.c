// SPDX-License-Identifier: GPL-2.0
#include "trace/decoder.h"
#include "trace/resident.h"

struct trace_samples {
	const struct trace_reader *reader;
	u32 fields;
	u64 from, to;
	struct decoder decoder;
	DECLARE_VEC(u64, stack_pointers);	/* each thread's latest */
	u64 phys_bases[PHYS_SLOTS];
};

/* Where a batch goes. */
struct destination {
	struct trace_sample *first;
	size_t stride;
	u32 count;
};

static inline struct trace_sample *sample_at(struct trace_sample *first, size_t stride, size_t i)
{
	return (void *)((char *)first + i * stride);
}

#define for_each_sample(sample, i, to)							\
	for (size_t i = 0; i < (to).count &&						\
	     ((sample) = sample_at((to).first, (to).stride, i), true); i++)

static u64 columns_for(u32 fields)
{
	u64 columns = COMMON_COLUMNS | BIT(COLUMN_ACCESS) | BIT(COLUMN_ACCESSES);

	if (fields & TRACE_FIELD_IP)
		columns |= BIT(COLUMN_IP) | BIT(COLUMN_IPS);
	if (fields & TRACE_FIELD_ADDR)
		columns |= ADDR_COLUMNS;
	if (fields & TRACE_FIELD_LATENCY)
		columns |= BIT(COLUMN_LATENCY);
	if (fields & TRACE_FIELD_PHYS)
		columns |= BIT(COLUMN_PHYS);
	if (fields & TRACE_FIELD_SP)
		columns |= BIT(COLUMN_SP);
	if (fields & TRACE_FIELD_IBS)
		columns |= BIT(COLUMN_IBS1) | BIT(COLUMN_IBS2) | BIT(COLUMN_IBS3);
	if (fields & TRACE_FIELD_CHAIN)
		columns |= BIT(COLUMN_CHAIN);
	return columns;
}

struct trace_samples *trace_samples_open(struct trace_reader *reader, u32 fields, u64 from, u64 to,
					 struct error *error)
{
	const struct chunk_list *chunks = &reader->source.chunks[CHUNK_SAMPLES];
	struct trace_samples *samples;
	size_t first = 0, end;

	if (fields & TRACE_FIELD_CHAIN && reader_load_chains(reader, error))
		return NULL;
	if (fields & TRACE_FIELD_PHYS)
		fields |= TRACE_FIELD_ADDR;
	while (first < chunks->count && chunks->items[first].header.last_time < from)
		first++;
	for (end = first; end < chunks->count && chunks->items[end].header.first_time <= to;)
		end++;

	samples = xcalloc(1, sizeof(*samples));
	samples->reader = reader;
	samples->fields = fields;
	samples->from = from;
	samples->to = to;
	samples->decoder.source = &reader->source;
	samples->decoder.feed = feed_open(&reader->source, end ? chunks->items + first : NULL,
					  end - first, columns_for(fields));
	return samples;
}

static void fill_common(struct decoder *decoder, struct destination to)
{
	const u64 *tasks = decoder->dictionaries[COLUMN_THREADS].items;
	u64 accesses[DECODER_BATCH];
	struct trace_sample *sample;

	decode_indexed(decoder, COLUMN_ACCESS, accesses);
	for_each_sample(sample, i, to) {
		u64 task = tasks[decoder->threads[i]], cpu = decoder->cpus[i];

		sample->time = decoder->times[i];
		sample->pid = task >> 32;
		sample->tid = task;
		sample->cpu = cpu;
		sample->cpu_node = cpu >> 32;
		memcpy((char *)sample + ACCESS_OFFSET, &accesses[i], sizeof(*accesses));
	}
}

static void fill_phys(struct trace_samples *samples, struct destination to)
{
	struct trace_sample *sample;
	u64 values[DECODER_BATCH];

	if (!samples->decoder.first)
		memset(samples->phys_bases, 0, sizeof(samples->phys_bases));
	decode_plain(&samples->decoder, COLUMN_PHYS, values);
	for_each_sample(sample, i, to) {
		u64 *base = &samples->phys_bases[phys_slot(sample->addr, sample->page_shift)];

		if (values[i]) {
			sample->phys = phys_unfold(values[i], sample->addr);
			*base = sample->phys ? sample->phys - sample->addr : 0;
		} else {
			sample->phys = *base ? *base + sample->addr : 0;
		}
	}
}

static void fill_stack_pointers(struct trace_samples *samples, struct destination to)
{
	const struct decoder *decoder = &samples->decoder;
	struct trace_sample *sample;
	u64 values[DECODER_BATCH];

	if (!decoder->first)
		samples->stack_pointers.count = 0;
	decode_plain(decoder, COLUMN_SP, values);
	for_each_sample(sample, i, to) {
		u64 *latest = vec_at(&samples->stack_pointers, decoder->threads[i]);

		*latest += unzigzag(values[i]);
		sample->sp = *latest;
	}
}

static void fill_chains(struct trace_samples *samples, struct destination to)
{
	struct trace_sample *sample;
	u64 ids[DECODER_BATCH];

	decode_plain(&samples->decoder, COLUMN_CHAIN, ids);
	for_each_sample(sample, i, to) {
		const struct chain_row *row;

		if (ids[i] >= samples->reader->chains.count) {
			samples->decoder.bad = true;
			return;
		}
		row = &samples->reader->chains.items[ids[i]];
		sample->chain = (struct trace_chain){ row->ips, row->depth, ids[i] };
	}
}

static void fill(struct trace_samples *samples, struct destination to)
{
	struct decoder *decoder = &samples->decoder;
	struct trace_sample *sample;
	u64 values[DECODER_BATCH];

	fill_common(decoder, to);
	if (samples->fields & TRACE_FIELD_IP) {
		decode_indexed(decoder, COLUMN_IP, values);
		for_each_sample(sample, i, to)
			sample->ip = values[i];
	}
	if (samples->fields & TRACE_FIELD_ADDR) {
		decode_addresses(decoder, values);
		for_each_sample(sample, i, to)
			sample->addr = values[i];
	}
	if (samples->fields & TRACE_FIELD_LATENCY) {
		decode_plain(decoder, COLUMN_LATENCY, values);
		for_each_sample(sample, i, to)
			sample->latency = values[i];
	}
	for (u32 word = 0; samples->fields & TRACE_FIELD_IBS && word < 3; word++) {
		decode_plain(decoder, COLUMN_IBS1 + word, values);
		for_each_sample(sample, i, to)
			sample->ibs[word] = values[i];
	}
	if (samples->fields & TRACE_FIELD_PHYS && !decoder->bad)
		fill_phys(samples, to);
	if (samples->fields & TRACE_FIELD_SP)
		fill_stack_pointers(samples, to);
	if (samples->fields & TRACE_FIELD_CHAIN)
		fill_chains(samples, to);
}

int trace_samples_read(struct trace_samples *samples, struct trace_sample *first, size_t stride,
		       u32 room, struct error *error)
{
	struct decoder *decoder = &samples->decoder;
	int count, early;

	/* Samples before the window are decoded too, since each builds on the one before. */
	do {
		count = decoder_next(decoder, room, error);
		if (count <= 0)
			return count;
		fill(samples, (struct destination){ first, stride, count });
		if (decoder_check(decoder, error))
			return -1;
	} while (decoder->times[count - 1] < samples->from);

	for (early = 0; decoder->times[early] < samples->from;)
		early++;
	while (count > early && decoder->times[count - 1] > samples->to)
		count--;
	for (int i = 0; early && i < count - early; i++)
		*sample_at(first, stride, i) = *sample_at(first, stride, i + early);
	return count - early;
}

void trace_samples_close(struct trace_samples *samples)
{
	if (!samples)
		return;
	decoder_free(&samples->decoder);
	vec_free(&samples->stack_pointers);
	free(samples);
}
