// SPDX-License-Identifier: GPL-2.0
/* One ring, with the test as both its writer and its reader. */

#include <kunit/test.h>
#include <linux/prandom.h>

#include "ring.h"

#define SIZE		1024
#define WATERMARK	256
#define RECORD		64

static int make_ring(struct kunit *test)
{
	struct memprof_ring *ring = kunit_kzalloc(test, sizeof(*ring), GFP_KERNEL);

	if (!ring)
		return -ENOMEM;
	ring->data = kunit_kzalloc(test, SIZE, GFP_KERNEL);
	ring->control = kunit_kzalloc(test, sizeof(*ring->control), GFP_KERNEL);
	ring->size = SIZE;
	ring->watermark = WATERMARK;
	ring->cpu = 3;
	test->priv = ring;
	return ring->data && ring->control ? 0 : -ENOMEM;
}

static void start_at(struct memprof_ring *ring, u32 position)
{
	ring->head = position;
	ring->control->head = position;
	ring->control->tail = position;
}

/* The serial number stands in for the time. */
static bool put(struct memprof_ring *ring, u32 size, u64 serial)
{
	struct memprof_record *record = memprof_ring_reserve(ring, size);

	if (!record)
		return false;
	memset(record, 0xff, size);
	record->time = serial;
	memprof_ring_commit(ring, record, MEMPROF_RECORD_SAMPLE, size);
	return true;
}

static const struct memprof_record *get(struct kunit *test)
{
	struct memprof_ring *ring = test->priv;
	u32 at = ring->control->tail % SIZE;
	const struct memprof_record *record = ring->data + at;

	KUNIT_ASSERT_GT(test, record->header.size, 0);
	KUNIT_ASSERT_LE(test, record->header.size, ring->control->head - ring->control->tail);
	KUNIT_ASSERT_LE(test, at + record->header.size, SIZE);
	KUNIT_ASSERT_EQ(test, record->header.cpu, 3);
	ring->control->tail += record->header.size;
	return record;
}

static u64 lost_count(const struct memprof_record *record)
{
	return container_of(record, struct memprof_record_lost, record)->count;
}

static void nothing_shows_before_the_commit(struct kunit *test)
{
	struct memprof_ring *ring = test->priv;
	void *record = memprof_ring_reserve(ring, 2 * RECORD);

	KUNIT_ASSERT_PTR_EQ(test, record, ring->data);
	KUNIT_EXPECT_EQ(test, ring->control->head, 0);
	memprof_ring_commit(ring, record, MEMPROF_RECORD_MAP, RECORD);
	KUNIT_EXPECT_EQ(test, ring->control->head, RECORD);
	KUNIT_EXPECT_EQ(test, get(test)->header.type, MEMPROF_RECORD_MAP);
}

static void the_end_is_padded_as_the_head_wraps(struct kunit *test)
{
	struct memprof_ring *ring = test->priv;

	start_at(ring, -8);
	KUNIT_ASSERT_TRUE(test, put(ring, RECORD, 7));
	KUNIT_EXPECT_EQ(test, ring->control->head, RECORD);
	KUNIT_EXPECT_EQ(test, get(test)->header.type, MEMPROF_RECORD_PAD);
	KUNIT_EXPECT_EQ(test, get(test)->time, 7);
}

static void it_fills_to_the_byte_and_announces_the_loss(struct kunit *test)
{
	struct memprof_ring *ring = test->priv;
	const struct memprof_record *record;
	int i;

	for (i = 0; i < SIZE / RECORD + 2; i++)
		KUNIT_EXPECT_EQ(test, put(ring, RECORD, i), i < SIZE / RECORD);
	KUNIT_EXPECT_EQ(test, get(test)->time, 0);
	/* Room for the record, but not for the news before it. */
	KUNIT_EXPECT_FALSE(test, put(ring, RECORD, 0));
	KUNIT_EXPECT_EQ(test, ring->control->lost, 3);

	ring->control->tail = ring->control->head;
	KUNIT_ASSERT_TRUE(test, put(ring, RECORD, 99));
	record = get(test);
	KUNIT_EXPECT_EQ(test, record->header.type, MEMPROF_RECORD_LOST);
	KUNIT_EXPECT_EQ(test, lost_count(record), 3);
	KUNIT_EXPECT_EQ(test, get(test)->time, 99);
}

static void a_senseless_tail_counts_as_full(struct kunit *test)
{
	static const u32 tails[] = { 1, 8, SIZE, S32_MAX, 0x80000000, -SIZE - 1, -SIZE };
	struct memprof_ring *ring = test->priv;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(tails); i++) {
		ring->control->tail = tails[i];
		ring->unannounced = 0;
		KUNIT_EXPECT_FALSE(test, put(ring, RECORD, 0));
	}
	KUNIT_EXPECT_NULL(test, memchr_inv(ring->data, 0, SIZE));
}

static void each_filling_wakes_once(struct kunit *test)
{
	struct memprof_ring *ring = test->priv;
	int round, fill;

	for (round = 0; round < 3; round++) {
		for (fill = RECORD; fill <= 2 * WATERMARK; fill += RECORD) {
			put(ring, RECORD, 0);
			KUNIT_EXPECT_EQ(test, memprof_ring_wake_due(ring), fill == WATERMARK);
			KUNIT_EXPECT_EQ(test, memprof_ring_ready(ring), fill >= WATERMARK);
		}
		ring->control->tail = ring->control->head;
	}
}

static void a_reader_that_sleeps_during_a_write_is_woken(struct kunit *test)
{
	struct memprof_ring *ring = test->priv;
	void *record;
	bool woken;

	put(ring, WATERMARK, 0);
	KUNIT_ASSERT_TRUE(test, memprof_ring_wake_due(ring));
	record = memprof_ring_reserve(ring, WATERMARK);
	get(test);
	KUNIT_ASSERT_FALSE(test, memprof_ring_ready(ring));
	memprof_ring_commit(ring, record, MEMPROF_RECORD_SAMPLE, WATERMARK);
	woken = memprof_ring_wake_due(ring);
	put(ring, RECORD, 0);
	KUNIT_EXPECT_TRUE(test, woken || memprof_ring_wake_due(ring));
}

static void every_record_arrives_in_order_or_is_announced(struct kunit *test)
{
	struct memprof_ring *ring = test->priv;
	u64 written = 0, expected = 0;
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	start_at(ring, -16 * SIZE);
	while (written < 3000) {
		u32 choice = prandom_u32_state(&random);
		const struct memprof_record *record;

		if (choice % 2 || ring->control->tail == ring->control->head) {
			put(ring, sizeof(*record) + choice / 2 % 38 * 8, written++);
			continue;
		}
		record = get(test);
		if (record->header.type == MEMPROF_RECORD_LOST)
			expected += lost_count(record);
		else if (record->header.type != MEMPROF_RECORD_PAD)
			KUNIT_ASSERT_EQ(test, record->time, expected++);
	}
	KUNIT_EXPECT_GT(test, ring->control->lost, 0);
	KUNIT_EXPECT_GT(test, expected, 2900);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(nothing_shows_before_the_commit),
	KUNIT_CASE(the_end_is_padded_as_the_head_wraps),
	KUNIT_CASE(it_fills_to_the_byte_and_announces_the_loss),
	KUNIT_CASE(a_senseless_tail_counts_as_full),
	KUNIT_CASE(each_filling_wakes_once),
	KUNIT_CASE(a_reader_that_sleeps_during_a_write_is_woken),
	KUNIT_CASE(every_record_arrives_in_order_or_is_announced),
	{}
};

static struct kunit_suite suite = {
	.name = "memprof_ring",
	.init = make_ring,
	.test_cases = cases,
};

kunit_test_suite(suite);
