// SPDX-License-Identifier: GPL-2.0
#define ZSTD_STATIC_LINKING_ONLY	/* for the name of one parameter */
#include "trace/columns.h"

/* Codings 1 to 8 are that many bits for each byte. */
enum plane_coding { PLANE_CONSTANT, PLANE_RAW = 8, PLANE_ZSTD };

#define NOISE_PROBES	512
/* The excess keeps the four planes that are written together off the same cache sets. */
#define PLANE_ROOM	(CHUNK_MAX_COUNT + 64)

/* Whether equal pairs are hardly more common than among uniform numbers of so many bits. */
static bool is_noise(const u8 *plane, u32 count, u32 bits)
{
	u32 pairs = 0, uniform = NOISE_PROBES * NOISE_PROBES / 2 >> bits;
	u16 seen[256] = {};

	if (count < NOISE_PROBES)
		return false;
	for (u32 i = 0; i < NOISE_PROBES; i++)
		pairs += seen[plane[i * (count / NOISE_PROBES)]]++;
	return pairs < uniform + uniform / 2;
}

static u32 packed_size(u32 count, u32 bits)
{
	return DIV_ROUND_UP(count * bits, 8);
}

/* Eight bytes at a time: pairs of fields close up, then pairs of pairs, then the two halves. */
static void pack_bits(u8 *out, const u8 *plane, u32 count, u32 bits)
{
	for (u32 i = 0; i < count; i += 8, out += bits) {
		u64 word;

		memcpy(&word, plane + i, sizeof(word));
		word = (word & 0x00ff00ff00ff00ffULL) |
		       (word & 0xff00ff00ff00ff00ULL) >> (8 - bits);
		word = (word & 0x0000ffff0000ffffULL) |
		       (word & 0xffff0000ffff0000ULL) >> (16 - 2 * bits);
		word = (u32)word | word >> 32 << 4 * bits;
		memcpy(out, &word, sizeof(word));
	}
}

static void unpack_bits(u8 *plane, const u8 *in, u32 count, u32 bits)
{
	u64 half = BIT(4 * bits) - 1, quarters = (BIT(2 * bits) - 1) * 0x100000001ULL;
	u64 eighths = (BIT(bits) - 1) * 0x1000100010001ULL;
	const u8 *end = in + packed_size(count, bits);

	for (u32 i = 0; i < count; i += 8, in += bits) {
		u64 word = 0;

		if (likely(end - in >= 8))
			memcpy(&word, in, sizeof(word));
		else
			memcpy(&word, in, end - in);
		word = (word & half) | (word >> 4 * bits & half) << 32;
		word = (word & quarters) | (word >> 2 * bits & quarters) << 16;
		word = (word & eighths) | (word >> bits & eighths) << 8;
		memcpy(plane + i, &word, sizeof(word));
	}
}

/* No byte of @plane has a bit that @mask lacks, and zeros follow it. */
static void put_plane(struct bytes *out, const u8 *plane, u32 count, u8 mask,
		      struct ZSTD_CCtx_s *zstd)
{
	u32 bits = 32 - __builtin_clz(mask | 1), size = packed_size(count, bits);
	u8 packed[CHUNK_MAX_COUNT + sizeof(u64)];

	if (!memcmp(plane, plane + 1, count - 1)) {
		vec_push(out, PLANE_CONSTANT);
		vec_push(out, plane[0]);
		return;
	}
	if (!is_noise(plane, count, bits)) {
		/* This fails for lack of room unless it saves a sixteenth. */
		size_t less = ZSTD_compress2(zstd, packed, size - size / 16, plane, count);

		if (!ZSTD_isError(less)) {
			vec_push(out, PLANE_ZSTD);
			bytes_put_number(out, less);
			bytes_put(out, packed, less);
			return;
		}
	}
	if (bits < PLANE_RAW)
		pack_bits(packed, plane, count, bits);
	vec_push(out, bits);
	bytes_put(out, bits < PLANE_RAW ? packed : plane, size);
}

/* Four planes in one go, since narrowing the values is most of the work. */
static void split(u8 (*restrict planes)[PLANE_ROOM], const u64 *restrict values, u32 count,
		  u32 shift)
{
	for (size_t done = 0; done < count; done += COLUMN_STEP) {
		for (size_t i = 0; i < COLUMN_STEP; i++) {
			u32 word = values[done + i] >> shift;
			u16 low = word, high = word >> 16;

			planes[0][done + i] = low;
			planes[1][done + i] = low >> 8;
			planes[2][done + i] = high;
			planes[3][done + i] = high >> 8;
		}
	}
}

/* Most dictionaries are so small that their indices have only this plane. */
static void split_lowest(u8 *restrict plane, const u64 *restrict values, u32 count)
{
	for (size_t done = 0; done < count; done += COLUMN_STEP)
		for (size_t i = 0; i < COLUMN_STEP; i++)
			plane[done + i] = values[done + i];
}

void column_put(struct bytes *out, enum column_id id, struct column *column, u32 count,
		struct ZSTD_CCtx_s *zstd)
{
	u8 planes[4][PLANE_ROOM];
	u32 nr_planes;

	if (!column->bits)
		return;
	nr_planes = (63 - __builtin_clzll(column->bits)) / 8 + 1;
	bytes_put_number(out, id);
	bytes_put_number(out, count);
	bytes_put_number(out, nr_planes);
	for (u32 i = 0; i < nr_planes; i++) {
		if (nr_planes == 1)
			split_lowest(planes[0], column->values, count);
		else if (i % 4 == 0)
			split(planes, column->values, count, i * 8);
		put_plane(out, planes[i % 4], count, column->bits >> i * 8, zstd);
	}
	column->bits = 0;
}

struct ZSTD_CCtx_s *column_packer(void)
{
	struct ZSTD_CCtx_s *zstd = alloc_checked(ZSTD_createCCtx());
	size_t result;

	/* Short matches in a plane are chance: look for long runs, and entropy-code the rest. */
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, 1);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, 7);
	result = ZSTD_CCtx_setParameter(zstd, ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
	if (!ZSTD_isError(result))
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_targetLength, 64);
	return zstd;
}

/* With no @plane, it only steps over it. */
static bool take_plane(struct byte_source *in, u8 *plane, u32 count, ZSTD_DCtx *zstd)
{
	u64 coding = bytes_take_number(in);
	u64 size = coding == PLANE_CONSTANT ? 1 :
		   coding <= PLANE_RAW ? packed_size(count, coding) : bytes_take_number(in);
	const u8 *stored = bytes_take(in, size);

	if (in->bad)
		return false;
	if (!plane)
		return true;
	if (coding == PLANE_CONSTANT)
		memset(plane, *stored, count);
	else if (coding == PLANE_RAW)
		memcpy(plane, stored, count);
	else if (coding < PLANE_RAW)
		unpack_bits(plane, stored, count, coding);
	else
		return coding == PLANE_ZSTD &&
		       ZSTD_decompressDCtx(zstd, plane, count, stored, size) == count;
	return true;
}

bool columns_take(struct byte_source *in, u32 records, u64 wanted,
		  struct planes columns[NR_COLUMNS], ZSTD_DCtx *zstd)
{
	u64 id;

	for (id = 0; id < NR_COLUMNS; id++) {
		columns[id].count = 0;
		columns[id].nr_planes = 0;
	}
	while ((id = bytes_take_number(in)) != COLUMN_END) {
		u64 count = bytes_take_number(in), nr_planes = bytes_take_number(in);
		u8 *planes = NULL;

		if (count > CHUNK_MAX_COUNT || nr_planes > sizeof(u64))
			return false;
		if (id < NR_COLUMNS && wanted & BIT(id)) {
			if (DICTIONARY_COLUMNS & BIT(id) ? count > records : count != records)
				return false;
			wanted &= ~BIT(id);
			columns[id].count = count;
			columns[id].nr_planes = nr_planes;
			vec_reserve(&columns[id].bytes, count * nr_planes + COLUMN_STEP);
			planes = columns[id].bytes.items;
			memset(planes + count * nr_planes, 0, COLUMN_STEP);
		}
		for (u32 i = 0; i < nr_planes; i++)
			if (!take_plane(in, planes ? planes + i * count : NULL, count, zstd))
				return false;
	}
	return !in->bad;
}

static inline void join(u64 *restrict values, const u8 *restrict low, size_t stride, u32 count,
			u32 nr_planes, u32 shift)
{
	for (u32 done = 0; done < count; done += COLUMN_STEP) {
		for (u32 i = 0; i < COLUMN_STEP; i++) {
			u32 word = low[i];

			if (nr_planes > 1)
				word = (u16)(word | low[stride + i] << 8);
			if (nr_planes > 2)
				word |= low[2 * stride + i] << 16;
			if (nr_planes > 3)
				word |= (u32)low[3 * stride + i] << 24;
			values[i] = shift ? values[i] | (u64)word << shift : word;
		}
		values += COLUMN_STEP;
		low += COLUMN_STEP;
	}
}

void planes_join(const struct planes *planes, u32 first, u32 count, u64 *values)
{
	size_t stride = planes->count;
	const u8 *low;

	if (!planes->nr_planes) {
		memset(values, 0, count * sizeof(*values));
		return;
	}
	/* Constant arguments give each common width a loop of its own. */
	low = planes->bytes.items + first;
	if (planes->nr_planes == 1)
		join(values, low, stride, count, 1, 0);
	else if (planes->nr_planes == 2)
		join(values, low, stride, count, 2, 0);
	else if (planes->nr_planes == 3)
		join(values, low, stride, count, 3, 0);
	else
		join(values, low, stride, count, 4, 0);
	for (u32 i = 4; i < planes->nr_planes; i++)
		join(values, low + i * stride, stride, count, 1, i * 8);
}
