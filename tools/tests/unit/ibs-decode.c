// SPDX-License-Identifier: GPL-2.0
/*
 * The meaning of the IBS registers. Made-up values are composed here from the bit numbers of AMD's
 * layout, and not from the decoder's own names, so that a wrong name shows.
 */
#include "memprof/ibs_decode.h"
#include "tests/lib/tap.h"
#include "util/random.h"

#define LOAD		BIT(0)
#define STORE		BIT(1)
#define TLB1_MISS	BIT(2)
#define TLB2_MISS	BIT(3)
#define TLB1_2M		BIT(4)
#define TLB1_1G		BIT(5)
#define TLB2_2M		BIT(6)
#define DC_MISS		BIT(7)
#define COMBINING	BIT(13)
#define UNCACHED	BIT(14)
#define LOCKED		BIT(15)
#define MERGED		BIT(16)
#define LINEAR		BIT(17)
#define PHYSICAL	BIT(18)
#define TLB2_1G		BIT(19)
#define L2_MISS		BIT(20)
#define PREFETCH	BIT(21)
#define WIDTH(code)	((u64)(code) << 22)
#define LATENCY(cycles)	((u64)(cycles) << 32)

#define VALID		(LINEAR | PHYSICAL)
#define FAR_LOAD	(LOAD | VALID | DC_MISS | L2_MISS)

#define SOURCE(code)	({ u64 c_ = (code); (c_ & 7) | (c_ >> 3) << 6; })
#define REMOTE		BIT(4)
#define OWNED		BIT(5)

static struct ibs_model fam10h, fam14h, fam15h, zen2, zen3, zen4, zen5, future;

static struct memprof_record_sample decode(const struct ibs_model *model, u64 data3, u64 data2)
{
	struct memprof_record_sample sample = {};

	sample.data[2] = ibs_clean_data3(model, data3);
	sample.data[1] = ibs_clean_data2(model, sample.data[2], data2);
	ibs_decode_access(model, &sample);
	return sample;
}

static void test_errata(void)
{
	equal("10h has erratum 420", MEMPROF_ERRATUM_420, fam10h.errata);
	equal("14h has erratum 484", MEMPROF_ERRATUM_484, fam14h.errata);
	equal("early 15h has 717 and 718", MEMPROF_ERRATUM_717 | MEMPROF_ERRATUM_718,
	      fam15h.errata);
	equal("Zen 3 servers have 1293", MEMPROF_ERRATUM_1293, zen3.errata);
	equal("the others have none", 0, zen2.errata | zen4.errata | zen5.errata | future.errata);
}

static void test_levels(void)
{
#define LEVEL(model, data3, data2, level) \
	{ #model ": " #data3 ", " #data2 " is " #level, \
	  &(model), data3, data2, MEMPROF_LEVEL_##level }
	const struct {
		const char *name;
		const struct ibs_model *model;
		u64 data3, data2;
		u8 level;
	} cases[] = {
		LEVEL(zen4, LOAD | VALID, 0, L1),
		LEVEL(zen4, LOAD | VALID | L2_MISS | MERGED, SOURCE(3), L1),
		LEVEL(zen4, LOAD | VALID | DC_MISS, SOURCE(3), L2),
		LEVEL(zen4, FAR_LOAD | MERGED, 0, FILL_BUFFER),
		LEVEL(zen4, FAR_LOAD | MERGED, SOURCE(3), DRAM),
		LEVEL(zen4, FAR_LOAD, 0, UNKNOWN),
		LEVEL(zen4, FAR_LOAD, SOURCE(1), L3),
		LEVEL(zen4, FAR_LOAD, SOURCE(2), PEER_CACHE),
		LEVEL(zen4, FAR_LOAD, SOURCE(3), DRAM),
		LEVEL(zen4, FAR_LOAD, SOURCE(3) | REMOTE, REMOTE_DRAM),
		LEVEL(zen4, FAR_LOAD, SOURCE(4), UNKNOWN),
		LEVEL(zen4, FAR_LOAD, SOURCE(5) | REMOTE, REMOTE_CACHE),
		LEVEL(zen4, FAR_LOAD, SOURCE(6), PMEM),
		LEVEL(zen4, FAR_LOAD, SOURCE(7), IO),
		LEVEL(zen4, FAR_LOAD, SOURCE(8), CXL),
		LEVEL(zen4, FAR_LOAD, SOURCE(12), PEER_AGENT),
		LEVEL(zen4, FAR_LOAD, SOURCE(31), UNKNOWN),
		LEVEL(zen4, FAR_LOAD | UNCACHED, SOURCE(3), UNCACHED),
		LEVEL(zen4, STORE | VALID | DC_MISS | L2_MISS, SOURCE(3) | REMOTE, UNKNOWN),
		LEVEL(future, FAR_LOAD, SOURCE(8), CXL),
		LEVEL(zen2, FAR_LOAD, SOURCE(2), L3),
		LEVEL(zen2, FAR_LOAD, SOURCE(4) | REMOTE, REMOTE_CACHE),
		LEVEL(zen2, FAR_LOAD, SOURCE(11), DRAM),
		LEVEL(zen2, FAR_LOAD | PREFETCH, SOURCE(3), DRAM),
		LEVEL(zen3, FAR_LOAD, SOURCE(3) | REMOTE, REMOTE_DRAM),
		LEVEL(zen3, FAR_LOAD | PREFETCH, SOURCE(3), UNKNOWN),
		LEVEL(zen3, FAR_LOAD | MERGED, SOURCE(3), FILL_BUFFER),
		LEVEL(zen3, LOAD | VALID | DC_MISS | MERGED, 0, FILL_BUFFER),
		LEVEL(fam10h, LOAD | VALID | DC_MISS, 0, L2),
		LEVEL(fam10h, LOAD | VALID | DC_MISS, SOURCE(1), L3),
		LEVEL(fam10h, LOAD | VALID | DC_MISS, SOURCE(2), PEER_CACHE),
		LEVEL(fam10h, LOAD | VALID | DC_MISS, SOURCE(2) | REMOTE, REMOTE_CACHE),
		LEVEL(fam10h, LOAD | VALID | DC_MISS, SOURCE(3) | REMOTE, REMOTE_DRAM),
		LEVEL(fam10h, STORE | VALID | DC_MISS, SOURCE(3), UNKNOWN),
		LEVEL(fam14h, LOAD | VALID | DC_MISS, SOURCE(3) | REMOTE, DRAM),
		LEVEL(fam14h, LOAD | VALID | DC_MISS | COMBINING, SOURCE(3), UNKNOWN),
		LEVEL(fam15h, LOAD | VALID | MERGED, 0, L1),
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		equal(cases[i].name, cases[i].level,
		      decode(cases[i].model, cases[i].data3, cases[i].data2).level);
}

static void test_pages(void)
{
#define PAGE(model, data3, shift) \
	equal(#model ": " #data3 " has page shift " #shift, shift, \
	      decode(&(model), LOAD | (data3), 0).page_shift)
	PAGE(zen4, VALID, 12);
	PAGE(zen4, VALID | TLB1_2M, 21);
	PAGE(zen4, VALID | TLB1_1G, 30);
	PAGE(zen4, VALID | TLB1_MISS | TLB1_1G, 12);
	PAGE(zen4, VALID | TLB1_MISS | TLB2_2M, 21);
	PAGE(zen4, VALID | TLB1_MISS | TLB2_1G, 30);
	PAGE(zen4, VALID | TLB1_MISS | TLB2_MISS | TLB2_2M, 0);
	PAGE(zen4, TLB1_2M, 0);
	PAGE(zen5, VALID | TLB2_2M, 12);
	PAGE(zen5, VALID | TLB1_MISS | TLB2_MISS | BIT(4), 21);
	PAGE(zen5, VALID | BIT(5), 30);
	PAGE(zen5, VALID | BIT(4) | BIT(5), 0);
	PAGE(zen5, LINEAR | BIT(4), 0);
}

static void test_fields(void)
{
	struct memprof_record_sample far = decode(&zen4, FAR_LOAD | LATENCY(65535) | WIDTH(6), 3);

	equal("a load", MEMPROF_OP_LOAD, far.op);
	equal("a store", MEMPROF_OP_STORE, decode(&zen4, STORE, 0).op);
	equal("an update is a store", MEMPROF_OP_STORE, decode(&zen4, LOAD | STORE, 0).op);
	equal("with a load's level", MEMPROF_LEVEL_DRAM,
	      decode(&zen4, FAR_LOAD | STORE, 3).level);
	equal("the longest latency", 65535, far.latency);
	equal("a miss with a latency", MEMPROF_SAMPLE_MISS | MEMPROF_SAMPLE_LATENCY, far.flags);
	equal("width code 6 is 32 bytes", 32, far.width);
	equal("width code 0 is unknown", 0, decode(&zen4, LOAD, 0).width);
	equal("a reserved width is unknown", 0, decode(&zen4, LOAD | WIDTH(15), 0).width);
	equal("10h has no width", 0, decode(&fam10h, LOAD | WIDTH(4), 0).width);
	equal("a locked hit", MEMPROF_SAMPLE_LOCKED, decode(&zen4, LOAD | STORE | LOCKED, 0).flags);
	equal("an L2 hit is no miss", MEMPROF_SAMPLE_LATENCY,
	      decode(&zen4, LOAD | DC_MISS | LATENCY(14), 0).flags);
	equal("a store misses, but has no latency", MEMPROF_SAMPLE_MISS,
	      decode(&zen4, STORE | DC_MISS | L2_MISS | LATENCY(99), 0).flags);
	equal("a hit has no latency", 0, decode(&zen4, LOAD | LATENCY(99), 0).latency);
}

static void test_stale(void)
{
	equal("another op keeps nothing of DATA3", 0, ibs_clean_data3(&zen4, ~(LOAD | STORE)));
	equal("Zen 4's physical address needs the linear one", LOAD,
	      ibs_clean_data3(&zen4, LOAD | PHYSICAL));
	equal("DRAM has no cache state", 3, ibs_clean_data2(&zen4, FAR_LOAD, 3 | OWNED));
	equal("a peer's cache has one", 2 | OWNED, ibs_clean_data2(&zen4, FAR_LOAD, 2 | OWNED));
	equal("no source, no remote bit", 0, ibs_clean_data2(&zen4, FAR_LOAD, REMOTE));
	equal("only a branch has branch fields", 7, ibs_clean_data(&zen4, 7 | BIT(35) | BIT(36)));
	equal("a branch keeps them", BIT(35) | BIT(37), ibs_clean_data(&zen4, BIT(35) | BIT(37)));
	equal("RipInvalid is kept", BIT(38), ibs_clean_data(&zen4, BIT(38) | BIT(63)));
	equal("10h has no RipInvalid", 0, ibs_clean_data(&fam10h, BIT(38)));
}

/*
 * Samples of real processors, as "perf report -D" printed and decoded them in: Kim Phillips's
 * patch that added that decoding (LKML, 2021); Ravi Bangoria's "perf script ibs: Support new IBS
 * bits in raw trace dump" (LKML, 2022); perf-amd-ibs(1); a blog note "AMD IBS" of 2025-05-07; and
 * rd_ibs_data.sh of patinnc/60secs, which has the registers alone. Only the note names its
 * processor; the other generations are inferred.
 */
static void test_real_samples(void)
{
	static const struct {
		const char *name;
		const struct ibs_model *model;
		u64 data, data2, data3;
		u32 op, level, latency, width, page_shift, flags;
		u64 valid_data2;
	} samples[] = {
		{ "Phillips", &zen2, 0x00000000000b0002, 0x02, 0x0000000000c60002,
		  MEMPROF_OP_STORE, MEMPROF_LEVEL_L1, 0, 4, 12 },
		{ "Bangoria", &zen4, 0x0000000000710002, 0x02, 0x000000681d1700a1,
		  MEMPROF_OP_LOAD, MEMPROF_LEVEL_PEER_CACHE, 104, 8, 30,
		  MEMPROF_SAMPLE_MISS | MEMPROF_SAMPLE_LATENCY, 0x02 },
		/* perf prints "remote DRAM" here, but DATA2 is known to hold only for loads. */
		{ "perf-amd-ibs", &zen4, 0x0000010002550001, 0x13, 0x0000000031960092,
		  MEMPROF_OP_STORE, MEMPROF_LEVEL_UNKNOWN, 0, 32, 21, MEMPROF_SAMPLE_MISS },
		{ "Genoa", &zen4, 0x0000000004f70200, 0x23, 0x000001dc14d700a1,
		  MEMPROF_OP_LOAD, MEMPROF_LEVEL_DRAM, 476, 4, 30,
		  MEMPROF_SAMPLE_MISS | MEMPROF_SAMPLE_LATENCY, 0x03 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		const typeof(*samples) *real = &samples[i];
		struct memprof_record_sample got = decode(real->model, real->data3, real->data2);

		check(got.op == real->op && got.width == real->width &&
		      got.page_shift == real->page_shift, "%s: op, width and page", real->name);
		check(got.level == real->level && got.latency == real->latency &&
		      got.flags == real->flags && got.data[1] == real->valid_data2,
		      "%s: source and latency", real->name);
		check(got.data[2] == real->data3 && (got.data[2] & IBS_DATA3_ADDR_VALID) &&
		      (got.data[2] & IBS_DATA3_PHYS_VALID),
		      "%s: all of DATA3 is valid, and so are both addresses", real->name);
		check(ibs_clean_data(real->model, real->data) == real->data &&
		      !(real->data & IBS_DATA_RIP_INVALID), "%s: DATA and the RIP", real->name);
	}
	equal("60secs: an op that is no access has a stale source", 0,
	      decode(&zen2, 0x0000000000000000, 0x22).data[1]);
	equal("60secs: and valid DATA", 0x0000010000070002,
	      ibs_clean_data(&zen2, 0x0000010000070002));
}

static void test_noise(void)
{
	const struct ibs_model *models[] = {
		&fam10h, &fam14h, &fam15h, &zen2, &zen3, &zen4, &zen5,
	};
	u64 state = 1, bad = 0;

	for (int i = 0; i < 700000; i++) {
		const struct ibs_model *model = models[i % ARRAY_SIZE(models)];
		u64 data3 = random_next(&state), data2 = random_next(&state);
		struct memprof_record_sample sample = decode(model, data3, data2);

		bad += sample.level > MEMPROF_LEVEL_PEER_AGENT || (sample.data[2] & ~data3) ||
		       (sample.data[1] & ~data2) ||
		       (!(data3 & LOAD) && (sample.latency || sample.data[1])) ||
		       (!(data3 & VALID) && sample.page_shift);
	}
	equal("noise never decodes to what its valid bits deny", 0, bad);
}

int main(void)
{
	ibs_model_init(&fam10h, 0x10, 0x04, 0x1f);
	ibs_model_init(&fam14h, 0x14, 0x01, 0xff);
	ibs_model_init(&fam15h, 0x15, 0x02, 0xff);
	ibs_model_init(&zen2, 0x17, 0x31, 0x3ff);
	ibs_model_init(&zen3, 0x19, 0x01, 0x3ff);
	ibs_model_init(&zen4, 0x19, 0x11, 0xbff);
	ibs_model_init(&zen5, 0x1a, 0x02, 0x81bff);
	ibs_model_init(&future, 0x2f, 0xff, 0x81bff);
	test_errata();
	test_levels();
	test_pages();
	test_fields();
	test_stale();
	test_real_samples();
	test_noise();
	return finish();
}
