/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of a trace file, which Documentation/trace-format.rst describes. */
#ifndef TRACE_FORMAT_H
#define TRACE_FORMAT_H

#include <xxhash.h>

#include "trace/records.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are written as they are");

#define TRACE_MAGIC	"\x89MEMPROF"
#define TRACE_VERSION	1

struct file_header {
	char magic[8];
	u32 version;
	u32 reserved;
};

#define CHUNK_MAX_SIZE		(16U << 20)	/* stored or unpacked */
#define CHUNK_MAX_COUNT		32768U		/* records in a chunk of columns */
/* These two tie the cost of decoding a file to its size. The writer pads to meet them. */
#define CHUNK_MAX_RATIO		32U		/* of a chunk of rows, unpacked to stored */
#define CHUNK_MIN_RECORD	1U		/* stored bytes for each record in columns */

/* From CHUNK_NOTES to CHUNK_SAMPLES, a chunk may need those of the types before it. */
enum chunk_type {
	CHUNK_MACHINE = 1,
	CHUNK_NOTES,
	CHUNK_SYMBOLS,
	CHUNK_CHAINS,
	CHUNK_TASKS,
	CHUNK_STACKS,
	CHUNK_TOUCHES,
	CHUNK_HEAP,
	CHUNK_SAMPLES,
	CHUNK_TOTALS,
	CHUNK_INDEX,
	CHUNK_END,
	NR_CHUNK_TYPES
};

struct chunk_header {
	u32 type;
	u32 size;		/* of the payload that follows */
	u32 count;		/* records */
	u32 unpacked_size;	/* of a chunk of rows */
	u64 first_time, last_time;
	u64 base;		/* heap: the allocations before it; end: the index's offset */
	u32 payload_sum;
	u32 header_sum;		/* of all the above */
};

_Static_assert(sizeof(struct file_header) == 16 && sizeof(struct chunk_header) == 48,
	       "the format is frozen");

static inline u32 trace_checksum(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}

static inline u32 chunk_header_sum(const struct chunk_header *header)
{
	return trace_checksum(header, offsetof(struct chunk_header, header_sum));
}

/* Rows that are not events. An event's row has its enum trace_event_type. */
enum row_type {
	ROW_MACHINE = 64,
	ROW_NOTE,
	ROW_TOTALS,
	ROW_MODULE,
	ROW_SYMBOL,
	ROW_LINE,
	ROW_CHAIN,
	NR_ROW_TYPES
};

/* A ROW_CHAIN. They are numbered from 1 in the order of the file. */
struct chain_row {
	u32 depth;
	const u64 *ips;
	const char *name;	/* of the pool's range that was allocated there */
};

/* In both kinds of chunk, a column that is named in the plural is a dictionary. */
enum column_id {
	COLUMN_END,
	COLUMN_TIME,
	COLUMN_THREAD,
	COLUMN_THREADS,
	COLUMN_CPU,
	COLUMN_CPUS,
	COLUMN_REGION,
	COLUMN_REGIONS,
	COLUMN_OFFSET,
	COLUMN_CHAIN,
	/* Samples only. */
	COLUMN_ACCESS,
	COLUMN_ACCESSES,
	COLUMN_IP,
	COLUMN_IPS,
	COLUMN_LATENCY,
	COLUMN_PHYS,
	COLUMN_SP,
	COLUMN_IBS1,
	COLUMN_IBS2,
	COLUMN_IBS3,
	/* Heap events only. */
	COLUMN_ACTION,
	COLUMN_SIZE,
	COLUMN_POOL,
	NR_COLUMNS
};

#define DICTIONARY_COLUMNS	(BIT(COLUMN_THREADS) | BIT(COLUMN_CPUS) | BIT(COLUMN_REGIONS) |	\
				 BIT(COLUMN_ACCESSES) | BIT(COLUMN_IPS))

/* An address is its region, from the dictionary, and an offset of this many bits. */
#define REGION_SHIFT		24

/* COLUMN_ACTION. ACTION_FREE + n ends the n-th latest allocation. */
#define ACTION_ALLOC		0
#define ACTION_FREE		1

/* An entry of COLUMN_ACCESSES. */
union access_word {
	u64 word;
	struct {
		u16 mem_node;
		u8 op, level, flags, page_shift;
		u16 width;
	};
};

/* The word is copied to and from a sample whole. */
#define ACCESS_OFFSET		offsetof(struct trace_sample, mem_node)
#define SAME_PLACE(field)	(offsetof(struct trace_sample, field) ==		\
				 ACCESS_OFFSET + offsetof(union access_word, field))
_Static_assert(SAME_PLACE(op) && SAME_PLACE(level) && SAME_PLACE(flags) &&
	       SAME_PLACE(page_shift) && SAME_PLACE(width), "the two must match");

/* COLUMN_PHYS is 0 where the address lies as the last one did that had the same slot. */
#define PHYS_SLOTS		4096
#define PHYS_PAGE_BITS		12

static inline u32 phys_slot(u64 addr, u8 page_shift)
{
	return (addr >> (page_shift ?: PHYS_PAGE_BITS)) % PHYS_SLOTS;
}

/* Otherwise it is 1 for unknown, or 2 more than the frame number if the low bits agree. */
static inline u64 phys_fold(u64 phys, u64 addr)
{
	u64 bits = phys ^ addr % BIT(PHYS_PAGE_BITS);

	return phys ? (bits >> PHYS_PAGE_BITS | bits << (64 - PHYS_PAGE_BITS)) + 2 : 1;
}

static inline u64 phys_unfold(u64 folded, u64 addr)
{
	u64 bits = (folded - 2) << PHYS_PAGE_BITS | (folded - 2) >> (64 - PHYS_PAGE_BITS);

	return folded == 1 ? 0 : bits ^ addr % BIT(PHYS_PAGE_BITS);
}

/* Small differences of either sign become small numbers. */
static inline u64 zigzag(u64 difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline u64 unzigzag(u64 value)
{
	return value >> 1 ^ -(value & 1);
}

#endif
