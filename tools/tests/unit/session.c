// SPDX-License-Identifier: GPL-2.0
/* The parts of a session that need no driver: merging, converting and explaining. */
#include <errno.h>

#include "convert/convert.h"
#include "kernel/call.h"
#include "memprof/ibs_decode.h"
#include "session/diagnose.h"
#include "session/merge.h"
#include "tests/lib/tap.h"
#include "util/random.h"

#define NR_QUEUES	(3 * 768)
#define ROUNDS		200
#define ROUND		1000

static void append(struct merge *merge, size_t queue, u16 type, u64 time)
{
	struct memprof_record record = { { type, sizeof(record), queue }, time };

	if (type == MEMPROF_RECORD_PAD)
		record.header.size = sizeof(record.header);
	queue_append(&merge->queues[queue], &record, record.header.size);
}

static void test_merge_order(void)
{
	u64 state = 7, last = 0, given = 0, wrong = 0;
	size_t queue, backlog = 0, room = 0;
	const struct memprof_record *record;
	struct merge merge;

	merge_init(&merge, NR_QUEUES);
	for (u64 round = 1; round <= ROUNDS; round++) {
		u64 horizon = round == ROUNDS ? U64_MAX : round * ROUND - ROUND / 2;

		for (u64 time = (round - 1) * ROUND + 1; time <= round * ROUND; time++) {
			queue = time % 2 ? 0 : random_below(&state, NR_QUEUES);
			if (time % 7 == 0)
				append(&merge, queue, MEMPROF_RECORD_PAD, 0);
			append(&merge, queue, MEMPROF_RECORD_SAMPLE, time);
		}
		merge_begin(&merge, horizon);
		for (; (record = merge_next(&merge)); last = record->time, given++)
			wrong += record->time != last + 1 || record->time > horizon ||
				 record->header.cpu != merge.last - merge.queues;
		wrong += round < ROUNDS && last != horizon;
		backlog = merge_backlog(&merge);
		room = max(room, merge.queues[0].bytes.room);
	}
	equal("the rings of 768 CPUs merge in order, up to each horizon", 0, wrong);
	equal("every record comes once", ROUNDS * ROUND, given);
	equal("nothing is left", 0, backlog);
	check(room <= 4 * ROUND * sizeof(*record), "a queue does not grow with the run");
	merge_free(&merge);
}

static void test_merge_edges(void)
{
	struct merge merge;

	merge_init(&merge, 3);
	append(&merge, 2, MEMPROF_RECORD_SAMPLE, 50);
	append(&merge, 1, MEMPROF_RECORD_MAP, 50);
	merge_begin(&merge, 100);
	equal("of equal times the earlier queue is first", MEMPROF_RECORD_MAP,
	      merge_next(&merge)->header.type);
	merge_next(&merge);
	append(&merge, 0, MEMPROF_RECORD_SAMPLE, 150);
	append(&merge, 2, MEMPROF_RECORD_SAMPLE, 60);
	merge_begin(&merge, 200);
	equal("a late record leads the next round", 60, merge_next(&merge)->time);
	merge_free(&merge);
}

static void test_convert(void)
{
	struct memprof_record_sample record = {
		.record.header.size = sizeof(record), .node = -1, .cpu_node = 8,
		.flags = MEMPROF_SAMPLE_IBS, .op = MEMPROF_OP_STORE, .level = MEMPROF_LEVEL_CXL,
		.data = { 0, IBS_DATA2_REMOTE, IBS_DATA3_MEMORY | IBS_DATA3_L1_MISS },
	};
	struct memprof_record_unmap outside = { .record.header.type = MEMPROF_RECORD_UNMAP };
	struct trace_sample sample;
	struct trace_event event;

	convert_sample(&record, false, &sample);
	equal("an unknown node stays unknown", TRACE_NO_NODE, sample.mem_node);
	equal("an update is a store", TRACE_OP_STORE, sample.op);
	equal("that also loads", TRACE_ALSO_LOAD | TRACE_L1_MISS, sample.flags);
	equal("far CXL memory is told from near", TRACE_LEVEL_REMOTE_CXL, sample.level);
	equal("the registers are left out", 0, sample.ibs[2]);
	record.level = 200;
	convert_sample(&record, true, &sample);
	equal("unless they are asked for", record.data[2], sample.ibs[2]);
	equal("a newer kernel's level is unknown", TRACE_LEVEL_UNKNOWN, sample.level);
	check(!convert_event(&outside.record, &event), "an outsider's event is dropped");
}

static void says(const char *name, const char *text, const char *words)
{
	if (!check(strstr(text, words), "%s", name))
		printf("# no '%s' in: %s\n", words, text);
}

static void test_diagnoses(void)
{
	static const struct {
		int code;
		const char *words;
	} refusals[] = {
		{ EINVAL, "(EINVAL): the kernel does not accept" },
		{ EPERM, "(EPERM): they do not fit the locked-memory" },
		{ EBUSY, "(EBUSY): another" },
		{ ENOMEM, "(ENOMEM): the kernel is out of memory" },
		{ EMFILE, "(EMFILE): no descriptor is free" },
		{ EIO, "(EIO): please report" },
	};
	struct error error;

	says("no IBS in a virtual machine",
	     diagnose_no_ibs(&(struct host_cpu){ .amd = true, .virtual = true }), "hypervisor");
	says("IBS off in the firmware", diagnose_no_ibs(&(struct host_cpu){ .amd = true }), "BIOS");
	says("no IBS on another make", diagnose_no_ibs(&(struct host_cpu){}), "only AMD");
	says("IBS without an interrupt",
	     diagnose_no_ibs(&(struct host_cpu){ .amd = true, .ibs = true }), "dmesg");
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		errno = refusals[i].code;
		diagnose_refusal(ATTEMPT_RINGS, 0, &error);
		says(strerrorname_np(refusals[i].code), error.text, refusals[i].words);
	}
}

static void test_growth(void)
{
	u32 ours[3] = { 9, 9, 9 }, older[2] = { 1, 2 }, newer[4] = { 1, 2, 3, 0 };

	check(!copy_from_program(ours, sizeof(ours), older, sizeof(older)) && ours[1] == 2 &&
	      !ours[2], "what an older program lacks is zero");
	check(!copy_from_program(ours, sizeof(ours), newer, sizeof(newer)) && ours[2] == 3,
	      "a newer program that uses nothing new works");
	newer[3] = 4;
	check(copy_from_program(ours, sizeof(ours), newer, sizeof(newer)) && errno == E2BIG,
	      "one that does is refused");
	copy_to_program(newer, sizeof(newer), ours, sizeof(ours));
	equal("and reads zero for what the library lacks", 0, newer[3]);
}

int main(void)
{
	test_merge_order();
	test_merge_edges();
	test_convert();
	test_diagnoses();
	test_growth();
	return finish();
}
