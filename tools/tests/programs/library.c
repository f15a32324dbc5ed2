// SPDX-License-Identifier: GPL-2.0
/* Uses libmemprof as an outside program would, in the guest, and prints "NAME 1" for what holds. */
#include <err.h>
#include <errno.h>
#include <memprof/memprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PERIOD 4096

static void holds(const char *name, int good)
{
	printf("%s %d\n", name, !!good);
}

static void work(void)
{
	int word = 0;

	for (int i = 0; i < 20 * PERIOD; i++)
		asm volatile("incl %0" : "+m"(word));
}

static void count_sample(const struct memprof_record *record, void *count)
{
	*(__u64 *)count += record->header.type == MEMPROF_RECORD_SAMPLE;
}

static void use_context(struct memprof_ring_set *set)
{
	struct memprof_control control = {
		.engine = MEMPROF_ENGINE_IBS, .flags = MEMPROF_F_RINGS, .period = PERIOD + 5,
		.rings_fd = memprof_rings_fd(set),
	};
	const struct memprof_state_page *page;
	struct memprof_sum sum, early, late;
	int context = memprof_create(0);
	__u64 samples = 0;

	page = memprof_state_map(context);
	if (!page || memprof_set_control(context, &control))
		err(1, "context");
	holds("one-context-a-thread", memprof_create(0) < 0 && errno == EEXIST);
	holds("control-reads-back",
	      !memprof_get_control(context, &control) && control.period == PERIOD);
	holds("nothing-to-resume", memprof_resume(context) < 0 && errno == EPERM);
	memprof_state_read(page, &early);
	for (int i = 0; i < 40; i++) {
		work();
		memprof_rings_drain(set, count_sample, &samples);
	}
	memprof_state_read(page, &late);
	holds("state-page-advances", late.taken > early.taken + 1000 && late.run_ns > early.run_ns);
	holds("unlinked", !memprof_unlink(context) && memprof_open(0) < 0 && errno == ENOENT);
	memprof_rings_drain(set, count_sample, &samples);
	memprof_read_sum(context, &sum);
	holds("rings-wrap-and-give-every-sample", samples == sum.kept && samples > 1000);
	holds("nothing-lost", !memprof_ring_lost(set, 0, MEMPROF_RING_SAMPLES) && !sum.lost);
	memprof_state_read(page, &late);
	holds("state-page-agrees", late.taken == sum.taken && late.run_ns == sum.run_ns);
	memprof_state_unmap(page);
	close(context);
}

static void use_global(int rings)
{
	struct memprof_control control = { .engine = MEMPROF_ENGINE_IBS, .period = 16 * PERIOD };
	struct memprof_sum sum;

	holds("global-starts", memprof_global_control(rings, 0, &control) == 1 &&
	      memprof_global_control(rings, 1, &control) == 2 && memprof_global_start(rings) == 2);
	control.period = 0;
	holds("global-reads", !memprof_global_read(rings, 1, &sum, &control) &&
	      control.period == 16 * PERIOD);
	holds("global-stops", !memprof_global_stop(rings));
}

int main(void)
{
	struct memprof_rings shape = { .size[MEMPROF_RING_SAMPLES] = 32 << 10 };
	struct memprof_ring_set *set = memprof_rings_create(&shape);
	struct memprof_cpu_mask *online = memprof_online_cpus();
	struct memprof_info info = { .features = 77 };

	if (!set || !online)
		err(1, "memprof");
	holds("abi", memprof_abi() == MEMPROF_ABI_VERSION);
	holds("online-cpus", memprof_mask_has(online, 1) && !memprof_mask_has(online, 768));
	holds("older-structure-is-not-overrun",
	      !memprof_get_info_sized(&info, offsetof(struct memprof_info, features)) &&
	      info.engines && info.features == 77);
	memprof_rings_close(set);
	set = memprof_rings_create(&shape);
	if (!set)
		err(1, "a shape that has been filled in");
	use_context(set);
	use_global(memprof_rings_fd(set));
	memprof_rings_close(set);
	free(online);
	return 0;
}
