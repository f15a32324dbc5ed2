// SPDX-License-Identifier: GPL-2.0
/* What no test machine has the hardware for: multiplexed counters and rdpmc. And regions' names. */
#include <errno.h>
#include <memprof/regions.h>
#include <signal.h>
#include <ucontext.h>

#include "kernel/regions_counter.h"
#include "stat/counters.h"
#include "tests/lib/tap.h"

/* No processor has this counter, so reading it faults whatever the kernel allows. */
#define ABSENT_COUNTER 0x1234

static struct perf_event_mmap_page page;
static u64 hardware;
static bool switch_once;

static void emulate_rdpmc(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	if (registers[REG_RCX] != ABSENT_COUNTER)
		abort();
	registers[REG_RAX] = (u32)hardware;
	registers[REG_RDX] = hardware >> 32;
	registers[REG_RIP] += 2;
	if (switch_once) {
		switch_once = false;
		page.lock += 2;
		page.offset += hardware;
		hardware = 1;
	}
}

static u64 read_counter(void)
{
	u64 value;

	return region_counter_read(&page, &value) ? value : U64_MAX;
}

static void test_rdpmc(void)
{
	struct sigaction action = { .sa_sigaction = emulate_rdpmc, .sa_flags = SA_SIGINFO };

	sigaction(SIGSEGV, &action, NULL);
	page.index = ABSENT_COUNTER + 1;
	page.pmc_width = 48;
	page.offset = 1000;
	equal("rdpmc is not used where it is forbidden", U64_MAX, read_counter());
	page.cap_user_rdpmc = 1;
	hardware = (1ULL << 48) - 100;
	equal("the counter is signed, at its own width", 900, read_counter());
	hardware = 50;
	switch_once = true;
	equal("a read that a context switch cuts is made again", 1051, read_counter());
	page.index = 0;
	equal("an event that is on no counter is unknown", U64_MAX, read_counter());
}

static void test_scaling(void)
{
	struct counter counter = {};

	counter_update(&counter, 100, 1000, 1000);
	equal("an event that always ran is not scaled", 100, counter.recent.scaled);
	counter_update(&counter, 150, 2000, 1250);
	equal("an interval is scaled by its own times", 200, counter.recent.scaled);
	equal("the raw count is kept", 150, counter.total.raw);
	counter_update(&counter, 150, 3000, 1250);
	check(!reading_is_known(&counter.recent), "one that never got a turn is unknown");
	counter_update(&counter, 150, 3000, 1250);
	check(reading_is_known(&counter.recent) && !counter.recent.scaled,
	      "one whose thread slept is 0");
}

static void test_regions(void)
{
	struct memprof_region *first = memprof_region_get("0");
	struct memprof_regions_config config = { .nr_counters = MEMPROF_REGION_COUNTERS + 1 };
	struct memprof_region_totals totals;
	unsigned int count = 0;
	char name[16];

	do
		snprintf(name, sizeof(name), "%u", ++count);
	while (memprof_region_get(name));
	check(count == MEMPROF_MAX_REGIONS && errno == ENOSPC, "there is a limit to regions");
	check(memprof_region_get("0") == first, "a name is one region");
	check(memprof_regions_start(&config) && errno == EINVAL, "too many counters are refused");
	memprof_region_begin(first);
	memprof_region_end(first);
	memprof_region_end(NULL);
	memprof_region_read(first, &totals);
	equal("a thread that has not started counts nothing", 0, totals.calls);
}

int main(void)
{
	test_rdpmc();
	test_scaling();
	test_regions();
	return finish();
}
