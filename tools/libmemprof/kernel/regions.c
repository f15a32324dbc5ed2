// SPDX-License-Identifier: GPL-2.0
/* A region's totals are differences between two readings of the thread's state page. */

#include <errno.h>
#include <memprof/memprof.h>
#include <memprof/regions.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/call.h"
#include "kernel/regions_counter.h"

#define DEFAULT_OPS		65536
#define DEFAULT_NANOSECONDS	250000
#define CACHE_LINE		64

/* The totals are all 64-bit words. Those before the counters are plain sums. */
#define WORDS		(sizeof(struct memprof_region_totals) / sizeof(u64))
#define PLAIN_WORDS	(offsetof(struct memprof_region_totals, counters) / sizeof(u64))

union totals {
	struct memprof_region_totals named;
	u64 words[WORDS];
};

struct memprof_region {
	char *name;
	union totals retired;		/* of threads that have stopped */
};

/* One region in one thread, which alone writes it. */
struct slot {
	_Alignas(CACHE_LINE) u32 sequence;	/* odd while @totals changes */
	u32 depth;
	union totals totals;
	union totals begun;
};

struct thread {
	struct slot slots[MEMPROF_MAX_REGIONS];
	const struct memprof_state_page *state;
	const struct perf_event_mmap_page *counters[MEMPROF_REGION_COUNTERS];
	bool owns_context;
	struct thread *next;
};

/* The lock covers the regions and the list of threads. Begin and end use neither. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct memprof_region regions[MEMPROF_MAX_REGIONS];
static struct thread *threads;
static pthread_key_t exit_key;
static int set_up_error;
/* Any other model may allocate on first use. */
static __thread struct thread *self __attribute__((tls_model("initial-exec")));

/* A counter's "calls" is 1 if it could be read. */
static void take_reading(const struct thread *thread, struct memprof_region_totals *reading)
{
	struct memprof_sum sum;

	memprof_state_read(thread->state, &sum);
	*reading = (struct memprof_region_totals){
		.run_ns = sum.run_ns,
		.samples = sum.taken,
		.loads = sum.loads,
		.stores = sum.stores,
		.local = sum.local,
		.remote = sum.remote,
		.local_dram = sum.levels[MEMPROF_LEVEL_DRAM],
		.remote_dram = sum.levels[MEMPROF_LEVEL_REMOTE_DRAM],
		.latency = sum.latency,
		.latency_samples = sum.latency_samples,
	};
	for (int i = 0; i < MEMPROF_REGION_COUNTERS; i++) {
		u64 *value = &reading->counters[i].value;

		if (thread->counters[i] && region_counter_read(thread->counters[i], value))
			reading->counters[i].calls = 1;
	}
}

static struct slot *own_slot(const struct memprof_region *region)
{
	return self && region ? &self->slots[region - regions] : NULL;
}

void memprof_region_begin(void *region)
{
	struct slot *slot = own_slot(region);

	if (slot && !slot->depth++)
		take_reading(self, &slot->begun.named);
}

/* Turns the reading at a call's end into what the call adds. */
static void subtract(union totals *call, const union totals *begun)
{
	/* Whoever else controls the context can zero its totals. */
	for (size_t i = 0; i < PLAIN_WORDS; i++)
		call->words[i] -= min(call->words[i], begun->words[i]);
	call->named.calls = 1;
	for (int i = 0; i < MEMPROF_REGION_COUNTERS; i++) {
		call->named.counters[i].calls &= begun->named.counters[i].calls;
		call->named.counters[i].value -= begun->named.counters[i].value;
		if (!call->named.counters[i].calls)
			call->named.counters[i].value = 0;
	}
}

void memprof_region_end(void *region)
{
	struct slot *slot = own_slot(region);
	union totals call;

	if (!slot || !slot->depth || --slot->depth)
		return;
	take_reading(self, &call.named);
	subtract(&call, &slot->begun);

	/* Pairs with add_slot(). */
	__atomic_store_n(&slot->sequence, slot->sequence + 1, __ATOMIC_RELAXED);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	for (size_t i = 0; i < WORDS; i++)
		slot->totals.words[i] += call.words[i];
	__atomic_store_n(&slot->sequence, slot->sequence + 1, __ATOMIC_RELEASE);
}

static void add_slot(union totals *sum, const struct slot *slot)
{
	union totals copy;

	for (;; sched_yield()) {
		u32 sequence = __atomic_load_n(&slot->sequence, __ATOMIC_ACQUIRE);

		copy = slot->totals;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (!(sequence & 1) &&
		    sequence == __atomic_load_n(&slot->sequence, __ATOMIC_RELAXED))
			break;
	}
	for (size_t i = 0; i < WORDS; i++)
		sum->words[i] += copy.words[i];
}

void memprof_region_read_sized(const struct memprof_region *region,
			       struct memprof_region_totals *totals, size_t size)
{
	union totals sum = {};

	if (region) {
		pthread_mutex_lock(&lock);
		sum = region->retired;
		for (const struct thread *thread = threads; thread; thread = thread->next)
			add_slot(&sum, &thread->slots[region - regions]);
		pthread_mutex_unlock(&lock);
	}
	copy_to_program(totals, size, &sum, sizeof(sum));
}

static void free_thread(struct thread *thread)
{
	int context = thread->owns_context ? memprof_open(0) : -1;

	if (context >= 0) {
		memprof_unlink(context);
		close(context);
	}
	for (int i = 0; i < MEMPROF_REGION_COUNTERS; i++)
		region_counter_close(thread->counters[i]);
	memprof_state_unmap(thread->state);
	munmap(thread, sizeof(*thread));
}

void memprof_regions_stop(void)
{
	struct thread *thread = self, **link = &threads;

	if (!thread)
		return;
	self = NULL;
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < MEMPROF_MAX_REGIONS && regions[i].name; i++)
		add_slot(&regions[i].retired, &thread->slots[i]);
	while (*link != thread)
		link = &(*link)->next;
	*link = thread->next;
	pthread_mutex_unlock(&lock);
	free_thread(thread);
}

static void stop_at_exit(void *unused)
{
	memprof_regions_stop();
}

static void before_fork(void)
{
	pthread_mutex_lock(&lock);
}

static void in_parent(void)
{
	pthread_mutex_unlock(&lock);
}

/* The pages that the child may have inherited describe its parent's threads. */
static void in_child(void)
{
	while (threads) {
		struct thread *thread = threads;

		threads = thread->next;
		munmap(thread, sizeof(*thread));
	}
	for (size_t i = 0; i < MEMPROF_MAX_REGIONS && regions[i].name; i++)
		regions[i].retired = (union totals){};
	self = NULL;
	pthread_mutex_unlock(&lock);
}

static void set_up_once(void)
{
	set_up_error = pthread_key_create(&exit_key, stop_at_exit) ?:
		       pthread_atfork(before_fork, in_parent, in_child);
}

static int set_up(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, set_up_once);
	if (set_up_error)
		errno = set_up_error;
	return set_up_error ? -1 : 0;
}

struct memprof_region *memprof_region_get(const char *name)
{
	struct memprof_region *region = regions;

	if (set_up())
		return NULL;
	pthread_mutex_lock(&lock);
	while (region < regions + MEMPROF_MAX_REGIONS && region->name && strcmp(region->name, name))
		region++;
	if (region == regions + MEMPROF_MAX_REGIONS) {
		errno = ENOSPC;
		region = NULL;
	} else if (!region->name) {
		region->name = strdup(name);
		region = region->name ? region : NULL;
	}
	pthread_mutex_unlock(&lock);
	return region;
}

const char *memprof_region_name(const struct memprof_region *region)
{
	return region->name;
}

static int start_sampling(int context, const struct memprof_regions_config *config)
{
	struct memprof_control control = {
		.engine = config->engine, .period = config->period, .flags = MEMPROF_F_END_ON_EXEC
	};
	struct memprof_info info;
	bool ibs;

	if (memprof_get_info(&info))
		return -1;
	if (!control.engine)
		control.engine = info.engines & BIT(MEMPROF_ENGINE_IBS) ? MEMPROF_ENGINE_IBS :
									  MEMPROF_ENGINE_TIMER;
	ibs = control.engine == MEMPROF_ENGINE_IBS;
	if (ibs && !(info.features & MEMPROF_HAS_OP_COUNTING))
		control.flags |= MEMPROF_F_CYCLES;
	if (!control.period)
		control.period = ibs ? max(info.min_period, (u32)DEFAULT_OPS) :
				       max(info.min_timer_period, (u32)DEFAULT_NANOSECONDS);
	return memprof_set_control(context, &control);
}

/* A context that is running already is a recorder's, and is only read. */
static int take_context(struct thread *thread, const struct memprof_regions_config *config)
{
	int context = memprof_create(0), code;
	struct memprof_control control;

	if (context < 0 && errno == EEXIST)
		context = memprof_open(0);
	if (context < 0)
		return -1;
	if (!memprof_get_control(context, &control)) {
		thread->owns_context = control.engine == MEMPROF_ENGINE_NONE;
		if (!thread->owns_context || !start_sampling(context, config))
			thread->state = memprof_state_map(context);
	}
	code = errno;
	close(context);
	errno = code;
	return thread->state ? 0 : -1;
}

/* Returns 0 or an errno value. */
static int check_config(const struct memprof_regions_config *config)
{
	for (int i = 0; i < MEMPROF_REGION_COUNTERS; i++)
		if (config->counters[i].reserved)
			return E2BIG;
	return config->nr_counters > MEMPROF_REGION_COUNTERS ? EINVAL : 0;
}

int memprof_regions_start_sized(const struct memprof_regions_config *given, size_t size)
{
	struct memprof_regions_config config = {};
	struct thread *thread;
	int code;

	if (set_up() || (given && copy_from_program(&config, sizeof(config), given, size)))
		return -1;
	code = self ? EALREADY : check_config(&config);
	if (code) {
		errno = code;
		return -1;
	}
	/* Pages of its own: on the thread's node, and only for the regions that it enters. */
	thread = mmap(NULL, sizeof(*thread), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	if (thread == MAP_FAILED)
		return -1;
	code = take_context(thread, &config) ? errno : pthread_setspecific(exit_key, thread);
	if (code) {
		free_thread(thread);
		errno = code;
		return -1;
	}
	for (u32 i = 0; i < config.nr_counters; i++)
		thread->counters[i] = region_counter_open(config.counters[i].type,
							  config.counters[i].config);
	pthread_mutex_lock(&lock);
	thread->next = threads;
	threads = thread;
	pthread_mutex_unlock(&lock);
	self = thread;
	return 0;
}
