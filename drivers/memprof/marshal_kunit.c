// SPDX-License-Identifier: GPL-2.0
/* Marshalling, on a layout of its own and on every layout of the ABI. */

#include <kunit/test.h>
#include <linux/prandom.h>

#include "marshal.h"

struct inner {
	u64 wide;
	u32 array[3];
};

struct outer {
	u32 narrow;
	struct inner inner;
};

static const struct memprof_field inner_fields[] = {
	{ 0, offsetof(struct inner, wide), 8, 1 },
	{ 2, offsetof(struct inner, array), 4, 3 },
};

static const struct memprof_layout inner_layout = {
	sizeof(struct inner), ARRAY_SIZE(inner_fields), inner_fields
};

static const struct memprof_field outer_fields[] = {
	{ 7, offsetof(struct outer, narrow), 4, 1 },
	{ 0x100, offsetof(struct outer, inner), 0, 0, &inner_layout },
};

static const struct memprof_layout outer_layout = {
	sizeof(struct outer), ARRAY_SIZE(outer_fields), outer_fields
};

static const struct outer example = { 5, { 0x1122334455667788, { 0, 0, 9 } } };
static const u32 example_words[] = {
	0x00070000, 5, 0x01000001, 0x55667788, 0x11223344, 0x01020004, 9
};

static int unmarshal(struct outer *object, const u32 *words, unsigned int count, bool skip)
{
	memset(object, 0xff, sizeof(*object));
	return memprof_unmarshal(&outer_layout, object, words, count, skip);
}

static void writes_the_documented_words(struct kunit *test)
{
	u32 words[ARRAY_SIZE(example_words)];

	KUNIT_ASSERT_EQ(test, memprof_marshal(&outer_layout, &example, words, ARRAY_SIZE(words)),
			ARRAY_SIZE(words));
	KUNIT_EXPECT_MEMEQ(test, words, example_words, sizeof(words));
}

static void reads_them_and_zeroes_the_rest(struct kunit *test)
{
	struct outer object;

	KUNIT_ASSERT_EQ(test, unmarshal(&object, example_words, ARRAY_SIZE(example_words), false),
			0);
	KUNIT_EXPECT_MEMEQ(test, &object, &example, sizeof(object));
}

static void never_writes_beyond_the_room(struct kunit *test)
{
	u32 words[ARRAY_SIZE(example_words)], room;

	for (room = 0; room < ARRAY_SIZE(words); room++) {
		memset(words, 0xff, sizeof(words));
		KUNIT_EXPECT_EQ(test, memprof_marshal(&outer_layout, &example, words, room),
				-EOVERFLOW);
		KUNIT_EXPECT_EQ(test, words[room], U32_MAX);
	}
}

static void a_cut_passes_only_between_fields(struct kunit *test)
{
	struct outer object;
	unsigned int count;

	for (count = 0; count < ARRAY_SIZE(example_words); count++) {
		int expected = count == 0 || count == 2 || count == 5 ? 0 : -EPROTO;

		KUNIT_EXPECT_EQ(test, unmarshal(&object, example_words, count, false), expected);
		KUNIT_EXPECT_EQ(test, unmarshal(&object, example_words, count, true), expected);
	}
}

static void unknown_fields_are_refused_or_skipped(struct kunit *test)
{
	static const u32 headers[] = {
		MEMPROF_HEADER(0, 0, 0), MEMPROF_HEADER(0x101, 0, 0), MEMPROF_HEADER(0xffff, 0, 0),
		MEMPROF_HEADER(7, 1, 0), MEMPROF_HEADER(0x102, 3, 0),
		MEMPROF_HEADER(0x102, 0x7fff, 0),
	};
	static const struct outer expected = { 5 };
	struct outer object;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(headers); i++) {
		const u32 words[] = { headers[i], 1, MEMPROF_HEADER(7, 0, 0), 5 };

		KUNIT_EXPECT_EQ(test, unmarshal(&object, words, 4, false), -EPROTO);
		KUNIT_EXPECT_EQ(test, unmarshal(&object, words, 4, true), 0);
		KUNIT_EXPECT_MEMEQ(test, &object, &expected, sizeof(object));
	}
}

static void a_wrong_width_is_always_refused(struct kunit *test)
{
	static const u32 too_wide[] = { MEMPROF_HEADER(7, 0, 1), 1, 0 };
	static const u32 too_narrow[] = { MEMPROF_HEADER(0x100, 0, 0), 1 };
	struct outer object;

	KUNIT_EXPECT_EQ(test, unmarshal(&object, too_wide, 3, true), -EPROTO);
	KUNIT_EXPECT_EQ(test, unmarshal(&object, too_narrow, 2, true), -EPROTO);
}

/* Two fields with one tag would not come back as they went. */
static void every_layout_fits_and_round_trips(struct kunit *test)
{
	static const struct memprof_layout *const layouts[] = {
		&memprof_info_layout, &memprof_control_layout, &memprof_sum_layout,
		&memprof_cpu_state_layout, &memprof_rings_layout,
	};
	u32 *first = kunit_kcalloc(test, 2 * MEMPROF_MAX_WORDS, sizeof(u32), GFP_KERNEL);
	u32 *second = first + MEMPROF_MAX_WORDS;
	struct rnd_state random;
	unsigned int i;

	KUNIT_ASSERT_NOT_NULL(test, first);
	prandom_seed_state(&random, 1);
	for (i = 0; i < ARRAY_SIZE(layouts); i++) {
		void *object = kunit_kmalloc(test, layouts[i]->size, GFP_KERNEL);
		int count;

		KUNIT_ASSERT_NOT_NULL(test, object);
		prandom_bytes_state(&random, object, layouts[i]->size);
		count = memprof_marshal(layouts[i], object, first, MEMPROF_MAX_WORDS);
		KUNIT_ASSERT_GT(test, count, 0);
		KUNIT_ASSERT_FALSE(test,
				   memprof_unmarshal(layouts[i], object, first, count, false));
		KUNIT_ASSERT_EQ(test, memprof_marshal(layouts[i], object, second, count), count);
		KUNIT_EXPECT_MEMEQ(test, first, second, count * sizeof(u32));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(writes_the_documented_words),
	KUNIT_CASE(reads_them_and_zeroes_the_rest),
	KUNIT_CASE(never_writes_beyond_the_room),
	KUNIT_CASE(a_cut_passes_only_between_fields),
	KUNIT_CASE(unknown_fields_are_refused_or_skipped),
	KUNIT_CASE(a_wrong_width_is_always_refused),
	KUNIT_CASE(every_layout_fits_and_round_trips),
	{}
};

static struct kunit_suite suite = {
	.name = "memprof_marshal",
	.test_cases = cases,
};

kunit_test_suite(suite);
