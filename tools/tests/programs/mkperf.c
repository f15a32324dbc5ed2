// SPDX-License-Identifier: GPL-2.0
/*
 * Writes synthetic perf.data files, which perf reads too.
 *
 *	mkperf bulk SAMPLES OUT		many samples, for benchmarks
 *	mkperf WORD[,WORD...] OUT	twelve samples; the words are listed below
 *
 * The machine has CPUs 0-1 on node 0 and 2-3 on node 2, with a GiB of memory each. The samples
 * are of process 100, which runs this very program, in its functions work_0() to work_7().
 */
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "import/perf_format.h"
#include "trace/bytes.h"
#include "util/random.h"

#define PID		100
#define CODE		0x400000000ULL
#define DATA		0x7f0000000000ULL
#define DATA_SIZE	(64ULL << 20)
#define START		1000000000ULL
#define ROUND		4096		/* samples */
#define IBS_PMU		11
#define SPE_PMU		12

#define BASIC	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_IDENTIFIER)
#define MEMORY	(BASIC | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_WEIGHT | \
		 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR)
#define EXTRAS	(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | \
		 PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | \
		 PERF_SAMPLE_STACK_USER | PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_REGS_INTR | \
		 PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE)

static struct {
	bool pipe;		/* the pipe form */
	bool zstd;		/* compressed, in pieces that split records */
	bool amd, raw, arm;	/* not Intel; raw is AMD with nothing but the registers */
	bool bare;		/* no memory fields, no CPU */
	bool extras;		/* every field that must be stepped over */
	bool events;		/* samples of a second event, which has no memory fields */
	bool lost;		/* 7 lost records, and a throttle of 500 ns */
	bool stale;		/* the program's build id is another's */
	bool bomb;		/* compressed data that grows without bound */
	bool huge;		/* with extras: a thread's name and call chains beyond the limits */
	bool bulk;
	bool shuffled;		/* bulk, in no order and with no rounds */
} want;

static FILE *out;
static struct bytes body, pending;
static struct perf_event_attr attrs[2];
static char program[4096];
static u64 bias;

#define WORK(n) static __attribute__((noinline)) int work_##n(void) { return n; }
WORK(0) WORK(1) WORK(2) WORK(3) WORK(4) WORK(5) WORK(6) WORK(7)
static int (*const functions[])(void) = {
	work_0, work_1, work_2, work_3, work_4, work_5, work_6, work_7
};

#define put(...)	bytes_put(&body, (u64[]){ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }))
#define put32(...)	bytes_put(&body, (u32[]){ __VA_ARGS__ }, sizeof((u32[]){ __VA_ARGS__ }))

static void put_name(const char *text)
{
	size_t size = (strlen(text) + 8) & ~7;

	memcpy(memset(vec_extend(&body, size), 0, size), text, strnlen(text, size));
}

static void put_string(const char *text)
{
	put32((strlen(text) + 8) & ~7);
	put_name(text);
}

static void write_record(u32 type, u16 misc, const void *bytes, size_t size)
{
	fwrite(&(struct perf_event_header){ type, misc, 8 + size }, 8, 1, out);
	fwrite(bytes, size, 1, out);
}

static void flush(void)
{
	static ZSTD_CStream *zstd;
	ZSTD_inBuffer in = { pending.items, pending.count };
	static u8 piece[32768];
	size_t left = pending.count;

	if (!want.zstd && left)
		fwrite(pending.items, pending.count, 1, out);
	zstd = zstd ?: ZSTD_createCStream();
	while (want.zstd && left) {
		ZSTD_outBuffer packed = { piece, sizeof(piece) };

		in.size = min(pending.count, in.pos + (want.bomb ? 64 << 20 : 300));
		ZSTD_compressStream2(zstd, &packed, &in, ZSTD_e_flush);
		write_record(RECORD_COMPRESSED, 0, piece, packed.pos);
		left = pending.count - in.pos;
	}
	pending.count = 0;
}

static void end_record(u32 type, u16 misc)
{
	struct perf_event_header header = { type, misc, 8 + body.count };

	if (type >= RECORD_ATTR) {
		flush();
		write_record(type, misc, body.items, body.count);
	} else {
		bytes_put(&pending, &header, sizeof(header));
		bytes_put(&pending, body.items, body.count);
	}
	body.count = 0;
}

static void end_event(u32 type, u16 misc, u32 tid, u64 time, u32 cpu)
{
	put32(PID, tid);
	put(time);
	if (want.extras)
		put(1, 1);
	if (attrs[0].sample_type & PERF_SAMPLE_CPU)
		put(cpu);
	put(1);
	end_record(type, misc);
}

static void put_map(u64 start, u64 size, u64 offset, u32 prot, const char *path)
{
	put32(PID, PID);
	put(start, size, offset);
	if (want.stale && prot & PROT_EXEC)
		put32(BUILD_ID_SIZE, 1, 2, 3, 4, 5);
	else
		put(0, 0, 0);
	put32(prot, MAP_PRIVATE);
	put_name(path);
	end_event(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER |
		  (!(prot & PROT_EXEC) ? PERF_RECORD_MISC_MMAP_DATA :
		   want.stale ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0), PID, START - 10, 0);
}

static int map_program(struct dl_phdr_info *info, size_t size, void *unused)
{
	bias = CODE - info->dlpi_addr;
	for (u32 i = 0; i < info->dlpi_phnum; i++) {
		__auto_type at = &info->dlpi_phdr[i];

		if (at->p_type == PT_LOAD && at->p_flags & PF_X)
			put_map(CODE + (at->p_vaddr & -4096), at->p_memsz + 4096,
				at->p_offset & -4096, PROT_READ | PROT_EXEC, program);
	}
	return 1;
}

static void put_tasks(void)
{
	static char name[20000];

	put32(PID, PID);
	put_name(want.huge ? memset(name, 'n', sizeof(name) - 1) : "app");
	end_event(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, PID, START - 20, 0);
	dl_iterate_phdr(map_program, NULL);
	put_map(DATA, DATA_SIZE, DATA, PROT_READ | PROT_WRITE, "//anon");
	for (u32 cpu = 0; cpu < 4; cpu++) {
		if (cpu) {
			put32(PID, PID, PID + cpu, PID);
			put(START - 5);
			end_event(PERF_RECORD_FORK, 0, PID, START - 5, 0);
		}
		if (want.arm) {
			put32(0, 0);
			end_event(PERF_RECORD_SWITCH_CPU_WIDE, 0, PID + cpu, START - 1, cpu);
		}
	}
}

#define S(field, value)	PERF_MEM_S(field, value)
#define HIT(level)	(S(OP, LOAD) | S(LVL, HIT) | S(LVL, level))
#define NUMBER(level)	(S(OP, LOAD) | S(LVL, HIT) | S(LVLNUM, level))
#define REMOTE		S(REMOTE, REMOTE)

/* The same twelve accesses as each vendor tells them, as far as it can. */
static const struct access {
	u64 intel, amd;
	u8 data2, spe;
} accesses[] = {
	{ HIT(L1), HIT(L1), 0, 0x0 },
	{ HIT(L2), HIT(L2), 0, 0x8 },
	{ HIT(L3), HIT(L3), 1, 0xb },
	{ HIT(L3) | S(SNOOP, HITM), HIT(REM_CCE1), 2, 0x9 },
	{ HIT(REM_CCE1), HIT(REM_CCE2), 5, 0xd },
	{ HIT(LOC_RAM), HIT(LOC_RAM), 3, 0xe },
	{ HIT(REM_RAM1), HIT(REM_RAM1), 0x13, 0xe },
	{ NUMBER(RAM) | REMOTE, HIT(REM_RAM1) | REMOTE | S(HOPS, 1), 0x13, 0xe },
	{ NUMBER(L4) | REMOTE, HIT(REM_CCE2) | NUMBER(ANY_CACHE) | REMOTE | S(HOPS, 1), 5, 0xd },
	{ NUMBER(L3) | S(SNOOP, HITM), HIT(REM_CCE1) | REMOTE | S(HOPS, 0), 2, 0xc },
	{ HIT(L3), HIT(L3) | HIT(REM_CCE1) | NUMBER(ANY_CACHE) | S(HOPS, 0), 1, 0xb },
	{ S(OP, STORE) | S(LVL, L1) | S(LVL, MISS), S(OP, STORE) | S(LVL, NA) },
};

struct sample {
	u64 time, ip, addr, phys, latency;
	u32 cpu, number;
};

static void put_registers(const struct sample *s)
{
	u64 data3 = BIT(17) | BIT(18) | (s->number ? BIT(7) : 0) | (s->number > 1 ? BIT(20) : 0) |
		    (s->number == 11 ? 2 : 1) | s->latency << 32;

	put32(4 + 7 * 8, 0xfff);
	put(0, s->ip, 0, accesses[s->number].data2, data3, s->addr, s->phys);
}

static void put_sample(const struct sample *s)
{
	u32 callers = want.huge ? 2000 : 1;

	put(1, s->ip, PID | (u64)(PID + s->cpu) << 32, s->time);
	if (want.raw) {
		put(s->cpu);
		put_registers(s);
	} else if (want.extras) {
		put(s->addr, 1, 1, s->cpu, 1000, 2, 7, 1, 8, 2);
		put(2 + callers, PERF_CONTEXT_USER, s->ip);
		while (callers--)
			put((u64)work_7 + bias + 1);
		put(1, 0x10, 0x20, 0, PERF_SAMPLE_REGS_ABI_64, 0x99, DATA + 0x1000, 8, 0x55, 8);
		put(s->latency, accesses[s->number].intel, 0, PERF_SAMPLE_REGS_ABI_64, 0x77);
		put(s->phys, 1, 2 << 20);
	} else if (!want.bare) {
		put(s->addr, s->cpu, s->latency,
		    want.amd ? accesses[s->number].amd : accesses[s->number].intel, s->phys);
	}
	end_record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
}

static void put_packet(struct bytes *data, u8 header, u64 payload)
{
	vec_push(data, header);
	bytes_put(data, &payload, 1 << (header >> 4 & 3));
}

/* The counter runs at half the rate of perf's clock. Even CPUs have context packets. */
static void put_spe(const struct sample *s)
{
	struct bytes data = {};

	put_packet(&data, 0xb0, s->ip | BIT(63));
	if (!(s->cpu % 2))
		put_packet(&data, 0x64, PID + s->cpu);
	put_packet(&data, 0x49, s->number == 11);
	put_packet(&data, 0x52, BIT(1) | BIT(2) | (s->number ? BIT(3) : 0) |
				(accesses[s->number].data2 & 0x10 ? BIT(10) : 0));
	put_packet(&data, 0x98, s->latency);
	put_packet(&data, 0x99, 1);
	put_packet(&data, 0xb2, s->addr | 0x5aULL << 56);
	put_packet(&data, 0xb3, s->phys | BIT(63));
	put_packet(&data, 0x43, accesses[s->number].spe);
	put_packet(&data, 0x71, s->time / 2);
	while (data.count % 8)
		vec_push(&data, 0);
	put(data.count, 0, 0);
	put32(s->cpu, -1, s->cpu, 0);
	end_record(RECORD_AUXTRACE, 0);
	fwrite(data.items, data.count, 1, out);
	vec_free(&data);
}

/* As in perf, a round gives one CPU's samples after another's. */
static void put_round(u64 first, u64 end, u64 total, u64 *seed)
{
	for (u32 cpu = 0; cpu < 4; cpu++) {
		for (u64 i = first + cpu; i < end; i += 4) {
			u64 pick = want.bulk ? random_next(seed) >> 8 : i;
			u64 offset = want.bulk ? random_below(seed, DATA_SIZE) & -8 : i << 12;
			struct sample sample = {
				.time = START + 1000 * (want.shuffled ? i * 1000003 % total : i),
				.ip = (u64)functions[pick % 8] + bias,
				.addr = DATA + offset,
				.phys = BIT(20) + offset + (offset >> 12) % 3 / 2 * BIT(30),
				.number = pick % 12,
				.latency = pick % 12 && pick % 12 != 11 ? 10 * (pick % 12) : 0,
				.cpu = cpu,
			};

			(want.arm ? put_spe : put_sample)(&sample);
		}
	}
	flush();
	if (!want.shuffled)
		end_record(RECORD_FINISHED_ROUND, 0);
}

static void put_data(u64 count)
{
	u64 seed = 1;

	if (want.arm) {
		put(1, 4, 0);
		end_record(RECORD_TIME_CONV, 0);
		put(AUXTRACE_ARM_SPE, SPE_PMU, 1);
		end_record(RECORD_AUXTRACE_INFO, 0);
	}
	put_tasks();
	for (u32 i = 0; want.events && i < 5; i++) {
		put(2, CODE, PID | (u64)PID << 32, START + i);
		end_record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	}
	if (want.lost) {
		put(1, 7);
		end_event(PERF_RECORD_LOST, 0, PID, START + 1, 0);
		put(7);
		end_event(PERF_RECORD_LOST_SAMPLES, 0, PID, 0, 0);
		for (u32 i = 0; i < 2; i++) {
			put(START + 500 * i, 1, 1);
			end_event(PERF_RECORD_THROTTLE + i, 0, PID, START + 500 * i, 0);
		}
	}
	/* Bytes that are all alike are also a run of records of an unknown type. */
	for (u32 i = 0; want.bomb && i < 4; i++) {
		memset(vec_extend(&pending, 0x5050 * 2048), 0x50, 0x5050 * 2048);
		flush();
	}
	for (u64 first = 0; first < count; first += ROUND)
		put_round(first, min(first + ROUND, count), count, &seed);
}

static bool put_feature(u32 feature)
{
	switch (feature) {
	case FEATURE_HOSTNAME:
		put_string("synthetic");
		return true;
	case FEATURE_CPUID:
		put_string(want.arm ? "0x00000000410fd0c0" :
			   want.amd ? "AuthenticAMD,25,17,1" : "GenuineIntel,6,85,4");
		return true;
	case FEATURE_NUMA_TOPOLOGY:
		put32(2);
		for (u32 node = 0; node < 4; node += 2) {
			put32(node);
			put(BIT(20), BIT(19));
			put_string(node ? "2,3" : "0-1");
		}
		return true;
	case FEATURE_PMU_MAPPINGS:
		put32(1, want.amd ? IBS_PMU : want.arm ? SPE_PMU : PERF_TYPE_RAW);
		put_string(want.amd ? "ibs_op" : want.arm ? "arm_spe_0" : "cpu");
		return true;
	case FEATURE_MEM_TOPOLOGY:
		put(1, BIT(27), 2, 0, 8, 8, 0xff, 2, 16, 16, 0xff00);
		return true;
	case FEATURE_COMPRESSED:
		if (want.zstd)
			put32(0, 1, 3, 4, 528384);
		return want.zstd;
	}
	return false;
}

static void write_pipe_form(u64 count)
{
	fwrite(PERF_MAGIC "\x10\0\0\0\0\0\0", PERF_PIPE_HEADER_SIZE, 1, out);
	for (u32 i = 0; i < 1U + want.events; i++) {
		bytes_put(&body, &attrs[i], sizeof(*attrs));
		put(i + 1);
		end_record(RECORD_ATTR, 0);
	}
	for (u32 feature = 0; feature < 64; feature++) {
		put(feature);
		if (put_feature(feature))
			end_record(RECORD_FEATURE, 0);
		body.count = 0;
	}
	put_data(count);
}

static void write_file_form(u64 count)
{
	struct perf_header header = { PERF_MAGIC, sizeof(header), sizeof(*attrs) + 16 };
	u64 ends[65] = {}, nr_features = 0, base;

	fseek(out, sizeof(header), SEEK_SET);
	fwrite((u64[]){ 1, 2 }, 8, 2, out);
	header.attrs = (struct perf_section){ ftell(out), (1 + want.events) * header.attr_size };
	for (u32 i = 0; i < 1U + want.events; i++) {
		fwrite(&attrs[i], sizeof(*attrs), 1, out);
		fwrite(&(struct perf_section){ sizeof(header) + 8 * i, 8 }, 16, 1, out);
	}
	header.data.offset = ftell(out);
	put_data(count);
	header.data.size = ftell(out) - header.data.offset;
	for (u32 feature = 0; feature < 64; feature++) {
		if (put_feature(feature)) {
			header.features[0] |= BIT(feature);
			ends[++nr_features] = body.count;
		}
	}
	base = ftell(out) + 16 * nr_features;
	for (u32 i = 0; i < nr_features; i++)
		fwrite(&(struct perf_section){ base + ends[i], ends[i + 1] - ends[i] }, 16, 1, out);
	fwrite(body.items, body.count, 1, out);
	rewind(out);
	fwrite(&header, sizeof(header), 1, out);
}

static void choose(const char *words)
{
#define WANT(word) (want.word = strstr(words, #word))
	WANT(pipe), WANT(raw), WANT(arm), WANT(bare), WANT(extras), WANT(events), WANT(lost);
	WANT(stale), WANT(bomb), WANT(shuffled), WANT(amd), WANT(zstd), WANT(bulk), WANT(huge);
	want.amd |= want.raw;
	want.zstd |= want.bomb;
	attrs[0] = (struct perf_event_attr){
		.type = want.amd ? IBS_PMU : want.arm ? SPE_PMU : PERF_TYPE_RAW,
		.size = sizeof(*attrs), .config = 0x1cd, .config1 = 3, .sample_period = 1000,
		.precise_ip = 2, .sample_id_all = 1, .mmap = 1, .mmap2 = 1, .mmap_data = 1,
		.sample_type = want.bare ? BASIC : want.arm ? BASIC | PERF_SAMPLE_CPU :
			       want.raw ? BASIC | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW :
			       want.extras ? MEMORY | EXTRAS : MEMORY,
	};
	if (want.extras) {
		attrs[0].read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
		attrs[0].sample_regs_user = BIT(6) | BIT(7);
		attrs[0].sample_regs_intr = BIT(0);
	}
	attrs[1] = attrs[0];
	attrs[1].type = PERF_TYPE_HARDWARE;
	attrs[1].config = PERF_COUNT_HW_CPU_CYCLES;
	attrs[1].sample_type = BASIC;
}

int main(int argc, char **argv)
{
	if (argc > 1)
		choose(argv[1]);
	if (argc != 3 + want.bulk) {
		fputs("usage: mkperf bulk SAMPLES OUT, or mkperf WORD[,WORD...] OUT\n", stderr);
		return 2;
	}
	out = fopen(argv[argc - 1], "we");
	if (!out || readlink("/proc/self/exe", program, sizeof(program) - 1) < 0) {
		perror(argv[argc - 1]);
		return 1;
	}
	vec_reserve(&body, 4096);
	(want.pipe ? write_pipe_form : write_file_form)(want.bulk ? atoll(argv[2]) : 12);
	return ferror(out) || fclose(out);
}
