// SPDX-License-Identifier: GPL-2.0
/*
 * Races and random calls. The kernel's log is the first judge; after each case
 * the counts must add up and the hardware must be off.
 * MEMPROF_ROUNDS multiplies the work, and MEMPROF_SEED changes the choices.
 */
#include "lib/suite.h"

#define SLOTS		8
#define MIN_SAMPLES	100

static long from_environment(const char *name)
{
	return strtol(getenv(name) ?: "1", NULL, 0);
}

static __thread unsigned int state;

static void seed(long stream)
{
	state = from_environment("MEMPROF_SEED") * 100 + stream;
}

static unsigned int below(unsigned int limit)
{
	return rand_r(&state) % limit;
}

static void expect_quiet(struct __test_metadata *_metadata)
{
	EXPECT_EQ(0, read_info().busy);
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		EXPECT_FALSE(ibs_enabled(cpu));
	EXPECT_EQ(0, close(open_perf_ibs()));
}

SUITE(races, NEEDS_IBS);

/* Shared between the processes of a race. */
static struct {
	int victims[SLOTS];
	unsigned long samples;
	bool over;
} *race;

static struct rings *shared_rings;
static int program;

static long wander(long slot)
{
	cpu_set_t cpu;

	state += gettid();
	__atomic_store_n(&race->victims[slot], gettid(), __ATOMIC_RELAXED);
	/* The CPU may be offline just now. */
	CPU_ZERO(&cpu);
	CPU_SET(below(sysconf(_SC_NPROCESSORS_CONF)), &cpu);
	sched_setaffinity(0, sizeof(cpu), &cpu);
	work_loads(1 + below(1500));
	return munmap(map_anonymous(4 * PAGE, MAP_PRIVATE | MAP_POPULATE), 4 * PAGE);
}

/* Threads and processes are born, move, execute and die, and it goes on until some were sampled. */
static long breed(long slot)
{
	long rounds = 8 * from_environment("MEMPROF_ROUNDS");

	seed(slot);
	while (rounds-- > 0 || __atomic_load_n(&race->samples, __ATOMIC_RELAXED) < MIN_SAMPLES) {
		struct puppet child = below(2) ? thread_puppet() : fork_puppet();

		ask(&child, wander, slot);
		if (!child.is_thread && !below(3))
			(below(2) ? exec_target : exec_target_in_thread)(&child, program);
		dismiss(&child);
		wander(slot + SLOTS / 2);
	}
	return 0;
}

static void meddle_with(int context)
{
	__u32 engine = read_info().engines & NEEDS_TIMER && !below(4) ? MEMPROF_ENGINE_TIMER :
									MEMPROF_ENGINE_IBS;
	__u32 signal = below(3) ? 0 : SIGURG;
	struct memprof_sum sum;
	int err;

	switch (below(8)) {
	case 0:
		must(memprof(MEMPROF_UNLINK, context, NULL));
		break;
	case 1:
		err = memprof(MEMPROF_IRESUME, context, NULL);
		require(!err || err == -EPERM || err == -ESRCH);
		break;
	case 2:
		must(try_map(context, PAGE, PROT_READ, MAP_SHARED, 0));
		break;
	default:
		err = control(context, IBS(INTO(shared_rings, below(64)), .engine = engine,
					   .period = engine == MEMPROF_ENGINE_IBS ?
						     8 * PERIOD : 4 * TIMER_PERIOD,
					   .keep = below(3), .preserve = below(8),
					   .signal = signal, .signal_after = !!signal));
		require(!err || err == -ESRCH || err == -EBUSY || err == -EOPNOTSUPP);
	}
	sum = read_sum(context);
	require(sum.taken == sum.kept + sum.filtered + sum.lost);
}

static bool is_over(void)
{
	return __atomic_load_n(&race->over, __ATOMIC_RELAXED);
}

static long meddle(long stream)
{
	for (seed(stream); !is_over(); nap()) {
		int tid = __atomic_load_n(&race->victims[below(SLOTS)], __ATOMIC_RELAXED);
		int context = tid ? creat_context(tid) : -ESRCH;

		if (context == -EEXIST)
			context = open_context(tid);
		/* The id may have gone to a kernel thread meanwhile. */
		if (context == -ESRCH || context == -ENOENT || context == -EINVAL)
			continue;
		for (int i = below(3); i >= 0; i--)
			meddle_with(must(context));
		close(context);
	}
	return 0;
}

/* perf and global mode compete for the hardware, and the set is stopped under its members. */
static long compete(long stream)
{
	for (seed(stream); !is_over(); usleep(20000)) {
		struct rings *r = rings_open(16 * KIB, 16 * KIB, 16 * KIB);
		int fd;

		if (!below(8))
			must(memprof(MEMPROF_RINGS_STOP, shared_rings->fd, NULL));
		fd = open_perf_ibs();
		require(fd >= 0 || fd == -EBUSY);
		close(fd);
		must(global_control(r->fd, 0, IBS(.period = 16 * PERIOD)));
		fd = memprof(MEMPROF_GLOBAL_START, r->fd, NULL);
		require(fd == 1 || fd == -EBUSY);
		ring_control(r, 0, below(3))->tail = rand_r(&state);
		nap();
		rings_close(r);
	}
	return 0;
}

/* Takes what threads it can into small rings, and reads them until it is killed. */
static long read_victims(long unused)
{
	struct rings *r = rings_open(16 * KIB, 16 * KIB, 0);

	for (;; nap()) {
		int tid = __atomic_load_n(&race->victims[below(SLOTS)], __ATOMIC_RELAXED);
		int context = tid ? creat_context(tid) : -ESRCH;

		if (context >= 0) {
			control(context, IBS(INTO(r, MEMPROF_F_INHERIT), .period = 8 * PERIOD));
			close(context);
		}
		discard(r);
	}
	return 0;
}

static long stop_and_kill_readers(long stream)
{
	for (seed(stream); !is_over();) {
		struct puppet reader = fork_puppet();
		int status;

		tell(&reader, read_victims, 0);
		usleep(below(50000));
		must(kill(reader.tid, SIGSTOP));
		usleep(below(50000));
		must(kill(reader.tid, SIGKILL));
		must(waitpid(reader.tid, &status, 0));
		require(WIFSIGNALED(status));
		close(reader.socket);
	}
	return 0;
}

static long unplug(long unused)
{
	for (; !is_over(); usleep(200000)) {
		must(write_text(CPU1_ONLINE, "0"));
		must(write_text(CPU1_ONLINE, "1"));
	}
	return 0;
}

TEST_F(races, commands_against_fork_exec_exit_hotplug_perf_and_dying_readers)
{
	long (*const roles[])(long) = {
		breed, breed, breed, meddle, meddle, compete, stop_and_kill_readers, unplug
	};
	struct puppet puppets[ARRAY_SIZE(roles)];
	struct pollfd breeders[3];
	struct memprof_sum sum;
	unsigned long samples = 0;

	set(CPU1_ONLINE, "1");
	unpin();
	program = open_program("target");
	race = map_anonymous(PAGE, MAP_SHARED);
	shared_rings = rings_open(64 * KIB, 64 * KIB, 16 * KIB);
	for (int i = 0; i < ARRAY_SIZE(roles); i++) {
		puppets[i] = fork_puppet();
		tell(&puppets[i], roles[i], i);
		if (roles[i] == breed)
			breeders[i] = (struct pollfd){ puppets[i].socket, POLLIN };
	}
	while (poll(breeders, ARRAY_SIZE(breeders), 0) < (int)ARRAY_SIZE(breeders)) {
		usleep(50000);
		drain(shared_rings);
		samples += shared_rings->count[MEMPROF_RECORD_SAMPLE];
		__atomic_store_n(&race->samples, samples, __ATOMIC_RELAXED);
		forget(shared_rings);
	}
	__atomic_store_n(&race->over, true, __ATOMIC_RELAXED);
	for (int i = 0; i < ARRAY_SIZE(roles); i++) {
		answer(&puppets[i]);
		dismiss(&puppets[i]);
	}

	sum = finish(shared_rings);
	EXPECT_BALANCED(sum);
	EXPECT_EQ(0, sum.members);
	EXPECT_EQ(sum.kept, samples + shared_rings->count[MEMPROF_RECORD_SAMPLE]);
	TH_LOG("%llu samples, %llu of them kept", sum.taken, sum.kept);
	expect_quiet(_metadata);
}

SUITE(fuzz, NEEDS_IBS);

#define SAMPLE_FLAGS	(MEMPROF_F_CYCLES | MEMPROF_F_KERNEL | MEMPROF_F_PHYS | MEMPROF_F_CALLERS)
#define RING_FLAGS	(MEMPROF_F_RINGS | MEMPROF_F_INHERIT | MEMPROF_F_START_ON_EXEC | \
			 MEMPROF_F_TOTALS)
/* Each of these is often refused, so they come seldom. */
#define RARE_FLAGS	(MEMPROF_F_L3_MISS_ONLY | MEMPROF_F_END_ON_EXEC)

static int descriptors[SLOTS], cgroup;

/* Mostly what is valid, so that calls get deep, and now and then what lies on an edge. */
static __u64 or_odd(__u64 valid)
{
	static const __u64 odd[] = {
		0, 1, 2, 64, 65, 127, 128, 1023, 0x7fffff0, 0x7ffffff, 0x80000000, ~0U, ~0ULL
	};

	return below(24) ? valid : odd[below(ARRAY_SIZE(odd))];
}

static void random_control(struct buffer *b, unsigned int base, __u32 flags)
{
	struct memprof_control c = { .preserve = or_odd(below(8)) };

	if (below(6)) {
		c.engine = or_odd(below(4) ? MEMPROF_ENGINE_IBS : MEMPROF_ENGINE_TIMER);
		c.flags = or_odd((rand_r(&state) & flags) | (flags & MEMPROF_F_RINGS));
		c.flags |= below(8) ? 0 : rand_r(&state) & RARE_FLAGS;
		c.period = or_odd(c.engine == MEMPROF_ENGINE_IBS ? 16 * PERIOD : 4 * TIMER_PERIOD);
		c.keep = or_odd(below(3));
		c.rings_fd = or_odd(c.flags & MEMPROF_F_RINGS ? descriptors[below(SLOTS)] : 0);
		c.cgroup_fd = or_odd(c.flags & MEMPROF_F_CGROUP ? cgroup : 0);
		c.min_latency = or_odd(0);
		c.max_callers = or_odd(0);
		c.signal = base || below(4) ? 0 : SIGURG;
		c.signal_after = or_odd(!!c.signal);
	}
	put_control(b, base, &c);
}

static void random_input(struct buffer *b, unsigned int cmd)
{
	b->rdsize = 0;
	b->wrsize = or_odd(MEMPROF_MAX_WORDS);
	if (cmd == MEMPROF_CONTROL) {
		random_control(b, 0, below(2) ? SAMPLE_FLAGS | RING_FLAGS : SAMPLE_FLAGS);
	} else if (cmd == MEMPROF_RINGS_CREATE) {
		for (int kind = 0; kind < 3; kind++)
			put32(b, 0, kind, or_odd(below(3) * 16 * KIB));
		put32(b, 1, 0, or_odd(below(101)));
	} else {
		put32(b, 0, 0, or_odd(below(2)));
		random_control(b, 0x100, SAMPLE_FLAGS | MEMPROF_F_CGROUP);
	}
	/* Only a header is damaged: a wild value could be a fatal signal or a huge ring. */
	if (b->rdsize && !below(24))
		b->words[0] ^= 1U << below(32);
	b->rdsize = below(48) ? b->rdsize : below(b->rdsize + 1);
}

static void keep_descriptor(int fd)
{
	int *slot = &descriptors[below(SLOTS)];

	close(*slot);
	*slot = fd;
}

/* Returns whether the call succeeded. */
static bool random_call(const struct puppet *child)
{
	static const unsigned int commands[] = {
		0, 1, 2, 3, 6, 7, 8, 8, 9, 10, 10, 10, 10, 11, 12, 16, 16, 17, 18, 19, 32, 33, 34
	};
	unsigned int cmd = commands[below(ARRAY_SIZE(commands))];
	bool on_thread = cmd == MEMPROF_CREAT || cmd == MEMPROF_OPEN;
	int whom = on_thread ? below(2) * child->tid : or_odd(descriptors[below(SLOTS)]);
	struct buffer b;
	long result;

	random_input(&b, cmd);
	if (cmd == MEMPROF_RINGS_CREATE)
		whom = or_odd(0);
	result = memprof(cmd, whom, takes_buffer(cmd) != !below(48) ? &b : NULL);
	require(result >= -EOPNOTSUPP && result != -ENOSYS);
	if (result >= 0 && (on_thread || cmd == MEMPROF_RINGS_CREATE))
		keep_descriptor(result);
	return result >= 0;
}

static long fuzz(long user)
{
	struct puppet child = (become(user), fork_puppet());
	long successes = 0;

	seed(user);
	memset(descriptors, -1, sizeof(descriptors));
	for (long round = 800 * from_environment("MEMPROF_ROUNDS"); round; round--) {
		successes += random_call(&child);
		if (!below(32))
			try_map(descriptors[below(SLOTS)], or_odd(1 + below(6)) * PAGE, below(4),
				below(8) ? MAP_SHARED : MAP_PRIVATE, or_odd(below(12)) * PAGE);
		if (!below(32))
			ask(&child, work_loads, 50);
		if (!below(200)) {
			dismiss(&child);
			child = fork_puppet();
		}
	}
	dismiss(&child);
	return successes;
}

TEST_F(fuzz, random_calls_by_root_and_by_a_user)
{
	struct puppet fuzzers[2];

	cgroup = make_cgroups();
	for (int i = 0; i < 2; i++)
		fuzzers[i] = fork_puppet();
	for (int i = 0; i < 2; i++) {
		ask(&fuzzers[i], move_to_cpu, i);
		tell(&fuzzers[i], fuzz, i ? ALICE : 0);
	}
	for (int i = 0; i < 2; i++) {
		EXPECT_LT(80, answer(&fuzzers[i]));
		dismiss(&fuzzers[i]);
	}
	remove_cgroups();
	expect_quiet(_metadata);
}

TEST_HARNESS_MAIN
