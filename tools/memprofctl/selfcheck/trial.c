// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <numa.h>
#include <numaif.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "selfcheck/trial.h"
#include "session/diagnose.h"
#include "util/clock.h"

#define LINE		64
#define SMALL_SIZE	4096
#define BATCH		4096
#define WANTED_SAMPLES	400
/* A machine that gives no samples must not keep us waiting. */
#define MAX_RUN		(5 * NSEC_PER_SEC)
#define COST_ROUNDS	5
#define COST_SAMPLES	200

struct worker {
	struct trial *trial;
	char *buffer;
	size_t size;
	u64 seed;
	pid_t tid;
	int failure;		/* errno */
	double cost;
	pthread_t thread;
};

/* The lines come in an order that no prefetcher follows. */
static u64 __attribute__((noipa, section("selfcheck_loop")))
read_lines(const char *buffer, size_t size, u64 seed, u64 count)
{
	while (count--) {
		seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
		(void)__atomic_load_n((const u64 *)(buffer + (seed >> 24 & (size - LINE))),
				      __ATOMIC_RELAXED);
	}
	return seed;
}

static void work(struct worker *worker, u64 count)
{
	worker->seed = read_lines(worker->buffer, worker->size, worker->seed, count);
}

static int create_context(struct worker *worker)
{
	int context = memprof_create(0);

	worker->tid = gettid();
	if (context < 0)
		worker->failure = errno;
	return context;
}

static bool set_control(struct worker *worker, int context, const struct memprof_control *control)
{
	if (memprof_set_control(context, control))
		worker->failure = errno;
	return !worker->failure;
}

static void *be_sampled(void *argument)
{
	struct worker *worker = argument;
	int context = create_context(worker);
	struct memprof_sum sum = {};

	if (context < 0)
		return NULL;
	if (set_control(worker, context, worker->trial->control)) {
		do {
			work(worker, BATCH);
			sched_yield();
		} while (!memprof_read_sum(context, &sum) && sum.loads < WANTED_SAMPLES &&
			 sum.run_ns < MAX_RUN);
	}
	close(context);
	return NULL;
}

static u64 time_work(struct worker *worker, u64 count)
{
	u64 start = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	work(worker, count);
	return clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
}

/* Each side takes its best round, which is the one that was least disturbed. */
static void *measure_cost(void *argument)
{
	struct worker *worker = argument;
	int context = create_context(worker);
	u64 count = COST_SAMPLES * worker->trial->control->period / 4;
	u64 plain = U64_MAX, sampled = U64_MAX, taken = 0;
	struct memprof_sum sum;

	if (context < 0)
		return NULL;
	for (int round = 0; round < COST_ROUNDS; round++) {
		u64 time;

		plain = min(plain, time_work(worker, count));
		if (!set_control(worker, context, worker->trial->control))
			break;
		time = time_work(worker, count);
		if (!memprof_read_sum(context, &sum) && time < sampled) {
			sampled = time;
			taken = sum.taken;
		}
		set_control(worker, context, &(struct memprof_control){});
	}
	worker->cost = taken && sampled > plain ? (double)(sampled - plain) / taken : 0;
	close(context);
	return NULL;
}

static int map_buffer(struct worker *worker, struct error *error)
{
	int node = worker->trial->memory_node, failed = 0;
	void *buffer = mmap(NULL, worker->size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (buffer == MAP_FAILED)
		return error_errno(error, "cannot map %zu bytes", worker->size);
	worker->buffer = buffer;
	madvise(buffer, worker->size, MADV_HUGEPAGE);
	if (node >= 0) {
		struct bitmask *nodes = numa_bitmask_setbit(numa_allocate_nodemask(), node);

		failed = mbind(buffer, worker->size, MPOL_BIND, nodes->maskp, nodes->size + 1, 0);
		numa_free_nodemask(nodes);
	}
	if (failed || madvise(buffer, worker->size, MADV_POPULATE_WRITE))
		return error_errno(error, "cannot put %zu bytes on node %d", worker->size, node);
	return 0;
}

static int start_worker(struct worker *worker, void *(*function)(void *), struct error *error)
{
	unsigned int cpu = worker->trial->cpu;
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	cpu_set_t *cpus = CPU_ALLOC(cpu + 1);
	pthread_attr_t attributes;
	int code;

	if (!cpus)
		return error_errno(error, "cannot start a thread");
	CPU_ZERO_S(size, cpus);
	CPU_SET_S(cpu, size, cpus);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, size, cpus);
	code = pthread_create(&worker->thread, &attributes, function, worker);
	pthread_attr_destroy(&attributes);
	CPU_FREE(cpus);
	errno = code;
	return code ? error_errno(error, "cannot start a thread on CPU %u", cpu) : 0;
}

/* The buffers are gone afterwards, but their addresses stay in @workers. */
static int run_workers(struct worker *workers, size_t count, void *(*function)(void *),
		       struct error *error)
{
	size_t started = 0;
	int result = 0;

	for (size_t i = 0; i < count && !result; i++)
		result = map_buffer(&workers[i], error);
	while (!result && started < count) {
		result = start_worker(&workers[started], function, error);
		started += !result;
	}
	for (size_t i = 0; i < count; i++) {
		if (i < started)
			pthread_join(workers[i].thread, NULL);
		if (workers[i].buffer)
			munmap(workers[i].buffer, workers[i].size);
		if (workers[i].failure) {
			errno = workers[i].failure;
			result = diagnose_refusal(ATTEMPT_THREAD, workers[i].tid, error);
		}
	}
	return result;
}

static void answer(struct trial *trial, enum question question, bool right)
{
	trial->scores[question].right += right;
	trial->scores[question].all++;
}

static void judge_source(struct trial *trial, const struct memprof_record_sample *sample,
			 bool large)
{
	bool remote = sample->level == MEMPROF_LEVEL_REMOTE_DRAM;
	bool dram = remote || sample->level == MEMPROF_LEVEL_DRAM;
	bool memory = dram || sample->level == MEMPROF_LEVEL_CXL ||
		      sample->level == MEMPROF_LEVEL_PMEM;

	if (!large) {
		answer(trial, QUESTION_CACHE, sample->level == MEMPROF_LEVEL_L1);
		return;
	}
	answer(trial, QUESTION_MEMORY, memory);
	if (dram && trial->memory_node >= 0)
		answer(trial, QUESTION_DISTANCE,
		       remote == (trial->memory_node != (int)trial->cpu_node));
	if (memory && (sample->flags & MEMPROF_SAMPLE_LATENCY)) {
		trial->latency += sample->latency;
		trial->latency_samples++;
	}
}

static void judge(const struct memprof_record *record, void *context)
{
	const struct memprof_record_sample *sample = (const void *)record;
	struct worker *workers = context, *owner = NULL;
	struct trial *trial = workers->trial;
	bool in_loop;

	if (record->header.type != MEMPROF_RECORD_SAMPLE || sample->op != MEMPROF_OP_LOAD)
		return;
	for (int i = 0; i < 2; i++)
		if (sample->addr - (uintptr_t)workers[i].buffer < workers[i].size)
			owner = &workers[i];
	in_loop = sample->ip >= (uintptr_t)loop_start && sample->ip < (uintptr_t)loop_end;
	if (in_loop)
		answer(trial, QUESTION_ADDRESS, owner && sample->addr % LINE == 0);
	if (!owner)
		return;
	answer(trial, QUESTION_INSTRUCTION, in_loop);
	answer(trial, QUESTION_THREAD,
	       (pid_t)record->tid == owner->tid && record->header.cpu == trial->cpu);
	answer(trial, QUESTION_NODE, sample->cpu_node == (int)trial->cpu_node &&
	       sample->node == (trial->memory_node < 0 ? sample->cpu_node : trial->memory_node));
	if (sample->flags & MEMPROF_SAMPLE_IBS)
		judge_source(trial, sample, owner->size != SMALL_SIZE);
}

int trial_run(struct trial *trial, struct error *error)
{
	struct worker workers[2] = {
		{ trial, .size = SMALL_SIZE },
		{ trial, .size = trial->large_size },
	};

	memset(trial->scores, 0, sizeof(trial->scores));
	trial->latency = 0;
	trial->latency_samples = 0;
	if (run_workers(workers, ARRAY_SIZE(workers), be_sampled, error))
		return -1;
	memprof_rings_drain(trial->rings, judge, workers);
	return 0;
}

int trial_cost(struct trial *trial, double *ns, struct error *error)
{
	struct worker worker = { trial, .size = SMALL_SIZE };

	if (run_workers(&worker, 1, measure_cost, error))
		return -1;
	*ns = worker.cost;
	return 0;
}
