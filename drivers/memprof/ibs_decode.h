/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The meaning of the IBS op sample registers, for the kernel and user space.
 *
 * The hardware does not clear them between samples, so a field may only be
 * read when the fields that validate it say so. Decoding first zeroes what is
 * stale, and then trusts the rest.
 */
#ifndef MEMPROF_IBS_DECODE_H
#define MEMPROF_IBS_DECODE_H

#ifdef __KERNEL__
#include <uapi/linux/memprof.h>
#else
#include <stdbool.h>
#include <linux/memprof.h>
#endif

#define IBS_BITS(high, low)	((~0ULL >> (63 - (high))) & (~0ULL << (low)))
#define IBS_BIT(n)		(1ULL << (n))

#define IBS_CAP_COUNT_RW	IBS_BIT(3)
#define IBS_CAP_OP_COUNTING	IBS_BIT(4)
#define IBS_CAP_WIDE_COUNT	IBS_BIT(6)
#define IBS_CAP_RIP_INVALID	IBS_BIT(7)
#define IBS_CAP_ZEN4		IBS_BIT(11)
#define IBS_CAP_LATENCY_FILTER	IBS_BIT(12)
#define IBS_CAP_CTL2_DISABLE	IBS_BIT(13)
#define IBS_CAP_PAGE_SIZE_CODE	IBS_BIT(19)

#define IBS_DATA_BRANCH_FIELDS	IBS_BITS(36, 33)
#define IBS_DATA_BRANCH		IBS_BIT(37)
#define IBS_DATA_RIP_INVALID	IBS_BIT(38)

#define IBS_DATA2_REMOTE	IBS_BIT(4)
#define IBS_DATA2_HIT_STATE	IBS_BIT(5)

#define IBS_DATA3_LOAD		IBS_BIT(0)
#define IBS_DATA3_STORE		IBS_BIT(1)
#define IBS_DATA3_L1_TLB_MISS	IBS_BIT(2)
#define IBS_DATA3_L2_TLB_MISS	IBS_BIT(3)
#define IBS_DATA3_L1_TLB_2M	IBS_BIT(4)
#define IBS_DATA3_L1_TLB_1G	IBS_BIT(5)
#define IBS_DATA3_L2_TLB_2M	IBS_BIT(6)
#define IBS_DATA3_L1_MISS	IBS_BIT(7)
#define IBS_DATA3_COMBINING	IBS_BIT(13)
#define IBS_DATA3_UNCACHED	IBS_BIT(14)
#define IBS_DATA3_LOCKED	IBS_BIT(15)
#define IBS_DATA3_MERGED	IBS_BIT(16)
#define IBS_DATA3_ADDR_VALID	IBS_BIT(17)
#define IBS_DATA3_PHYS_VALID	IBS_BIT(18)
#define IBS_DATA3_L2_TLB_1G	IBS_BIT(19)
#define IBS_DATA3_L2_MISS	IBS_BIT(20)
#define IBS_DATA3_PREFETCH	IBS_BIT(21)
#define IBS_DATA3_OPEN_REQUESTS	IBS_BITS(31, 26)
#define IBS_DATA3_LATENCY	IBS_BITS(47, 32)
#define IBS_DATA3_TLB_LATENCY	IBS_BITS(63, 48)

#define IBS_DATA3_MEMORY	(IBS_DATA3_LOAD | IBS_DATA3_STORE)
#define IBS_DATA3_ADDRESSES	(IBS_DATA3_ADDR_VALID | IBS_DATA3_PHYS_VALID)
#define IBS_DATA3_MISS_FIELDS	(IBS_DATA3_L2_MISS | IBS_DATA3_MERGED | IBS_DATA3_OPEN_REQUESTS | \
				 IBS_DATA3_LATENCY)
#define IBS_DATA3_TLB_FIELDS	(IBS_BITS(6, 2) | IBS_DATA3_L2_TLB_1G | IBS_DATA3_TLB_LATENCY)
#define IBS_DATA3_LATER_FIELDS	(IBS_BITS(31, 20) | IBS_DATA3_TLB_LATENCY)

/**
 * struct ibs_model - what decoding needs to know of a processor
 * @caps: CPUID 8000_001Bh EAX
 * @errata: MEMPROF_ERRATUM_*
 * @early: DATA3 lacks IBS_DATA3_LATER_FIELDS, the L2 miss bit among them
 * @one_node: DATA2 lacks the remote bit
 * @levels: by data source code, without and with the remote bit
 */
struct ibs_model {
	__u32 caps;
	__u32 errata;
	bool early;
	bool one_node;
	__u8 levels[32][2];
};

static inline void ibs_model_source(struct ibs_model *m, int code, __u8 near, __u8 far)
{
	m->levels[code][0] = near;
	m->levels[code][1] = far;
}

/* A processor that is newer than this code is described by @caps alone. */
static inline void ibs_model_init(struct ibs_model *m, __u32 family, __u32 model, __u32 caps)
{
	*m = (struct ibs_model){
		.caps = caps,
		.early = family < 0x15 || (family == 0x15 && model < 0x30),
		.one_node = family == 0x14 || family == 0x16,
	};

	if (family == 0x10)
		m->errata |= MEMPROF_ERRATUM_420;
	if (family == 0x14)
		m->errata |= MEMPROF_ERRATUM_484;
	if (family == 0x15 && model < 0x10)
		m->errata |= MEMPROF_ERRATUM_717;
	if (family == 0x15 && model < 0x20)
		m->errata |= MEMPROF_ERRATUM_718;
	if (family == 0x19 && model < 0x10)
		m->errata |= MEMPROF_ERRATUM_1293;

	ibs_model_source(m, 3, MEMPROF_LEVEL_DRAM, MEMPROF_LEVEL_REMOTE_DRAM);
	ibs_model_source(m, 7, MEMPROF_LEVEL_IO, MEMPROF_LEVEL_IO);
	if (caps & IBS_CAP_ZEN4) {
		ibs_model_source(m, 1, MEMPROF_LEVEL_L3, MEMPROF_LEVEL_L3);
		ibs_model_source(m, 2, MEMPROF_LEVEL_PEER_CACHE, MEMPROF_LEVEL_PEER_CACHE);
		ibs_model_source(m, 5, MEMPROF_LEVEL_REMOTE_CACHE, MEMPROF_LEVEL_REMOTE_CACHE);
		ibs_model_source(m, 6, MEMPROF_LEVEL_PMEM, MEMPROF_LEVEL_PMEM);
		ibs_model_source(m, 8, MEMPROF_LEVEL_CXL, MEMPROF_LEVEL_CXL);
		ibs_model_source(m, 12, MEMPROF_LEVEL_PEER_AGENT, MEMPROF_LEVEL_PEER_AGENT);
	} else if (family >= 0x17) {
		/* Zen 1 to 3 do not tell the L3 from the node's other caches. */
		ibs_model_source(m, 2, MEMPROF_LEVEL_L3, MEMPROF_LEVEL_L3);
		ibs_model_source(m, 4, MEMPROF_LEVEL_REMOTE_CACHE, MEMPROF_LEVEL_REMOTE_CACHE);
	} else {
		if (family == 0x10 || (family == 0x15 && model < 0x10))
			ibs_model_source(m, 1, MEMPROF_LEVEL_L3, MEMPROF_LEVEL_L3);
		ibs_model_source(m, 2, MEMPROF_LEVEL_PEER_CACHE, MEMPROF_LEVEL_REMOTE_CACHE);
	}
}

static inline __u64 ibs_clean_data(const struct ibs_model *m, __u64 data)
{
	if (!(m->caps & IBS_CAP_RIP_INVALID))
		data &= ~IBS_DATA_RIP_INVALID;
	if (!(data & IBS_DATA_BRANCH))
		data &= ~IBS_DATA_BRANCH_FIELDS;
	return data & IBS_BITS(40, 0);
}

/* Erratum 1293: the L2 miss bit, DATA2 and the open requests are then wrong. */
static inline bool ibs_beyond_l1_unknown(const struct ibs_model *m, __u64 data3)
{
	return (m->errata & MEMPROF_ERRATUM_1293) &&
	       (data3 & (IBS_DATA3_MERGED | IBS_DATA3_PREFETCH));
}

static inline __u64 ibs_tlb_valid_bit(const struct ibs_model *m)
{
	return m->caps & IBS_CAP_PAGE_SIZE_CODE ? IBS_DATA3_PHYS_VALID : IBS_DATA3_ADDR_VALID;
}

static inline __u64 ibs_clean_data3(const struct ibs_model *m, __u64 data3)
{
	if (!(data3 & IBS_DATA3_MEMORY))
		return 0;
	if (m->early)
		data3 &= ~IBS_DATA3_LATER_FIELDS;
	/* A short cut for most samples: an L1 hit with both addresses. */
	if ((data3 & (IBS_DATA3_ADDRESSES | IBS_DATA3_L1_MISS)) == IBS_DATA3_ADDRESSES)
		return data3 & ~IBS_DATA3_MISS_FIELDS;
	if (m->caps & IBS_CAP_ZEN4) {
		if (!(data3 & IBS_DATA3_ADDR_VALID))
			data3 &= ~IBS_DATA3_PHYS_VALID;
		if (!(data3 & IBS_DATA3_PHYS_VALID))
			data3 &= ~IBS_DATA3_TLB_LATENCY;
	}
	if (!(data3 & ibs_tlb_valid_bit(m)))
		data3 &= ~IBS_DATA3_TLB_FIELDS;
	if (data3 & IBS_DATA3_UNCACHED)
		data3 &= ~IBS_DATA3_L1_MISS;
	if (ibs_beyond_l1_unknown(m, data3))
		data3 &= ~(IBS_DATA3_L2_MISS | IBS_DATA3_OPEN_REQUESTS);

	/* Dropping the merged bit of a hit is also the cure for erratum 717. */
	if (!(data3 & IBS_DATA3_L1_MISS))
		data3 &= ~IBS_DATA3_MISS_FIELDS;
	if (!(data3 & IBS_DATA3_LOAD))
		data3 &= ~IBS_DATA3_LATENCY;
	return data3;
}

/* From here on, @data3 has been through ibs_clean_data3(). */
static inline bool ibs_data2_valid(const struct ibs_model *m, __u64 data3)
{
	if (!(data3 & IBS_DATA3_L1_MISS) || !(data3 & IBS_DATA3_LOAD))
		return false;
	if ((m->errata & MEMPROF_ERRATUM_484) && (data3 & IBS_DATA3_COMBINING))
		return false;
	return m->early || (data3 & IBS_DATA3_L2_MISS);
}

static inline unsigned int ibs_source(__u64 data2)
{
	return (data2 & 7) | ((data2 >> 6) & 3) << 3;
}

static inline __u64 ibs_clean_data2(const struct ibs_model *m, __u64 data3, __u64 data2)
{
	bool zen4 = m->caps & IBS_CAP_ZEN4;
	unsigned int source;

	data2 &= zen4 ? IBS_BITS(9, 0) : IBS_BITS(5, 0);
	source = ibs_source(data2);
	if (!ibs_data2_valid(m, data3) || !source)
		return 0;
	if (m->one_node)
		data2 &= ~(IBS_DATA2_REMOTE | IBS_DATA2_HIT_STATE);
	if (source != 2 && !(zen4 && (source == 1 || source == 5)))
		data2 &= ~IBS_DATA2_HIT_STATE;
	return data2;
}

static inline __u8 ibs_level(const struct ibs_model *m, __u64 data3, __u64 data2)
{
	if (data3 & IBS_DATA3_UNCACHED)
		return MEMPROF_LEVEL_UNCACHED;
	if (!(data3 & IBS_DATA3_L1_MISS))
		return MEMPROF_LEVEL_L1;
	if (data2)
		return m->levels[ibs_source(data2)][!!(data2 & IBS_DATA2_REMOTE)];
	if (!m->early && !(data3 & IBS_DATA3_L2_MISS) && !ibs_beyond_l1_unknown(m, data3))
		return MEMPROF_LEVEL_L2;
	if (data3 & IBS_DATA3_MERGED)
		return MEMPROF_LEVEL_FILL_BUFFER;
	/* Without an L2 miss bit, a load that no other source served hit the L2. */
	return m->early && ibs_data2_valid(m, data3) ? MEMPROF_LEVEL_L2 : MEMPROF_LEVEL_UNKNOWN;
}

static inline __u8 ibs_page_shift(const struct ibs_model *m, __u64 data3)
{
	if (!(data3 & ibs_tlb_valid_bit(m)))
		return 0;
	if (m->caps & IBS_CAP_PAGE_SIZE_CODE) {
		unsigned int code = (data3 >> 4) & 3;

		return code == 3 ? 0 : 12 + 9 * code;
	}
	if (!(data3 & IBS_DATA3_L1_TLB_MISS))
		return data3 & IBS_DATA3_L1_TLB_1G ? 30 : data3 & IBS_DATA3_L1_TLB_2M ? 21 : 12;
	if (!(data3 & IBS_DATA3_L2_TLB_MISS))
		return data3 & IBS_DATA3_L2_TLB_1G ? 30 : data3 & IBS_DATA3_L2_TLB_2M ? 21 : 12;
	return 0;
}

/*
 * Sets the op, level, latency, width and page size of a load or store from its
 * cleaned data[1] and data[2], and adds the flags that follow from them.
 */
static inline void ibs_decode_access(const struct ibs_model *m, struct memprof_record_sample *s)
{
	__u64 data2 = s->data[1], data3 = s->data[2];
	unsigned int width = (data3 >> 22) & 15;

	/* An op that does both is a store: data that it changes cannot be replicated. */
	s->op = data3 & IBS_DATA3_STORE ? MEMPROF_OP_STORE : MEMPROF_OP_LOAD;
	s->level = ibs_level(m, data3, data2);
	s->width = width && width <= 8 ? 1U << (width - 1) : 0;
	s->page_shift = ibs_page_shift(m, data3);
	if (data3 & IBS_DATA3_LOCKED)
		s->flags |= MEMPROF_SAMPLE_LOCKED;
	if (s->level == MEMPROF_LEVEL_L1)
		return;

	if (s->level >= MEMPROF_LEVEL_L3 || (data3 & IBS_DATA3_L2_MISS))
		s->flags |= MEMPROF_SAMPLE_MISS;
	if ((data3 & IBS_DATA3_LOAD) && (data3 & IBS_DATA3_L1_MISS)) {
		s->latency = (data3 & IBS_DATA3_LATENCY) >> 32;
		s->flags |= MEMPROF_SAMPLE_LATENCY;
	}
}

#endif
