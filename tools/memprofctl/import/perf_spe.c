// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes the packets of Arm's Statistical Profiling Extension, which perf saves as they are.
 * A packet is a header of one byte, or two for a large index, and a payload whose size is in the
 * header. A timestamp or an end packet completes a sample.
 */
#include "import/perf_state.h"

#define PAD		0x00
#define END		0x01
#define TIMESTAMP	0x71
#define IS_EXTENSION(h)	(((h) & 0xfc) == 0x20)
#define IS_EVENTS(h)	(((h) & 0xcf) == 0x42)
#define IS_SOURCE(h)	(((h) & 0xcf) == 0x43)
#define IS_CONTEXT(h)	(((h) & 0xfc) == 0x64)
#define IS_OPERATION(h)	(((h) & 0xfc) == 0x48)
#define IS_ADDRESS(h)	(((h) & 0xf8) == 0xb0)
#define IS_COUNTER(h)	(((h) & 0xf8) == 0x98)

enum { ADDRESS_CODE, ADDRESS_TARGET, ADDRESS_DATA, ADDRESS_PHYSICAL };
enum { COUNTER_TOTAL };

#define CLASS_ACCESS	1
#define ACCESS_STORE	BIT(0)
#define IS_ATOMIC(type)	(((type) & 0xe2) == 0x02 && (type) & BIT(2))

#define EVENT_L1_ACCESS		BIT(2)
#define EVENT_L1_REFILL		BIT(3)
#define EVENT_TLB_WALK		BIT(5)
#define EVENT_LLC_ACCESS	BIT(8)
#define EVENT_LLC_MISS		BIT(9)
#define EVENT_REMOTE		BIT(10)

#define ADDRESS_MASK	(BIT(56) - 1)
#define IMPLEMENTER_ARM	0x41

struct spe_sample {
	struct trace_sample sample;
	u64 events, source;
	bool has_source;
};

static u64 to_perf_time(const struct perf_time_conv *conv, u64 cycles)
{
	if (!conv->multiplier || conv->shift > 63)
		return 0;
	if (conv->is_short)
		cycles = conv->cycles + ((cycles - conv->cycles) & conv->mask);
	return conv->zero + (u64)((__uint128_t)cycles * conv->multiplier >> conv->shift);
}

/* The top byte of a payload is a tag or a privilege level. */
static void set_address(struct trace_sample *sample, u32 index, u64 payload)
{
	u64 address = payload & ADDRESS_MASK;
	u64 virtual = address & BIT(55) ? address | ~ADDRESS_MASK : address;

	if (index == ADDRESS_CODE) {
		sample->ip = virtual;
		sample->flags |= payload >> 61 & 3 ? TRACE_KERNEL : 0;
	} else if (index == ADDRESS_DATA) {
		sample->addr = virtual;
	} else if (index == ADDRESS_PHYSICAL) {
		sample->phys = address;
	}
}

static void set_operation(struct trace_sample *sample, u32 class, u64 type)
{
	sample->op = class != CLASS_ACCESS ? TRACE_OP_OTHER :
		     type & ACCESS_STORE ? TRACE_OP_STORE : TRACE_OP_LOAD;
	if (class == CLASS_ACCESS && IS_ATOMIC(type))
		sample->flags |= TRACE_LOCKED;
}

/* Source codes are each maker's own. These are those of Arm's cores, such as Neoverse. */
static u8 find_level(const struct perf_state *perf, const struct spe_sample *spe)
{
	static const u8 levels[] = {
		[0x0] = TRACE_LEVEL_L1,
		[0x8] = TRACE_LEVEL_L2,
		[0x9] = TRACE_LEVEL_PEER_CACHE,
		[0xa] = TRACE_LEVEL_PEER_CACHE,
		[0xb] = TRACE_LEVEL_L3,
		[0xc] = TRACE_LEVEL_PEER_CACHE,
		[0xd] = TRACE_LEVEL_REMOTE_CACHE,
		[0xe] = TRACE_LEVEL_DRAM,
	};

	if (spe->has_source && (perf->midr >> 24 & 0xff) == IMPLEMENTER_ARM &&
	    spe->sample.op == TRACE_OP_LOAD && spe->source < ARRAY_SIZE(levels)) {
		u8 level = levels[spe->source];

		if (level == TRACE_LEVEL_DRAM && spe->events & EVENT_REMOTE)
			return TRACE_LEVEL_REMOTE_DRAM;
		return level;
	}
	if ((spe->events & (EVENT_LLC_ACCESS | EVENT_LLC_MISS | EVENT_REMOTE)) == EVENT_LLC_ACCESS)
		return TRACE_LEVEL_L3;
	if ((spe->events & (EVENT_L1_ACCESS | EVENT_L1_REFILL)) == EVENT_L1_ACCESS)
		return TRACE_LEVEL_L1;
	return TRACE_LEVEL_UNKNOWN;
}

static void complete(struct perf_state *perf, struct spe_sample *spe)
{
	struct trace_sample *sample = &spe->sample;

	if (!sample->ip)
		return;
	if (sample->op == TRACE_OP_LOAD || sample->op == TRACE_OP_STORE) {
		sample->level = find_level(perf, spe);
		sample->flags |= (spe->events & EVENT_L1_REFILL ? TRACE_L1_MISS : 0) |
				 (spe->events & EVENT_TLB_WALK ? TRACE_TLB_MISS : 0);
	} else {
		sample->latency = 0;
	}
	perf_keep(perf, sample);
}

static void apply(struct spe_sample *spe, u8 header, u32 index, u64 payload)
{
	if (IS_ADDRESS(header)) {
		set_address(&spe->sample, index, payload);
	} else if (IS_COUNTER(header) && index == COUNTER_TOTAL) {
		spe->sample.latency = payload;
	} else if (IS_CONTEXT(header) && payload) {
		spe->sample.tid = payload;
	} else if (IS_OPERATION(header)) {
		set_operation(&spe->sample, header & 3, payload);
	} else if (IS_EVENTS(header)) {
		spe->events = payload;
	} else if (IS_SOURCE(header)) {
		spe->source = payload;
		spe->has_source = true;
	}
}

int perf_read_spe(struct perf_state *perf, const struct perf_auxtrace *aux, struct input *input)
{
	struct spe_sample blank = { TRACE_SAMPLE_INIT }, spe;
	u64 end = input->offset + aux->size;
	u32 high_index = 0;

	perf_describe(perf);
	blank.sample.cpu = aux->cpu;
	/* A CPU's buffer names the first task of the command, whichever ran. */
	if (aux->cpu == TRACE_NO_ID)
		blank.sample.tid = aux->tid;
	spe = blank;
	while (input->offset < end) {
		const u8 *bytes = input_take(input, 1);
		u8 header = bytes ? *bytes : PAD;
		u64 size = header < 0x40 ? 0 : BIT(header >> 4 & 3), payload = 0;

		if (size > end - input->offset) {
			perf->spe_bad_bytes += 1 + end - input->offset;
			return !input_skip(input, end - input->offset);
		}
		if (bytes)
			bytes = input_take(input, size);
		if (!bytes)
			return 1;
		memcpy(&payload, bytes, size);
		if (header == TIMESTAMP)
			spe.sample.time = to_perf_time(&perf->time_conv, payload);
		if (header == TIMESTAMP || header == END) {
			/* With no time, the best guess is that of the records around the buffer. */
			perf->spe_untimed += !spe.sample.time;
			spe.sample.time = spe.sample.time ?: perf->newest;
			complete(perf, &spe);
			spe = blank;
		} else if (size) {
			apply(&spe, header, high_index | (header & 7), payload);
		} else if (header != PAD && !IS_EXTENSION(header)) {
			perf->spe_bad_bytes++;
		}
		high_index = IS_EXTENSION(header) ? (header & 3) << 3 : 0;
	}
	return 0;
}
