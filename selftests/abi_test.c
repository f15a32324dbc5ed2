// SPDX-License-Identifier: GPL-2.0
/* The commands that describe the machine, the settings, and the marshalled format. */
#include <cpuid.h>
#include <time.h>

#include "lib/suite.h"

#define CANARY	0xdeadbeef

SUITE(abi, 0);

TEST_F(abi, version_is_the_same_everywhere)
{
	__u32 version[2] = { 0, CANARY };

	EXPECT_EQ(0, memprof(MEMPROF_ABI, 0, version));
	EXPECT_EQ(MEMPROF_ABI_VERSION, version[0]);
	EXPECT_EQ(CANARY, version[1]);
	EXPECT_EQ(MEMPROF_ABI_VERSION, read_info().abi_version);
	EXPECT_EQ(MEMPROF_ABI_VERSION, read_number(SETTING("abi_version")));
	EXPECT_EQ(390, read_number(SETTING("syscall")));
}

TEST_F(abi, layouts_are_frozen)
{
	EXPECT_EQ(512, sizeof(struct memprof_sum));
	EXPECT_EQ(528, sizeof(struct memprof_state_page));
	EXPECT_EQ(128, sizeof(struct memprof_ring_control));
	EXPECT_EQ(64, offsetof(struct memprof_ring_control, tail));
	EXPECT_EQ(24, sizeof(struct memprof_record));
	EXPECT_EQ(96, sizeof(struct memprof_record_sample));
	EXPECT_EQ(72, sizeof(struct memprof_record_map));
	EXPECT_EQ(72, sizeof(struct memprof_record_fork));
	EXPECT_EQ(48, sizeof(struct memprof_record_touch));
}

TEST_F(abi, unknown_commands_give_einval)
{
	const unsigned int unknown[] = { 4, 5, 13, 14, 15, 20, 31, 34, 0x10000, 0x80000001, ~0U };
	int context = must(creat_context(0));

	for (int i = 0; i < ARRAY_SIZE(unknown); i++) {
		EXPECT_EQ(-EINVAL, memprof(unknown[i], 0, NULL));
		EXPECT_EQ(-EINVAL, memprof(unknown[i], context, NULL));
	}
}

TEST_F(abi, an_unused_argument_must_be_zero)
{
	int context = must(creat_context(0)), set = rings_open(0, 0, 0)->fd;
	const int calls[][2] = {
		{ MEMPROF_CREAT, fork_puppet().tid }, { MEMPROF_OPEN }, { MEMPROF_UNLINK, context },
		{ MEMPROF_IRESUME, context }, { MEMPROF_GLOBAL_STOP, set },
		{ MEMPROF_RINGS_STOP, set },
	};
	struct buffer b = { .wrsize = MEMPROF_MAX_WORDS };

	for (int i = 0; i < ARRAY_SIZE(calls); i++)
		EXPECT_ROW(i, -EINVAL, memprof(calls[i][0], calls[i][1], (void *)1));
	EXPECT_EQ(-EINVAL, memprof(MEMPROF_RINGS_CREATE, 1, &b));
	/* perfctr's programs pass a descriptor or -1 here. */
	EXPECT_EQ(0, memprof(MEMPROF_INFO, -1, &b));
}

TEST_F(abi, bad_pointers_give_efault)
{
	int context = must(creat_context(0)), set = rings_open(16 * KIB, 0, 0)->fd;
	const int calls[][2] = {
		{ MEMPROF_ABI }, { MEMPROF_INFO }, { MEMPROF_CPUS }, { MEMPROF_CPUS_FORBIDDEN },
		{ MEMPROF_READ_SUM, context }, { MEMPROF_READ_SUM, set },
		{ MEMPROF_READ_CONTROL, context }, { MEMPROF_GLOBAL_READ, set },
		{ MEMPROF_RINGS_CREATE },
		{ MEMPROF_CONTROL, context }, { MEMPROF_GLOBAL_CONTROL, set },
	};
	struct buffer *read_only = map_anonymous(2 * PAGE, MAP_PRIVATE);
	int free_fd = must(dup(0));

	close(free_fd);
	read_only->wrsize = MEMPROF_MAX_WORDS;
	must(mprotect(read_only, 2 * PAGE, PROT_READ));
	for (int i = 0; i < ARRAY_SIZE(calls); i++) {
		int cmd = calls[i][0], whom = calls[i][1];

		EXPECT_ROW(cmd, -EFAULT, memprof(cmd, whom, NULL));
		EXPECT_ROW(cmd, -EFAULT, memprof(cmd, whom, (void *)-PAGE));
		if (cmd != MEMPROF_CONTROL && cmd != MEMPROF_GLOBAL_CONTROL)
			EXPECT_ROW(cmd, -EFAULT, memprof(cmd, whom, read_only));
	}
	EXPECT_EQ(free_fd, dup(0));
}

TEST_F(abi, wrong_descriptors_give_ebadf)
{
	const int on_contexts[] = {
		MEMPROF_UNLINK, MEMPROF_CONTROL, MEMPROF_IRESUME, MEMPROF_READ_CONTROL,
	};
	const int on_sets[] = {
		MEMPROF_GLOBAL_CONTROL, MEMPROF_GLOBAL_READ, MEMPROF_GLOBAL_STOP,
		MEMPROF_GLOBAL_START, MEMPROF_RINGS_STOP,
	};
	int context = must(creat_context(0)), set = rings_open(16 * KIB, 0, 0)->fd;
	const int neither[] = { -1, 999, must(open("/dev/null", O_RDWR)) };
	struct buffer b = { .wrsize = MEMPROF_MAX_WORDS };

	for (int i = 0; i < ARRAY_SIZE(on_contexts); i++) {
		const void *arg = takes_buffer(on_contexts[i]) ? &b : NULL;

		EXPECT_EQ(-EBADF, memprof(on_contexts[i], set, arg));
		for (int j = 0; j < ARRAY_SIZE(neither); j++)
			EXPECT_EQ(-EBADF, memprof(on_contexts[i], neither[j], arg));
	}
	for (int i = 0; i < ARRAY_SIZE(on_sets); i++) {
		const void *arg = takes_buffer(on_sets[i]) ? &b : NULL;

		EXPECT_EQ(-EBADF, memprof(on_sets[i], context, arg));
		for (int j = 0; j < ARRAY_SIZE(neither); j++)
			EXPECT_EQ(-EBADF, memprof(on_sets[i], neither[j], arg));
	}
	for (int j = 0; j < ARRAY_SIZE(neither); j++)
		EXPECT_EQ(-EBADF, memprof(MEMPROF_READ_SUM, neither[j], &b));
}

TEST_F(abi, cpus_are_the_online_ones)
{
	__u32 mask[2 + CPU_SETSIZE / 32] = {}, words = (read_info().nr_cpus + 31) / 32;
	cpu_set_t online;

	unpin();
	must(sched_getaffinity(0, sizeof(online), &online));
	for (int cmd = MEMPROF_CPUS_FORBIDDEN; cmd >= MEMPROF_CPUS; cmd--) {
		mask[0] = 0;
		mask[1] = CANARY;
		EXPECT_EQ(-EOVERFLOW, memprof(cmd, 0, mask));
		ASSERT_EQ(words, mask[0]);
		EXPECT_EQ(CANARY, mask[1]);

		mask[1 + words] = CANARY;
		EXPECT_EQ(0, memprof(cmd, 0, mask));
		EXPECT_EQ(CANARY, mask[1 + words]);
	}
	EXPECT_EQ(0, memcmp(&online, &mask[1], words * 4));
	mask[0] = ~0U;
	EXPECT_EQ(0, memprof(MEMPROF_CPUS, 0, mask));
	EXPECT_EQ(words, mask[0]);
}

TEST_F(abi, settings_show_in_the_answers)
{
	__u32 mask[1 + CPU_SETSIZE / 32] = { CPU_SETSIZE / 32 };
	struct memprof_info info;

	set(SETTING("min_period"), "20000");
	set(SETTING("min_timer_period"), "30000");
	set(SETTING("max_cpu_percent"), "40");
	set(SETTING("cpus_forbidden"), "1");
	info = read_info();
	EXPECT_EQ(info.engines & NEEDS_IBS ? 20000 : 0, info.min_period);
	EXPECT_EQ(info.engines & NEEDS_TIMER ? 30000 : 0, info.min_timer_period);
	EXPECT_EQ(40, info.max_cpu_percent);
	EXPECT_STREQ("1", read_text(SETTING("cpus_forbidden")));
	EXPECT_EQ(0, memprof(MEMPROF_CPUS_FORBIDDEN, 0, mask));
	EXPECT_EQ(2, mask[1]);

	set(SETTING("cpus_forbidden"), "");
	EXPECT_EQ(0, memprof(MEMPROF_CPUS_FORBIDDEN, 0, mask));
	EXPECT_EQ(0, mask[1]);
}

TEST_F(abi, bad_settings_are_refused)
{
	static const char * const bad[][2] = {
		{ SETTING("min_period"), "1008" }, { SETTING("min_period"), "1025" },
		{ SETTING("min_period"), "-16" }, { SETTING("min_period"), "many" },
		{ SETTING("min_period"), "4294968320" },
		{ SETTING("min_timer_period"), "9999" }, { SETTING("max_cpu_percent"), "101" },
		{ SETTING("cpus_forbidden"), "0,x" }, { SETTING("cpus_forbidden"), "0,99999" },
		{ SETTING("syscall"), "1" }, { SETTING("abi_version"), "2" },
	};

	for (int i = 0; i < ARRAY_SIZE(bad); i++) {
		char *before = strdup(read_text(bad[i][0]));

		EXPECT_ROW(i, true, write_text(bad[i][0], bad[i][1]) < 0);
		EXPECT_STREQ(before, read_text(bad[i][0]));
		free(before);
	}
}

SUITE(processor, 0);

static __u32 ibs_capabilities(void)
{
	unsigned int a, b, c, d;

	__cpuid(0x80000001, a, b, c, d);
	if (!(c & 1 << 10))
		return 0;
	__cpuid(0x8000001b, a, b, c, d);
	return a;
}

TEST_F(processor, info_agrees_with_cpuid)
{
	__u32 caps = ibs_capabilities(), a, b, c, d, family, model;
	struct memprof_info info = read_info();

	__cpuid(1, a, b, c, d);
	family = (a >> 8 & 15) + (a >> 20 & 255);
	model = (a >> 4 & 15) | (a >> 12 & 0xf0);
	EXPECT_EQ(family, info.cpu_family);
	EXPECT_EQ(model, info.cpu_model);
	EXPECT_EQ(caps, info.ibs_caps);
	EXPECT_EQ(!!caps, !!(info.engines & NEEDS_IBS));
	EXPECT_EQ(MEMPROF_HAS_VIRTUAL | MEMPROF_HAS_GLOBAL |
		  (caps & 1 << 4 ? MEMPROF_HAS_OP_COUNTING : 0) |
		  (caps & 1 << 11 ? MEMPROF_HAS_L3_MISS_FILTER : 0) |
		  (caps & 1 << 12 ? MEMPROF_HAS_LATENCY_FILTER : 0), info.features);
	EXPECT_EQ(CLOCK_MONOTONIC_RAW, info.clock);
	EXPECT_EQ(sysconf(_SC_NPROCESSORS_CONF), info.nr_cpus);
	EXPECT_LT(0, info.cpu_khz);
	if (!caps)
		return;
	EXPECT_EQ(caps & 1 << 6 ? 0x7fffff0 : 0xffff0, info.max_period);
	EXPECT_EQ(family == 0x10, !!(info.errata & MEMPROF_ERRATUM_420));
	EXPECT_EQ(family == 0x14, !!(info.errata & MEMPROF_ERRATUM_484));
	EXPECT_EQ(family == 0x15 && model < 0x10, !!(info.errata & MEMPROF_ERRATUM_717));
	EXPECT_EQ(family == 0x15 && model < 0x20, !!(info.errata & MEMPROF_ERRATUM_718));
	EXPECT_EQ(family == 0x19 && model < 0x10, !!(info.errata & MEMPROF_ERRATUM_1293));
}

TEST_F(processor, ibs_starts_or_gives_enodev)
{
	bool present = ibs_capabilities();

	EXPECT_EQ(present ? 1 : -ENODEV, global_control(rings_open(0, 0, 0)->fd, 0, SPARSE()));
	EXPECT_EQ(present ? 0 : -ENODEV, control(must(creat_context(0)), SPARSE()));
}

SUITE(marshal, 0);

TEST_F(marshal, output_has_no_zero_field_and_fits_exactly)
{
	struct buffer b = { .wrsize = ~0U };
	__u32 needed;

	ASSERT_EQ(0, memprof(MEMPROF_INFO, 0, &b));
	needed = b.rdsize;
	ASSERT_LE(needed, MEMPROF_MAX_WORDS);
	EXPECT_EQ(0, b.words[0]);
	EXPECT_EQ(MEMPROF_ABI_VERSION, b.words[1]);
	for (__u32 at = 0; at < needed; at += 2)
		EXPECT_NE(0, b.words[at + 1]);

	for (__u32 room = 0; room <= needed; room++) {
		b.wrsize = room;
		b.words[room] = CANARY;
		EXPECT_EQ(room < needed ? -EOVERFLOW : 0, memprof(MEMPROF_INFO, 0, &b));
		EXPECT_EQ(CANARY, b.words[room]);
		EXPECT_EQ(room, b.wrsize);
	}
}

TEST_F(marshal, an_empty_structure_needs_no_room)
{
	struct buffer b = { .rdsize = 7 };

	EXPECT_EQ(0, memprof(MEMPROF_READ_CONTROL, must(creat_context(0)), &b));
	EXPECT_EQ(0, b.rdsize);
}

TEST_F(marshal, a_short_answer_leaves_no_ring_set)
{
	struct buffer b = { .wrsize = 2 };
	int free_fd = must(dup(0));

	close(free_fd);
	put32(&b, 0, 0, 16 * KIB);
	EXPECT_EQ(-EOVERFLOW, memprof(MEMPROF_RINGS_CREATE, 0, &b));
	EXPECT_EQ(free_fd, dup(0));
}

TEST_F(marshal, malformed_input_gives_eproto)
{
	/* The length, and the words. Tag 0 is 32 bits wide in every input. */
	const __u32 bad[][4] = {
		{ 2, MEMPROF_HEADER(99, 0, 0), 1 },
		{ 3, MEMPROF_HEADER(0xffff, 0, 1), 1, 1 },
		{ 2, MEMPROF_HEADER(0, 8, 0), 1 },
		{ 2, MEMPROF_HEADER(0, 0x7fff, 0), 1 },
		{ 3, MEMPROF_HEADER(0, 0, 1), 1, 0 },
		{ 1, MEMPROF_HEADER(0, 0, 0) },
		{ 2, MEMPROF_HEADER(2, 0, 1), 1 },
		{ 3, MEMPROF_HEADER(0, 0, 0), 0, MEMPROF_HEADER(0, 0, 0) },
		{ MEMPROF_MAX_WORDS + 2 }, { 0x40000000 }, { ~0U },
	};
	int context = must(creat_context(0)), set = rings_open(0, 0, 0)->fd;

	for (int i = 0; i < ARRAY_SIZE(bad); i++) {
		struct buffer b = {
			bad[i][0], MEMPROF_MAX_WORDS, { bad[i][1], bad[i][2], bad[i][3] }
		};

		EXPECT_ROW(i, -EPROTO, memprof(MEMPROF_CONTROL, context, &b));
		EXPECT_ROW(i, -EPROTO, memprof(MEMPROF_RINGS_CREATE, 0, &b));
		EXPECT_ROW(i, -EPROTO, memprof(MEMPROF_GLOBAL_CONTROL, set, &b));
		EXPECT_ROW(i, -EPROTO, memprof(MEMPROF_GLOBAL_READ, set, &b));
	}
}

TEST_F(marshal, the_longest_input_and_explicit_zeros_pass)
{
	struct buffer b = { .rdsize = MEMPROF_MAX_WORDS };

	EXPECT_EQ(0, memprof(MEMPROF_CONTROL, must(creat_context(0)), &b));
}

TEST_F(marshal, input_is_read_to_its_end_and_no_further)
{
	char *pages = map_anonymous(2 * PAGE, MAP_PRIVATE);
	__u32 *b = (__u32 *)(pages + PAGE) - 4;
	int context = must(creat_context(0));

	must(mprotect(pages + PAGE, PAGE, PROT_NONE));
	b[0] = 2;
	EXPECT_EQ(0, memprof(MEMPROF_CONTROL, context, b));
	b[0] = 4;
	EXPECT_EQ(-EFAULT, memprof(MEMPROF_CONTROL, context, b));
}

TEST_HARNESS_MAIN
