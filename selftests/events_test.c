// SPDX-License-Identifier: GPL-2.0
/* The records that describe threads, address spaces and first touches. */
#include <sys/sysmacros.h>

#include "lib/suite.h"

#define READ_WRITE	(MEMPROF_MAP_READ | MEMPROF_MAP_WRITE)

#define for_each_map(r, name) for_each_record(r, MEMPROF_RECORD_MAP, memprof_record_map, name)
#define for_each_touch(r, name) for_each_record(r, MEMPROF_RECORD_TOUCH, memprof_record_touch, name)

static struct rings *watch_self(__u32 flags)
{
	struct rings *r = rings_open(0, 256 * KIB, 256 * KIB);

	start(0, SPARSE(INTO(r, flags)));
	return r;
}

/* The newest map record that covers the address. */
static const struct memprof_record_map *map_at(struct rings *r, const void *where)
{
	const struct memprof_record_map *found = NULL;

	drain(r);
	for_each_map(r, map)
		if (address(where) - map->start < map->size)
			found = map;
	require(found);
	return found;
}

/* Address space that nothing around it can merge with. */
static char *reserve(size_t size)
{
	char *area = map_anonymous(size + 2 * PAGE, MAP_PRIVATE);

	must(mprotect(area, size + 2 * PAGE, PROT_NONE));
	return area + PAGE;
}

static char *map_fixed(char *where, size_t size, int protection, int flags, int fd, off_t offset)
{
	char *area = mmap(where, size, protection, flags | MAP_FIXED, fd, offset);

	require(area == where);
	return area;
}

static char *fenced(size_t size, int flags)
{
	return map_fixed(reserve(size), size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags,
			   -1, 0);
}

SUITE(maps, NEEDS_IBS);

TEST_F(maps, anonymous)
{
	struct rings *r = watch_self(0);
	__u64 before = now();
	char *area = fenced(3 * PAGE, MAP_PRIVATE);
	const struct memprof_record_map *map = map_at(r, area);

	EXPECT_EQ(getpid(), map->record.pid);
	EXPECT_EQ(gettid(), map->record.tid);
	EXPECT_LE(before, map->record.time);
	EXPECT_GE(now(), map->record.time);
	EXPECT_EQ(address(area), map->start);
	EXPECT_EQ(3 * PAGE, map->size);
	EXPECT_EQ(READ_WRITE, map->flags);
	EXPECT_EQ(0, map->inode | map->major | map->minor | map->offset);
	EXPECT_STREQ("", map->name);
	/* MAP_FIXED must not seem to unmap what it has just mapped. */
	for_each_record(r, MEMPROF_RECORD_UNMAP, memprof_record_unmap, unmap)
		EXPECT_LT(address(unmap), address(map));
}

TEST_F(maps, a_file_has_its_identity_and_its_plain_name)
{
	int fd = (enter_private_mount("tmpfs"), must(open("a b\nc", O_RDWR | O_CREAT, 0600)));
	struct rings *r = watch_self(0);
	char *area = reserve(2 * PAGE);
	const struct memprof_record_map *map;
	struct stat file;

	must(fstat(fd, &file));
	map = map_at(r, map_fixed(area, 2 * PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, PAGE));
	EXPECT_STREQ("/dev/shm/a b\nc", map->name);
	EXPECT_EQ(MEMPROF_MAP_READ | MEMPROF_MAP_EXEC | MEMPROF_MAP_SHARED, map->flags);
	EXPECT_EQ(PAGE, map->offset);
	EXPECT_EQ(file.st_ino, map->inode);
	EXPECT_EQ(file.st_dev, makedev(map->major, map->minor));
	for (const char *at = strchr(map->name, '\0');
	     at < (const char *)map + map->record.header.size; at++)
		EXPECT_EQ(0, *at);

	must(unlink("a b\nc"));
	map = map_at(r, map_fixed(area, PAGE, PROT_READ, MAP_PRIVATE, fd, 0));
	EXPECT_STREQ("/dev/shm/a b\nc (deleted)", map->name);
	EXPECT_EQ(MEMPROF_MAP_READ, map->flags);
}

TEST_F(maps, a_path_that_is_too_long_is_marked_lost)
{
	struct rings *r = (enter_private_mount("tmpfs"), watch_self(0));
	char name[251] = {};

	memset(name, 'x', sizeof(name) - 1);
	for (int depth = 1; depth <= 17; depth++) {
		const struct memprof_record_map *map;
		int fd;

		must(mkdir(name, 0700));
		must(chdir(name));
		fd = must(open("f", O_RDWR | O_CREAT, 0600));
		map = map_at(r, map_fixed(reserve(PAGE), PAGE, PROT_READ, MAP_PRIVATE, fd, 0));
		EXPECT_NE(0, map->inode);
		EXPECT_EQ(depth == 17, !!(map->flags & MEMPROF_MAP_NAME_LOST));
		EXPECT_EQ(depth == 17 ? 0 : strlen("/dev/shm/f") + 251 * depth, strlen(map->name));
	}
}

TEST_F(maps, hugetlb)
{
	struct rings *r = watch_self(0);
	char *area = map_anonymous(2 * MIB, MAP_PRIVATE | MAP_HUGETLB | MAP_NORESERVE);

	EXPECT_EQ(READ_WRITE | MEMPROF_MAP_HUGETLB, map_at(r, area)->flags);
}

TEST_F(maps, mprotect_reports_the_piece)
{
	char *area = fenced(4 * PAGE, MAP_PRIVATE);
	struct rings *r = watch_self(0);

	must(mprotect(area + PAGE, 2 * PAGE, PROT_READ));
	EXPECT_EQ(address(area + PAGE), map_at(r, area + PAGE)->start);
	EXPECT_EQ(2 * PAGE, map_at(r, area + PAGE)->size);
	EXPECT_EQ(MEMPROF_MAP_READ, map_at(r, area + PAGE)->flags);
}

TEST_F(maps, the_heap_grows_and_shrinks)
{
	struct rings *r = watch_self(0);
	char *old = sbrk(16 * PAGE);
	const struct memprof_record_unmap *unmap;

	EXPECT_STREQ("[heap]", map_at(r, old + 15 * PAGE)->name);
	must(brk(old));
	drain(r);
	unmap = find_record(r, MEMPROF_RECORD_UNMAP, gettid());
	ASSERT_NE(NULL, unmap);
	EXPECT_EQ(16 * PAGE, unmap->size);
}

TEST_F(maps, the_stack_grows)
{
	struct rings *r = watch_self(0);
	char *deep = (char *)__builtin_frame_address(0) - MIB;

	__atomic_store_n(deep, 1, __ATOMIC_SEQ_CST);
	EXPECT_STREQ("[stack]", map_at(r, deep)->name);
	EXPECT_EQ(READ_WRITE | MEMPROF_MAP_STACK, map_at(r, deep)->flags);
}

TEST_F(maps, munmap)
{
	char *area = fenced(4 * PAGE, MAP_PRIVATE);
	struct rings *r = watch_self(0);
	const struct memprof_record_unmap *unmap;

	must(munmap(area + PAGE, 2 * PAGE));
	drain(r);
	ASSERT_EQ(1, r->count[MEMPROF_RECORD_UNMAP]);
	unmap = find_record(r, MEMPROF_RECORD_UNMAP, gettid());
	EXPECT_EQ(address(area + PAGE), unmap->start);
	EXPECT_EQ(2 * PAGE, unmap->size);
}

TEST_F(maps, mremap_in_place_and_away)
{
	char *area = fenced(4 * PAGE, MAP_PRIVATE), *moved;
	struct rings *r = watch_self(0);
	const struct memprof_record_remap *remap;
	const struct memprof_record_unmap *unmap;

	must(munmap(area + 2 * PAGE, 2 * PAGE));
	ASSERT_EQ(area, mremap(area, 2 * PAGE, 4 * PAGE, 0));
	moved = mremap(area, 4 * PAGE, 64 * PAGE, MREMAP_MAYMOVE);
	drain(r);
	ASSERT_EQ(2, r->count[MEMPROF_RECORD_REMAP]);
	remap = next_record(r, NULL, MEMPROF_RECORD_REMAP);
	EXPECT_EQ(address(area), remap->old_start);
	EXPECT_EQ(2 * PAGE, remap->old_size);
	EXPECT_EQ(address(area), remap->start);
	EXPECT_EQ(4 * PAGE, remap->size);

	remap = next_record(r, remap, MEMPROF_RECORD_REMAP);
	EXPECT_EQ(address(area), remap->old_start);
	EXPECT_EQ(address(moved), remap->start);
	EXPECT_EQ(64 * PAGE, remap->size);
	unmap = next_record(r, remap, MEMPROF_RECORD_UNMAP);
	ASSERT_NE(NULL, unmap);
	EXPECT_EQ(address(area), unmap->start);
	EXPECT_EQ(4 * PAGE, unmap->size);
}

static long map_a_page(long unused)
{
	return (long)fenced(PAGE, MAP_PRIVATE);
}

TEST_F(maps, of_a_sibling_but_not_of_a_stranger)
{
	struct puppet sibling = thread_puppet(), stranger = fork_puppet();
	struct rings *r = watch_self(0);

	ask(&stranger, map_a_page, 0);
	EXPECT_EQ(sibling.tid, map_at(r, (void *)ask(&sibling, map_a_page, 0))->record.tid);
	EXPECT_EQ(NULL, find_record(r, MEMPROF_RECORD_MAP, stranger.tid));
}

TEST_F(maps, go_once_to_each_set_that_watches_the_process)
{
	struct puppet threads[] = { thread_puppet(), thread_puppet() };
	struct rings *other = rings_open(0, 64 * KIB, 0), *r = watch_self(0);
	char *area = reserve(PAGE);
	int context = start(threads[1].tid, SPARSE(INTO(other, 0)));

	start(threads[0].tid, SPARSE(INTO(r, 0)));
	discard(r);
	for (int round = 0; round < 2; round++) {
		must(mprotect(area, PAGE, round ? PROT_EXEC : PROT_READ));
		stop(context);
	}
	drain(r);
	drain(other);
	EXPECT_EQ(2, r->count[MEMPROF_RECORD_MAP]);
	EXPECT_EQ(1, other->count[MEMPROF_RECORD_MAP]);
}

SUITE(tasks, NEEDS_IBS);

TEST_F(tasks, comm_names_the_renamed_thread)
{
	struct puppet thread = thread_puppet();
	struct rings *r = watch_self(0);
	const struct memprof_record_comm *comm;
	static const char padded[16] = "ab";

	must(prctl(PR_SET_NAME, "a name that is far too long"));
	must(-pthread_setname_np(thread.thread, "ab"));
	drain(r);
	ASSERT_EQ(2, r->count[MEMPROF_RECORD_COMM]);
	comm = find_record(r, MEMPROF_RECORD_COMM, gettid());
	ASSERT_NE(NULL, comm);
	EXPECT_STREQ("a name that is ", comm->comm);
	comm = find_record(r, MEMPROF_RECORD_COMM, thread.tid);
	ASSERT_NE(NULL, comm);
	EXPECT_EQ(0, memcmp(padded, comm->comm, sizeof(padded)));
}

static long stack_pointer(long unused)
{
	return (long)__builtin_frame_address(0);
}

static __u64 start_ticks(int pid)
{
	const char *field;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	field = strrchr(read_text(path), ')');
	for (int i = 2; i < 22; i++)
		field = strchr(field + 1, ' ');
	return strtoull(field, NULL, 10);
}

TEST_F(tasks, fork_and_exit)
{
	struct rings *r = (must(prctl(PR_SET_NAME, "parent")), watch_self(MEMPROF_F_INHERIT));

	for (int shares = 0; shares < 2; shares++) {
		struct puppet child = shares ? thread_puppet() : fork_puppet();
		__u64 sp = (unsigned long)ask(&child, stack_pointer, 0);
		__u64 ticks = start_ticks(child.tid);
		const struct memprof_record_fork *birth;
		const struct memprof_record_exit *death;

		dismiss(&child);
		drain(r);
		birth = find_record(r, MEMPROF_RECORD_FORK, child.tid);
		ASSERT_NE(NULL, birth);
		EXPECT_EQ(shares ? getpid() : child.tid, birth->record.pid);
		EXPECT_EQ(getpid(), birth->parent_pid);
		EXPECT_EQ(gettid(), birth->parent_tid);
		EXPECT_EQ(shares ? MEMPROF_FORK_SHARES_MEMORY : 0, birth->flags);
		EXPECT_EQ(ticks, birth->start_time / (1000000000 / sysconf(_SC_CLK_TCK)));
		EXPECT_GT(PAGE, llabs((__s64)(birth->sp - sp)));
		EXPECT_STREQ("parent", birth->comm);

		death = find_record(r, MEMPROF_RECORD_EXIT, child.tid);
		ASSERT_NE(NULL, death);
		EXPECT_EQ(birth->record.pid, death->record.pid);
		EXPECT_EQ(shares ? 0 : MEMPROF_EXIT_LAST, death->flags);
	}
}

static long start_threads(long count)
{
	while (count--)
		thread_puppet();
	return 0;
}

TEST_F(tasks, of_threads_that_die_together_one_is_the_last)
{
	struct rings *r = watch_self(MEMPROF_F_INHERIT);
	int lasts = 0;

	unpin();
	for (int round = 0; round < 10; round++) {
		struct puppet child = fork_puppet();

		ask(&child, start_threads, 8);
		dismiss(&child);
	}
	drain(r);
	EXPECT_EQ(10 * 9, r->count[MEMPROF_RECORD_EXIT]);
	for_each_record(r, MEMPROF_RECORD_EXIT, memprof_record_exit, death)
		lasts += death->flags == MEMPROF_EXIT_LAST;
	EXPECT_EQ(10, lasts);
}

TEST_F(tasks, exec_comes_before_the_new_maps)
{
	struct rings *r = rings_open(0, 64 * KIB, 0);
	int program = open_program("target");
	struct puppet child = fork_puppet();
	const struct memprof_record_comm *exec;
	const struct memprof_record_map *text;
	struct target_report report;
	bool has_vdso = false;

	start(child.tid, SPARSE(INTO(r, MEMPROF_F_START_ON_EXEC)));
	report = exec_target(&child, program);
	text = map_at(r, (void *)(unsigned long)report.access);
	EXPECT_STREQ("/target", strrchr(text->name, '/'));
	EXPECT_EQ(MEMPROF_MAP_READ | MEMPROF_MAP_EXEC, text->flags);

	exec = find_record(r, MEMPROF_RECORD_EXEC, child.tid);
	ASSERT_NE(NULL, exec);
	EXPECT_STRNE("events_test", exec->comm);
	for_each_map(r, map) {
		EXPECT_LT(address(exec), address(map));
		has_vdso |= !strcmp(map->name, "[vdso]");
	}
	EXPECT_TRUE(has_vdso);
}

TEST_F(tasks, a_thread_that_executes_takes_the_leaders_id_and_stays_sampled)
{
	struct rings *r = rings_open(MIB, 64 * KIB, 0);
	int program = open_program("target");
	struct puppet child = fork_puppet();
	struct target_report report;

	start(child.tid, IBS(INTO(r, MEMPROF_F_INHERIT), .period = 2 * PERIOD));
	report = exec_target_in_thread(&child, program);
	EXPECT_EQ(1, read_sum(r->fd).members);
	EXPECT_LE(TARGET_SAMPLES / 3, read_sum(must(open_context(child.tid))).kept);
	dismiss(&child);
	drain(r);
	EXPECT_NE(NULL, find_record(r, MEMPROF_RECORD_EXEC, child.tid));
	EXPECT_LE(TARGET_SAMPLES / 3, samples_in_target(r, &report, child.tid));
	EXPECT_EQ(2, r->count[MEMPROF_RECORD_EXIT]);
}

SUITE(touches, NEEDS_IBS);

/* Stores once to each page, from CPU 1, and expects a record for each 2^shift bytes. */
static void expect_touches(struct __test_metadata *_metadata, char *area, size_t size, int shift,
			   int flags)
{
	int node = pin(0), cpu_node = pin(1);
	struct rings *r = watch_self(0);
	__u64 next = address(area);

	move_to_node(area, size, node);
	for (int pass = 0; pass < 2; pass++)
		for (size_t at = 0; at < size; at += PAGE)
			stores.run(area + at + LINE, LINE, 1);
	drain(r);
	for_each_touch(r, touch) {
		if (!within(touch->start, area, size))
			continue;
		ASSERT_EQ(next, touch->start);
		ASSERT_EQ(shift, touch->page_shift);
		ASSERT_EQ(gettid(), touch->record.tid);
		ASSERT_EQ(address(stores.access), touch->ip);
		ASSERT_EQ(node, touch->node);
		ASSERT_EQ(cpu_node, touch->cpu_node);
		ASSERT_EQ(flags, touch->flags);
		next += 1UL << shift;
	}
	EXPECT_EQ(address(area + size), next);
}

TEST_F(touches, anonymous)
{
	expect_touches(_metadata, fenced(16 * PAGE, MAP_PRIVATE), 16 * PAGE, 12, 0);
}

TEST_F(touches, shared)
{
	expect_touches(_metadata, fenced(16 * PAGE, MAP_SHARED), 16 * PAGE, 12,
		       MEMPROF_TOUCH_SHARED);
}

TEST_F(touches, transparent_huge_pages)
{
	expect_touches(_metadata, map_on_node(4 * MIB, 0, MAP_PRIVATE, MADV_HUGEPAGE), 4 * MIB,
		       21, 0);
}

TEST_F(touches, hugetlb)
{
	set("/proc/sys/vm/nr_hugepages", "8");
	expect_touches(_metadata, map_anonymous(4 * MIB, MAP_PRIVATE | MAP_HUGETLB), 4 * MIB,
		       21, 0);
}

TEST_F(touches, a_copy_of_a_hugetlb_page)
{
	char *area = (set("/proc/sys/vm/nr_hugepages", "8"),
		      map_anonymous(4 * MIB, MAP_PRIVATE | MAP_HUGETLB | MAP_POPULATE));
	struct puppet sharer = fork_puppet();

	expect_touches(_metadata, area, 4 * MIB, 21, 0);
	dismiss(&sharer);
}

static unsigned long touches_within(struct rings *r, const void *area, size_t size)
{
	unsigned long count = 0;

	drain(r);
	for_each_touch(r, touch)
		count += within(touch->start, area, size);
	return count;
}

TEST_F(touches, a_system_call_places_and_a_read_or_a_move_does_not)
{
	char *area = fenced(8 * PAGE, MAP_PRIVATE);
	struct rings *r = watch_self(0);

	loads.run(area, 8 * PAGE, 8 * PAGE / LINE);
	EXPECT_EQ(0, touches_within(r, area, 8 * PAGE));
	populate(area, 8 * PAGE);
	EXPECT_EQ(8, touches_within(r, area, 8 * PAGE));
	move_to_node(area, 8 * PAGE, pin(1));
	EXPECT_EQ(8, touches_within(r, area, 8 * PAGE));
	for_each_touch(r, touch)
		EXPECT_EQ(0, touch->ip >> 63);
}

TEST_HARNESS_MAIN
