// SPDX-License-Identifier: GPL-2.0
#include "trace/columns.h"

enum plane_coding { PLANE_CONSTANT, PLANE_RAW, PLANE_ZSTD };

#define NOISE_PROBES	512
/* Uniform bytes give about 510 equal pairs among the probes, and 7 bits of entropy twice that. */
#define NOISE_PAIRS	800

static bool is_noise(const u8 *plane, u32 count)
{
	u16 seen[256] = {};
	u32 pairs = 0;

	if (count < NOISE_PROBES)
		return false;
	for (u32 i = 0; i < NOISE_PROBES; i++)
		pairs += seen[plane[i * (count / NOISE_PROBES)]]++;
	return pairs < NOISE_PAIRS;
}

static void put_plane(struct bytes *out, const u8 *plane, u32 count, ZSTD_CCtx *zstd)
{
	u8 packed[CHUNK_MAX_COUNT];

	if (!memcmp(plane, plane + 1, count - 1)) {
		vec_push(out, PLANE_CONSTANT);
		vec_push(out, plane[0]);
		return;
	}
	if (!is_noise(plane, count)) {
		/* This fails for lack of room unless it saves a sixteenth. */
		size_t size = ZSTD_compress2(zstd, packed, count - count / 16, plane, count);

		if (!ZSTD_isError(size)) {
			vec_push(out, PLANE_ZSTD);
			bytes_put_number(out, size);
			bytes_put(out, packed, size);
			return;
		}
	}
	vec_push(out, PLANE_RAW);
	bytes_put(out, plane, count);
}

static void split(u8 *restrict plane, const u64 *restrict values, u32 count, u32 shift)
{
	for (u32 done = 0; done < count; done += COLUMN_STEP) {
		for (u32 i = 0; i < COLUMN_STEP; i++)
			plane[i] = values[i] >> shift;
		plane += COLUMN_STEP;
		values += COLUMN_STEP;
	}
}

void column_put(struct bytes *out, enum column_id id, struct column *column, u32 count,
		ZSTD_CCtx *zstd)
{
	u8 plane[CHUNK_MAX_COUNT];
	u32 nr_planes;

	if (!column->bits)
		return;
	nr_planes = (63 - __builtin_clzll(column->bits)) / 8 + 1;
	column->bits = 0;
	bytes_put_number(out, id);
	bytes_put_number(out, count);
	bytes_put_number(out, nr_planes);
	for (u32 i = 0; i < nr_planes; i++) {
		split(plane, column->values, count, i * 8);
		put_plane(out, plane, count, zstd);
	}
}

/* With no @plane, it only steps over it. */
static bool take_plane(struct byte_source *in, u8 *plane, u32 count, ZSTD_DCtx *zstd)
{
	u64 coding = bytes_take_number(in);
	u64 size = coding == PLANE_CONSTANT ? 1 :
		   coding == PLANE_RAW ? count : bytes_take_number(in);
	const u8 *stored = bytes_take(in, size);

	if (in->bad)
		return false;
	if (!plane)
		return true;
	if (coding == PLANE_CONSTANT)
		memset(plane, *stored, count);
	else if (coding == PLANE_RAW)
		memcpy(plane, stored, count);
	else
		return coding == PLANE_ZSTD &&
		       ZSTD_decompressDCtx(zstd, plane, count, stored, size) == count;
	return true;
}

bool columns_take(struct byte_source *in, u64 wanted, struct planes columns[NR_COLUMNS],
		  ZSTD_DCtx *zstd)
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
