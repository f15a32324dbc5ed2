// SPDX-License-Identifier: GPL-2.0
#include "trace/decoder.h"

/* An absent dictionary is one that holds a single 0. */
static void load_dictionary(struct dictionary *dictionary, const struct planes *planes)
{
	vec_reserve(dictionary, planes->count + COLUMN_STEP);
	dictionary->items[0] = 0;
	dictionary->count = planes->count ?: 1;
	planes_join(planes, 0, planes->count, dictionary->items);
}

static bool node_in_range(u64 node)
{
	return node < TRACE_MAX_NODES || node == TRACE_NO_NODE;
}

/* Values are checked here, once a chunk, so that nothing later has to doubt them. */
static void check_dictionaries(struct decoder *decoder)
{
	vec_for_each(word, &decoder->dictionaries[COLUMN_CPUS])
		decoder->bad |= !node_in_range(*word >> 32) ||
				((u32)*word >= TRACE_MAX_CPUS && (u32)*word != TRACE_NO_ID);
	vec_for_each(word, &decoder->dictionaries[COLUMN_ACCESSES]) {
		union access_word access = { *word };

		decoder->bad |= !node_in_range(access.mem_node) || access.page_shift >= 64;
		if (access.op >= TRACE_NR_OPS)
			access.op = TRACE_OP_UNKNOWN;
		if (access.level >= TRACE_NR_LEVELS)
			access.level = TRACE_LEVEL_UNKNOWN;
		*word = access.word;
	}
}

static void begin_chunk(struct decoder *decoder)
{
	for (u32 id = 0; id < NR_COLUMNS; id++)
		if (DICTIONARY_COLUMNS & BIT(id))
			load_dictionary(&decoder->dictionaries[id], &decoder->chunk->columns[id]);
	check_dictionaries(decoder);
	decoder->cpu_indices.count = 0;
	vec_at(&decoder->cpu_indices, decoder->dictionaries[COLUMN_THREADS].count - 1);
	decoder->time = decoder->chunk->chunk->header.first_time;
	decoder->first = 0;
}

void decode_plain(const struct decoder *decoder, enum column_id id, u64 *values)
{
	planes_join(&decoder->chunk->columns[id], decoder->first, decoder->count, values);
}

void decode_indexed(struct decoder *decoder, enum column_id id, u64 *values)
{
	const u64 *words = decoder->dictionaries[id + 1].items;
	size_t limit = decoder->dictionaries[id + 1].count;

	decode_plain(decoder, id, values);
	for (u64 *value = values, *end = values + decoder->count; value < end; value++) {
		if (unlikely(*value >= limit)) {
			decoder->bad = true;
			return;
		}
		*value = words[*value];
	}
}

void decode_addresses(struct decoder *decoder, u64 *values)
{
	u64 offsets[DECODER_BATCH];

	decode_indexed(decoder, COLUMN_REGION, values);
	decode_plain(decoder, COLUMN_OFFSET, offsets);
	for (u32 i = 0, count = decoder->count; i < count; i++)
		values[i] = values[i] << REGION_SHIFT | offsets[i];
}

static bool decode_common(struct decoder *decoder)
{
	u64 time = decoder->time, last_time = decoder->chunk->chunk->header.last_time;
	const struct dictionary cpus = decoder->dictionaries[COLUMN_CPUS];
	size_t nr_threads = decoder->cpu_indices.count;
	u64 *latest = decoder->cpu_indices.items;

	decode_plain(decoder, COLUMN_TIME, decoder->times);
	decode_plain(decoder, COLUMN_THREAD, decoder->threads);
	decode_plain(decoder, COLUMN_CPU, decoder->cpus);
	for (size_t i = 0, count = decoder->count; i < count; i++) {
		u64 thread = decoder->threads[i], cpu;

		if (unlikely(decoder->times[i] > last_time - time || thread >= nr_threads))
			return false;
		time += decoder->times[i];
		decoder->times[i] = time;
		cpu = latest[thread] ^ decoder->cpus[i];
		if (unlikely(cpu >= cpus.count))
			return false;
		latest[thread] = cpu;
		decoder->cpus[i] = cpus.items[cpu];
	}
	decoder->time = time;
	return true;
}

int decoder_next(struct decoder *decoder, u32 room, struct error *error)
{
	decoder->first += decoder->count;
	decoder->count = 0;
	while (!decoder->chunk || decoder->first == decoder->chunk->chunk->header.count) {
		int result = feed_next(decoder->feed, &decoder->chunk, error);

		if (result <= 0) {
			decoder->chunk = NULL;
			return result;
		}
		begin_chunk(decoder);
	}
	decoder->count = min(min(room, (u32)DECODER_BATCH),
			     decoder->chunk->chunk->header.count - decoder->first);
	decoder->bad |= !decode_common(decoder);
	return decoder_check(decoder, error) ?: (int)decoder->count;
}

int decoder_check(const struct decoder *decoder, struct error *error)
{
	return decoder->bad ? source_malformed(decoder->source, decoder->chunk->chunk, error) : 0;
}

void decoder_free(struct decoder *decoder)
{
	feed_close(decoder->feed);
	for (u32 id = 0; id < NR_COLUMNS; id++)
		vec_free(&decoder->dictionaries[id]);
	vec_free(&decoder->cpu_indices);
}
