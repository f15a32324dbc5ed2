// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "trace/feed.h"

#define NR_SLOTS		4
#define THREAD_FROM_CHUNKS	3
#define THREAD_STACK_SIZE	(1024 * 1024)

struct slot {
	struct feed *feed;
	struct unpacked_chunk unpacked;
	int result;
	struct error error;
};

struct feed {
	const struct source *source;
	const struct chunk *chunks;
	size_t count;
	u64 wanted;
	struct bytes payload;		/* these two belong to whichever thread unpacks */
	ZSTD_DCtx *zstd;

	bool threaded;
	pthread_t thread;
	pthread_mutex_t lock;		/* guards the three fields below the condition */
	pthread_cond_t changed;
	size_t filled, taken;		/* the consumer still holds chunk taken - 1 */
	bool closing;
	struct slot slots[NR_SLOTS];
};

static int unpack(void *argument, struct error *error)
{
	struct slot *slot = argument;
	const struct chunk *chunk = slot->unpacked.chunk;
	struct planes *columns = slot->unpacked.columns;
	struct feed *feed = slot->feed;
	struct byte_source in = {};

	if (source_fetch(feed->source, chunk, &feed->payload, error))
		return -1;
	in.at = feed->payload.items;
	in.end = in.at + feed->payload.count;
	if (!columns_take(&in, chunk->header.count, feed->wanted, columns, feed->zstd))
		return source_malformed(feed->source, chunk, error);
	return 0;
}

/* The second thread has no caller to unwind to if memory runs out. */
static void fill(struct feed *feed, const struct chunk *chunk, struct slot *slot)
{
	slot->feed = feed;
	slot->unpacked.chunk = chunk;
	slot->result = alloc_guard(unpack, slot, &slot->error);
}

static void *unpack_ahead(void *argument)
{
	struct feed *feed = argument;

	pthread_mutex_lock(&feed->lock);
	while (!feed->closing && feed->filled < feed->count) {
		size_t index = feed->filled;
		struct slot *slot = &feed->slots[index % NR_SLOTS];

		if (index + 1 >= feed->taken + NR_SLOTS) {
			pthread_cond_wait(&feed->changed, &feed->lock);
			continue;
		}
		pthread_mutex_unlock(&feed->lock);
		fill(feed, &feed->chunks[index], slot);
		pthread_mutex_lock(&feed->lock);
		feed->filled++;
		pthread_cond_signal(&feed->changed);
	}
	pthread_mutex_unlock(&feed->lock);
	return NULL;
}

/* The program's signals stay with its own threads. Without a thread, the feed still works. */
static bool start_thread(struct feed *feed)
{
	pthread_attr_t attributes;
	sigset_t all, before;
	cpu_set_t cpus;
	int failure;

	if (!sched_getaffinity(0, sizeof(cpus), &cpus) && CPU_COUNT(&cpus) < 2)
		return false;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
	failure = pthread_create(&feed->thread, &attributes, unpack_ahead, feed);
	pthread_attr_destroy(&attributes);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return !failure;
}

struct feed *feed_open(const struct source *source, const struct chunk *chunks, size_t count,
		       u64 wanted)
{
	struct feed *feed = xcalloc(1, sizeof(*feed));

	feed->source = source;
	feed->chunks = chunks;
	feed->count = count;
	feed->wanted = wanted;
	feed->zstd = alloc_checked(ZSTD_createDCtx());
	pthread_mutex_init(&feed->lock, NULL);
	pthread_cond_init(&feed->changed, NULL);
	feed->threaded = count >= THREAD_FROM_CHUNKS && start_thread(feed);
	return feed;
}

int feed_next(struct feed *feed, const struct unpacked_chunk **chunk, struct error *error)
{
	struct slot *slot = feed->slots;

	if (feed->taken == feed->count)
		return 0;
	if (feed->threaded) {
		pthread_mutex_lock(&feed->lock);
		slot += feed->taken++ % NR_SLOTS;
		pthread_cond_signal(&feed->changed);
		while (feed->filled < feed->taken)
			pthread_cond_wait(&feed->changed, &feed->lock);
		pthread_mutex_unlock(&feed->lock);
	} else {
		fill(feed, &feed->chunks[feed->taken++], slot);
	}
	if (slot->result) {
		*error = slot->error;
		return -1;
	}
	*chunk = &slot->unpacked;
	return 1;
}

void feed_close(struct feed *feed)
{
	if (!feed)
		return;
	if (feed->threaded) {
		pthread_mutex_lock(&feed->lock);
		feed->closing = true;
		pthread_cond_signal(&feed->changed);
		pthread_mutex_unlock(&feed->lock);
		pthread_join(feed->thread, NULL);
	}
	for (u32 i = 0; i < NR_SLOTS; i++)
		for (u32 id = 0; id < NR_COLUMNS; id++)
			vec_free(&feed->slots[i].unpacked.columns[id].bytes);
	pthread_cond_destroy(&feed->changed);
	pthread_mutex_destroy(&feed->lock);
	ZSTD_freeDCtx(feed->zstd);
	vec_free(&feed->payload);
	free(feed);
}
