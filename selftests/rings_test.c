// SPDX-License-Identifier: GPL-2.0
/* Ring sets: their shape, their mappings, their members, and a reader's view of one ring. */
#include "lib/suite.h"

#define SMALL		(16 * KIB)
#define ROOM		(SMALL / sizeof(struct memprof_record_sample))

SUITE(shape, 0);

TEST_F(shape, rings_do_not_overlap)
{
	struct memprof_rings shape = { .size = { 64 * KIB, SMALL, 32 * KIB } };
	int fd = rings_create(&shape);

	ASSERT_LE(0, fd);
	EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
	EXPECT_EQ(read_info().nr_cpus, shape.nr_cpus);
	EXPECT_EQ(3, shape.nr_kinds);
	EXPECT_LE(shape.nr_cpus * 3 * sizeof(struct memprof_ring_control), shape.control_size);
	EXPECT_LE(shape.control_size, shape.data_offset);
	for (int kind = 0; kind < 3; kind++)
		EXPECT_LE(shape.offset[kind] + shape.size[kind],
			  kind < 2 ? shape.offset[kind + 1] : shape.cpu_stride);
}

TEST_F(shape, bad_ones_give_einval)
{
	struct memprof_rings bad[] = {
		{ .size = { 8 * KIB } }, { .size = { 48 * KIB } }, { .size = { 512 * MIB } },
		{ .size = { SMALL, SMALL + 1 } }, { .size = { SMALL, 0, 0x80000000 } },
		{ .size = { SMALL, 0, 0, SMALL } }, { .size = { SMALL }, .wakeup_percent = 101 },
	};

	for (int i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_ROW(i, -EINVAL, rings_create(&bad[i]));
	for (int tag = 2; tag <= 8; tag++) {
		struct buffer b = { .wrsize = MEMPROF_MAX_WORDS };

		put32(&b, 0, 0, SMALL);
		if (tag < 5)
			put32(&b, tag, 0, 1);
		else
			put64(&b, tag, 0, PAGE);
		EXPECT_ROW(tag, -EINVAL, memprof(MEMPROF_RINGS_CREATE, 0, &b));
	}
}

TEST_F(shape, mappings_follow_the_rules)
{
	struct rings *r = rings_open(SMALL, SMALL, 0);
	off_t data = r->shape.data_offset, end = data + r->shape.nr_cpus * r->shape.cpu_stride;
	char *piece = mmap(NULL, 2 * PAGE, PROT_READ, MAP_SHARED, r->fd, data + PAGE);
	struct puppet child = fork_puppet();
	const int rw = PROT_READ | PROT_WRITE;

	ASSERT_NE(MAP_FAILED, piece);
	EXPECT_EQ(0, try_map(r->fd, end - data, PROT_READ, MAP_SHARED, data));
	EXPECT_EQ(-EPERM, try_map(r->fd, PAGE, rw, MAP_SHARED, data));
	EXPECT_EQ(-EINVAL, try_map(r->fd, PAGE, PROT_READ, MAP_PRIVATE, data));
	EXPECT_EQ(-EINVAL, try_map(r->fd, PAGE, rw, MAP_PRIVATE, 0));
	EXPECT_EQ(-EINVAL, try_map(r->fd, data + PAGE, rw, MAP_SHARED, 0));
	EXPECT_EQ(-EINVAL, try_map(r->fd, 2 * PAGE, PROT_READ, MAP_SHARED, end - PAGE));
	EXPECT_EQ(-EINVAL, try_map(r->fd, PAGE, PROT_READ, MAP_SHARED, end));
	EXPECT_EQ(-EINVAL, try_map(r->fd, PAGE, PROT_READ, MAP_SHARED, data + (1LL << 32)));
	EXPECT_EQ(-1, mprotect(piece, 2 * PAGE, rw));
	EXPECT_EQ(MAP_FAILED, mremap(piece, 2 * PAGE, 64 * PAGE, MREMAP_MAYMOVE));
	EXPECT_FALSE(ask(&child, is_mapped, (long)piece));
	EXPECT_FALSE(ask(&child, is_mapped, (long)r->controls));
}

TEST_F(shape, new_rings_hold_nothing_of_the_kernels)
{
	struct rings *r = rings_open(64 * KIB, SMALL, SMALL);
	size_t size = r->shape.nr_cpus * r->shape.cpu_stride;
	char *zeros = map_anonymous(size, MAP_PRIVATE);
	char *data = mmap(NULL, size, PROT_READ, MAP_SHARED, r->fd, r->shape.data_offset);

	ASSERT_NE(MAP_FAILED, data);
	EXPECT_EQ(0, memcmp(zeros, data, size));
	EXPECT_EQ(0, memcmp(zeros, r->controls, r->shape.control_size));
}

SUITE(flow, NEEDS_IBS);

/* The reader is not sampled, so a ring is still while the child waits. */
static struct puppet member_of(const struct rings *r)
{
	struct puppet child = fork_puppet();

	close(start(child.tid, IBS(INTO(r, MEMPROF_F_TOTALS))));
	return child;
}

TEST_F(flow, wraps_without_loss_or_a_split_record)
{
	struct rings *r = rings_open(SMALL, 0, 0);
	struct puppet child = member_of(r);
	struct memprof_sum sum;

	for (int turn = 0; turn < 30; turn++) {
		ask(&child, work_loads, ROOM / 2);
		drain(r);
	}
	sum = finish(r);
	EXPECT_EQ(0, sum.lost);
	EXPECT_EQ(sum.kept, r->count[MEMPROF_RECORD_SAMPLE]);
	EXPECT_LE(10, r->count[MEMPROF_RECORD_PAD]);
}

TEST_F(flow, a_full_ring_keeps_the_old_and_announces_the_loss)
{
	struct rings *r = rings_open(SMALL, SMALL, 0);
	struct puppet child = member_of(r);
	const struct memprof_ring_control *ring = ring_control(r, 0, MEMPROF_RING_SAMPLES);
	struct memprof_sum sum;
	__u64 full;

	ask(&child, work_loads, 2 * ROOM);
	full = now();
	ask(&child, work_loads, 2 * ROOM);
	drain(r);
	EXPECT_LE(ROOM - 1, r->count[MEMPROF_RECORD_SAMPLE]);
	for_each_sample(r, s)
		ASSERT_GT(full, s->record.time);
	EXPECT_LE(2 * ROOM, ring->lost);

	ask(&child, work_loads, 10);
	sum = finish(r);
	EXPECT_BALANCED(sum);
	EXPECT_EQ(sum.kept, r->count[MEMPROF_RECORD_SAMPLE]);
	EXPECT_EQ(sum.lost, ring->lost);
	EXPECT_EQ(sum.lost, r->announced[MEMPROF_RING_SAMPLES]);
	EXPECT_EQ(1, r->count[MEMPROF_RECORD_TOTALS]);
	EXPECT_EQ(0, ring_control(r, 0, MEMPROF_RING_EVENTS)->lost);
}

TEST_F(flow, lost_events_are_counted_and_cost_no_sample)
{
	struct rings *r = rings_open(4 * MIB, SMALL, 0);
	const struct memprof_ring_control *ring = ring_control(r, 0, MEMPROF_RING_EVENTS);

	start(0, SPARSE(INTO(r, MEMPROF_F_TOTALS)));
	for (int i = 0; i < 1000; i++)
		must(prctl(PR_SET_NAME, "flood"));
	drain(r);
	EXPECT_LT(0, ring->lost);
	EXPECT_EQ(1000, r->count[MEMPROF_RECORD_COMM] + ring->lost);
	EXPECT_EQ(0, finish(r).lost);
	EXPECT_EQ(ring->lost, r->announced[MEMPROF_RING_EVENTS]);
}

TEST_F(flow, a_scribbled_tail_only_fills_the_ring)
{
	const long ahead[] = { 1, 8, SMALL, 0x7ffffff8, 0x80000000, -SMALL - 8, -SMALL * 2 };
	struct rings *r = rings_open(SMALL, 0, 0);
	struct puppet child = member_of(r);
	struct memprof_ring_control *ring = ring_control(r, 0, MEMPROF_RING_SAMPLES);
	struct memprof_sum sum;

	for (int i = 0; i < ARRAY_SIZE(ahead); i++) {
		__u32 head = ring->head, tail = ring->tail;
		__u64 lost = ring->lost;

		ring->tail = head + ahead[i];
		ask(&child, work_loads, 2 * ROOM);
		EXPECT_LT(lost, ring->lost);
		EXPECT_ROW(i, head, ring->head);
		ring->tail = tail;
	}
	ask(&child, work_loads, 20);
	sum = finish(r);
	EXPECT_BALANCED(sum);
	EXPECT_LE(15, samples_in(r, &loads, 0));
}

TEST_F(flow, the_kernel_never_reads_its_own_words_back)
{
	struct rings *r = rings_open(SMALL, 0, 0);
	struct puppet child = member_of(r);
	struct memprof_ring_control *ring = ring_control(r, 0, MEMPROF_RING_SAMPLES);
	struct memprof_sum sum;

	ask(&child, work_loads, 20);
	ring->head = 0x7fffffff;
	ring->lost = ~0ULL;
	ask(&child, work_loads, 20);
	sum = finish(r);
	EXPECT_EQ(0, sum.lost);
	EXPECT_EQ(sum.kept, r->count[MEMPROF_RECORD_SAMPLE]);
}

TEST_F(flow, pollin_comes_at_the_watermark)
{
	const __u32 percents[] = { 0, 1, 60, 90 };

	for (int i = 0; i < ARRAY_SIZE(percents); i++) {
		struct memprof_rings shape = { { 128 * KIB }, .wakeup_percent = percents[i] };
		struct rings *r = rings_map(must(rings_create(&shape)), &shape);
		const struct memprof_ring_control *ring = ring_control(r, 0, MEMPROF_RING_SAMPLES);
		__u32 mark = shape.size[0] * (percents[i] ?: 25) / 100;
		struct puppet child = member_of(r);

		until(ring->head > mark + 128) {
			if (ring->head + 128 < mark)
				ASSERT_EQ(0, poll_rings(r));
			ask(&child, work_loads, ring->head + SMALL < mark ? 100 : 5);
		}
		EXPECT_EQ(POLLIN, poll_rings(r));
		drain(r);
		EXPECT_EQ(0, poll_rings(r));
	}
}

/* A reader that is never woken hangs here. */
TEST_F(flow, a_sleeping_reader_is_woken_every_time)
{
	struct rings *r = rings_open(SMALL, 0, 0);
	struct puppet child = member_of(r);
	struct pollfd request = { .fd = r->fd, .events = POLLIN };

	tell(&child, keep_working, 0);
	for (int turn = 0; turn < 20; turn++) {
		ASSERT_EQ(1, poll(&request, 1, 300000));
		ASSERT_EQ(POLLIN, request.revents);
		discard(r);
	}
	stop_working();
	answer(&child);
}

SUITE(members, NEEDS_IBS);

TEST_F(members, pollhup_comes_when_the_last_has_left)
{
	struct rings *r = rings_open(MIB, 0, 0);
	struct pollfd request = { .fd = r->fd };
	struct puppet first, second;

	EXPECT_EQ(0, poll_rings(r));
	first = member_of(r);
	second = member_of(r);
	dismiss(&first);
	EXPECT_EQ(0, poll_rings(r));
	must(shutdown(second.socket, SHUT_WR));
	EXPECT_EQ(1, poll(&request, 1, 300000));
	EXPECT_EQ(POLLHUP, request.revents);
	EXPECT_EQ(0, read_sum(r->fd).members);
}

TEST_F(members, each_way_of_leaving_writes_the_totals)
{
	struct rings *r = rings_open(MIB, SMALL, 0);
	struct puppet children[4];
	struct memprof_sum sum;
	int contexts[4];
	__u64 taken = 0;

	for (int i = 0; i < 4; i++) {
		children[i] = fork_puppet();
		contexts[i] = start(children[i].tid, IBS(INTO(r, MEMPROF_F_TOTALS)));
		ask(&children[i], work_loads, 50 * (i + 1));
	}
	dismiss(&children[0]);
	must(memprof(MEMPROF_UNLINK, contexts[1], NULL));
	stop(contexts[2]);
	EXPECT_EQ(1, read_sum(r->fd).members);
	sum = finish(r);
	EXPECT_EQ(4, r->count[MEMPROF_RECORD_TOTALS]);
	for (int i = 0; i < 4; i++) {
		const struct memprof_record_totals *totals =
			find_record(r, MEMPROF_RECORD_TOTALS, children[i].tid);

		ASSERT_NE(NULL, totals);
		EXPECT_EQ(read_sum(contexts[i]).taken, totals->sum.taken);
		EXPECT_EQ(read_sum(contexts[i]).run_ns, totals->sum.run_ns);
		taken += totals->sum.taken;
	}
	EXPECT_EQ(sum.taken, taken);
}

TEST_F(members, the_totals_record_needs_the_flag)
{
	struct rings *r = rings_open(MIB, SMALL, 0);
	struct puppet child = fork_puppet();

	start(child.tid, IBS(INTO(r, 0)));
	ask(&child, work_loads, 50);
	dismiss(&child);
	EXPECT_LT(0, finish(r).kept);
	EXPECT_EQ(1, r->count[MEMPROF_RECORD_EXIT]);
	EXPECT_EQ(0, r->count[MEMPROF_RECORD_TOTALS]);
}

TEST_F(members, a_set_counts_only_what_happened_in_it)
{
	struct rings *first = rings_open(MIB, 0, 0), *second = rings_open(MIB, 0, 0);
	int context = start(0, IBS(INTO(first, 0)));

	work(&loads, 200);
	must(control(context, IBS(INTO(second, 0), .preserve = MEMPROF_PRESERVE_ALL)));
	work(&stores, 100);
	EXPECT_TRUE(poll_rings(first) & POLLHUP);
	EXPECT_EQ(stop(context).taken, finish(first).taken + finish(second).taken);
	EXPECT_EQ(read_sum(second->fd).kept, second->count[MEMPROF_RECORD_SAMPLE]);
	EXPECT_EQ(0, samples_in(first, &stores, 0) + samples_in(second, &loads, 0));

	must(control(context, EMPTY()));
	EXPECT_EQ(read_sum(first->fd).kept, first->count[MEMPROF_RECORD_SAMPLE]);
}

TEST_F(members, rings_stop_unlinks_those_without_a_descriptor)
{
	struct rings *r = rings_open(MIB, 0, 0);
	int context = start(0, SPARSE(INTO(r, MEMPROF_F_INHERIT)));
	struct puppet child = fork_puppet();

	EXPECT_EQ(0, memprof(MEMPROF_RINGS_STOP, r->fd, NULL));
	EXPECT_EQ(0, memprof(MEMPROF_RINGS_STOP, r->fd, NULL));
	EXPECT_EQ(0, read_sum(context).state);
	EXPECT_EQ(MEMPROF_ENGINE_NONE, read_control(context).engine);
	EXPECT_EQ(-ENOENT, open_context(child.tid));
	EXPECT_EQ(0, read_info().busy);
	EXPECT_EQ(0, control(context, SPARSE()));
}

TEST_F(members, the_last_close_stops_them_and_a_mapping_counts_as_open)
{
	struct puppet child = fork_puppet();
	struct rings *r = rings_open(MIB, 0, 0);

	close(start(child.tid, IBS(INTO(r, 0))));
	close(r->fd);
	ask(&child, work_loads, 100);
	drain(r);
	EXPECT_LE(90, samples_in(r, &loads, child.tid));
	rings_unmap(r);
	EXPECT_EQ(-ENOENT, open_context(child.tid));
	EXPECT_EQ(0, read_info().busy);
}

TEST_HARNESS_MAIN
