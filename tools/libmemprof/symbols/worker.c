// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "symbols/worker.h"
#include "util/clock.h"

#define RETRY_INTERVAL NSEC_PER_SEC
#define WORKER_NICENESS 10

/* Moves all of one vector's items to the end of another. */
#define move_items(to, from) ({							\
	__auto_type from_ = (from);						\
	if (from_->count)							\
		memcpy(vec_extend(to, from_->count), from_->items,		\
		       from_->count * sizeof(*from_->items));			\
	from_->count = 0;							\
})

struct symbol_worker {
	/* The caller's. */
	struct trace_writer *writer;
	DECLARE_VEC(struct symbol_request, asked);
	DECLARE_VEC(struct finding, to_write);
	pthread_t thread;
	bool started;
	u64 last_wake;

	/* Under the lock, which is held only to move items. */
	pthread_mutex_t lock;
	pthread_cond_t wake;
	DECLARE_VEC(struct symbol_request, queued);
	DECLARE_VEC(struct finding, ready);
	bool woken, closing;

	/* The thread's. */
	DECLARE_VEC(struct symbol_request, batch);
	struct findings findings;
	DECLARE_VEC(struct resolver *, retriers);
	struct hashmap is_retrier;
	u64 last_retry;
};

static void publish(struct symbol_worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	move_items(&worker->ready, &worker->findings.items);
	pthread_mutex_unlock(&worker->lock);
}

static void name_functions(struct symbol_worker *worker, bool last)
{
	vec_for_each(request, &worker->batch) {
		struct resolver *resolver = request->resolver;

		if (request->data)
			continue;
		resolver->ops->name_code(resolver, request->addr, &worker->findings);
		if (resolver->ops->retry && hashmap_intern(&worker->is_retrier, resolver->module,
							   0) > worker->retriers.count)
			vec_push(&worker->retriers, resolver);
	}
	if (!last && clock_ns(CLOCK_MONOTONIC) - worker->last_retry < RETRY_INTERVAL)
		return;
	vec_for_each(resolver, &worker->retriers)
		(*resolver)->ops->retry(*resolver, last, &worker->findings);
	worker->last_retry = clock_ns(CLOCK_MONOTONIC);
}

/* Returns false after the last batch. */
static bool work(struct symbol_worker *worker)
{
	bool last;

	pthread_mutex_lock(&worker->lock);
	while (!worker->woken)
		pthread_cond_wait(&worker->wake, &worker->lock);
	worker->woken = false;
	last = worker->closing;
	move_items(&worker->batch, &worker->queued);
	pthread_mutex_unlock(&worker->lock);

	/* Names go out first: a recorder that is killed should have them at least. */
	name_functions(worker, last);
	publish(worker);
	vec_for_each(request, &worker->batch) {
		const struct resolver_ops *ops = request->resolver->ops;
		typeof(ops->name_data) answer = request->data ? ops->name_data : ops->find_line;

		if (answer)
			answer(request->resolver, request->addr, &worker->findings);
		publish(worker);
	}
	worker->batch.count = 0;
	return !last;
}

static void *run(void *worker)
{
	pthread_setname_np(pthread_self(), "memprof-symbols");
	/* On Linux this is the one thread's. It gives way to the rings' reader. */
	setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + WORKER_NICENESS);
	while (work(worker))
		;
	return NULL;
}

/* Not before there is work, since a caller may still want to fork with one thread. */
static void start(struct symbol_worker *worker)
{
	sigset_t blocked, old;

	sigfillset(&blocked);
	sigdelset(&blocked, SIGBUS);	/* see image.h */
	pthread_sigmask(SIG_SETMASK, &blocked, &old);
	worker->started = !pthread_create(&worker->thread, NULL, run, worker);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

struct symbol_worker *symbol_worker_new(struct trace_writer *writer)
{
	struct symbol_worker *worker = xcalloc(1, sizeof(*worker));

	worker->writer = writer;
	pthread_mutex_init(&worker->lock, NULL);
	pthread_cond_init(&worker->wake, NULL);
	return worker;
}

void symbol_worker_ask(struct symbol_worker *worker, struct symbol_request request)
{
	vec_push(&worker->asked, request);
}

static void exchange(struct symbol_worker *worker, bool closing)
{
	u64 now = clock_ns(CLOCK_MONOTONIC);

	pthread_mutex_lock(&worker->lock);
	if (closing || worker->asked.count || now - worker->last_wake >= RETRY_INTERVAL) {
		move_items(&worker->queued, &worker->asked);
		worker->last_wake = now;
		worker->woken = true;
		worker->closing = closing;
		pthread_cond_signal(&worker->wake);
	}
	move_items(&worker->to_write, &worker->ready);
	pthread_mutex_unlock(&worker->lock);

	vec_for_each(finding, &worker->to_write)
		finding_write(finding, worker->writer);
	worker->to_write.count = 0;
}

void symbol_worker_exchange(struct symbol_worker *worker)
{
	if (!worker->started && worker->asked.count)
		start(worker);
	exchange(worker, false);
}

void symbol_worker_close(struct symbol_worker *worker)
{
	exchange(worker, true);
	if (worker->started)
		pthread_join(worker->thread, NULL);
	else
		work(worker);
	exchange(worker, true);

	pthread_mutex_destroy(&worker->lock);
	pthread_cond_destroy(&worker->wake);
	vec_free(&worker->asked);
	vec_free(&worker->to_write);
	vec_free(&worker->queued);
	vec_free(&worker->ready);
	vec_free(&worker->batch);
	vec_free(&worker->retriers);
	hashmap_free(&worker->is_retrier);
	findings_free(&worker->findings);
	free(worker);
}
