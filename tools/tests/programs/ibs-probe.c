// SPDX-License-Identifier: GPL-2.0
/*
 * Drives the IBS model through /dev/cpu/0/msr, and prints what it sees as
 * "NAME NUMBER". Linux must have left IBS alone, so that its NMI is masked.
 */
#include <cpuid.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/types.h"
#include "vm/model/counters.h"

#define FLAG(bit)	(1ull << (bit))
#define COUNT(ops)	((u64)(ops) << 32)
#define L3_MISS_ONLY	FLAG(16)
#define ENABLE		FLAG(17)
#define VALID		FLAG(18)
#define COUNT_OPS	FLAG(19)
#define ABOVE_128_CYCLES FLAG(63)
#define L2_TLB_1G	FLAG(19)
#define SHORT		4096
#define LONG		0xffff0
#define OPS_PER_LINE	6
#define ROUNDS		4000
#define PLANTED		0xffffbad0

enum msr { CTL = 0xc0011033, RIP, DATA, DATA2, DATA3, LINEAR, CTL2 = 0xc001103e };

static char buffer[8 << 20] __attribute__((aligned(64)));
static int msrs;

static u64 get(enum msr msr)
{
	u64 value;

	if (pread(msrs, &value, sizeof(value), msr) < 0)
		err(1, "reading MSR %x", msr);
	return value;
}

static void put(enum msr msr, u64 value)
{
	if (pwrite(msrs, &value, sizeof(value), msr) < 0)
		err(1, "writing MSR %x", msr);
}

static u64 counter(enum ibs_counter which)
{
	u32 low, signature, unused, high;

	__cpuid_count(IBS_COUNTER_LEAF, which, low, signature, unused, high);
	if (signature != IBS_COUNTER_SIGNATURE)
		errx(1, "this is for the test machine alone");
	return (u64)high << 32 | low;
}

static void show(const char *name, u64 value)
{
	printf("%s %llu\n", name, (unsigned long long)value);
}

/* For each line: a load from DRAM, a load that finds the line on its way, and one from the L1. */
static void work(size_t ops)
{
	static size_t offset;
	size_t lines = ops / OPS_PER_LINE;
	char *at;

	if (offset + lines * 64 > sizeof(buffer))
		offset = 0;
	at = buffer + offset;
	offset += lines * 64;
	asm volatile("1: mov (%0), %%rax; mov 8(%0), %%rax; mov (%%rsp), %%rax\n"
		     "add $64, %0; dec %1; jnz 1b"
		     : "+r"(at), "+r"(lines) : : "rax");
}

/* In two steps, which avoids erratum 420. */
static void stop(void)
{
	put(CTL, ENABLE);
	put(CTL, 0);
}

static void start(u32 period, u64 bits)
{
	stop();
	put(CTL, period >> 4 | ENABLE | bits);
}

static u64 current_count(void)
{
	return get(CTL) >> 32 & (FLAG(27) - 1);
}

/* The least of several tries, since an interrupt adds its own ops. */
static u64 count_after(u64 bits, size_t ops)
{
	u64 least = -1;

	for (int try = 0; try < 8; try++) {
		u64 count;

		start(LONG, bits);
		work(ops);
		count = current_count();
		least = count < least ? count : least;
	}
	return least;
}

static void probe_counter(void)
{
	u64 garbage = 0, races = 0, reads = counter(IBS_COUNT_MSR_READS);
	u64 writes = counter(IBS_COUNT_MSR_WRITES);

	stop();
	get(RIP);
	show("msr-reads", counter(IBS_COUNT_MSR_READS) - reads);
	show("msr-writes", counter(IBS_COUNT_MSR_WRITES) - writes);
	show("ops", count_after(COUNT_OPS, 24000) - count_after(COUNT_OPS, 12000));
	show("cycles", count_after(0, 24000) - count_after(0, 12000));
	show("restored", count_after(COUNT_OPS | COUNT(500000), 100) - count_after(COUNT_OPS, 100));
	put(CTL, LONG >> 4 | ENABLE | COUNT_OPS | COUNT(500000));
	show("loaded-while-enabled", current_count() >= 500000);
	for (int i = 0; i < 64; i++) {
		stop();
		garbage += current_count() != 0;
		start(LONG, COUNT_OPS | COUNT(LONG - LONG / 10));
		races += !(get(CTL) & VALID) && (get(CTL) & VALID);
	}
	show("garbage-counts", garbage);
	show("read-races", races);
}

static void probe_samples(void)
{
	u64 flushed = 0, invalid = 0, planted = 0, stale = 0, spoiled = 0, dram = 0, branches = 0;
	u64 merged_hits = 0, merged_in_l2 = 0, sticky = 0;

	for (int i = 0; i < ROUNDS; i++) {
		u64 data, data3, linear;

		put(DATA3, L2_TLB_1G);
		start(SHORT, COUNT_OPS | COUNT(i % OPS_PER_LINE));
		work(SHORT);
		if (!(get(CTL) & VALID)) {
			flushed++;
			continue;
		}
		data = get(DATA);
		data3 = get(DATA3);
		linear = get(LINEAR);
		invalid += !!(data & FLAG(38));
		branches += (data & FLAG(37)) && (data & FLAG(35));
		if (!(data3 & 3)) {
			stale += linear - (size_t)buffer < sizeof(buffer);
			spoiled += !!(data3 & FLAG(17));
			continue;
		}
		planted += linear >> 32 == PLANTED;
		dram += (data3 & FLAG(7)) && !(data3 & FLAG(16)) && (get(DATA2) & 7) == 3;
		merged_hits += (data3 & FLAG(16)) && !(data3 & FLAG(7));
		merged_in_l2 += (data3 & FLAG(16)) && !(data3 & FLAG(20));
		sticky += !!(data3 & L2_TLB_1G);
	}
	show("flushed", flushed);
	show("invalid-rips", invalid);
	show("taken-branches", branches);
	show("stale-addresses", stale);
	show("spoiled-fields", spoiled);
	show("kernel-addresses", planted);
	show("dram", dram);
	show("erratum-717", merged_hits);
	show("erratum-718", sticky);
	show("erratum-1293", merged_in_l2);
}

static void probe_interrupts(void)
{
	u64 late = 0, lost = 0, nmis;

	for (int i = 0; i < 3 * ROUNDS; i++) {
		u64 samples = counter(IBS_COUNT_SAMPLES);
		int waited = 0;

		nmis = counter(IBS_COUNT_NMIS);
		start(SHORT, COUNT_OPS | COUNT(SHORT - 1024));
		while (counter(IBS_COUNT_SAMPLES) == samples)
			;
		while (counter(IBS_COUNT_NMIS) == nmis && waited < SHORT)
			waited++;
		late += waited > 0 && waited < SHORT;
		lost += waited == SHORT;
	}
	show("late-nmis", late);
	show("lost-nmis", lost);

	nmis = counter(IBS_COUNT_NMIS);
	for (int i = 0; i < 200; i++) {
		start(LONG, COUNT_OPS);
		put(CTL, LONG >> 4);
	}
	show("erratum-420", counter(IBS_COUNT_NMIS) - nmis);
}

static void probe_filter(const char *name, u64 filter)
{
	u64 passed = 0, wrong = 0, dropped = counter(IBS_COUNT_FILTERED);

	for (int i = 0; i < ROUNDS / 10; i++) {
		start(SHORT, COUNT_OPS | filter | COUNT(i % OPS_PER_LINE));
		work(SHORT);
		if (!(get(CTL) & VALID))
			continue;
		passed++;
		if (filter == L3_MISS_ONLY)
			wrong += (get(DATA3) & (FLAG(20) | FLAG(16))) != FLAG(20);
		else
			wrong += (u16)(get(DATA3) >> 32) <= 128;
	}
	printf("%s-", name);
	show("passed", passed);
	printf("%s-", name);
	show("wrong", wrong);
	printf("%s-", name);
	show("dropped", counter(IBS_COUNT_FILTERED) - dropped);
}

int main(void)
{
	u64 reserved = FLAG(30), value;
	u32 caps, unused;

	counter(IBS_COUNT_SAMPLES);
	__cpuid(0x8000001b, caps, unused, unused, unused);
	show("caps", caps);
	msrs = open("/dev/cpu/0/msr", O_RDWR);
	if (msrs < 0)
		err(1, "/dev/cpu/0/msr");
	show("faults", (pwrite(msrs, &reserved, sizeof(reserved), CTL) < 0) +
		       (pread(msrs, &value, sizeof(value), CTL2) < 0));
	memset(buffer, 1, sizeof(buffer));
	probe_counter();
	probe_samples();
	probe_interrupts();
	if (caps & FLAG(11))
		probe_filter("l3-filter", L3_MISS_ONLY);
	if (caps & FLAG(12))
		probe_filter("latency-filter", ABOVE_128_CYCLES);
	stop();
	return 0;
}
