/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's op sampling unit, and what the model's files ask of each other. */
#ifndef IBS_UNIT_H
#define IBS_UNIT_H

#include "caches.h"
#include "counters.h"
#include "hooks.h"
#include "registers.h"

#define NEVER		UINT64_MAX
#define L1_TLB_ENTRIES	64
#define L2_TLB_ENTRIES	2048

enum erratum {
	ERRATUM_420 = BIT(0),	/* disabling in one write leaves interrupts behind */
	ERRATUM_717 = BIT(1),	/* "merged" is set without a miss */
	ERRATUM_718 = BIT(2),	/* TLB bits stick until software clears them */
	ERRATUM_1293 = BIT(3),	/* a merged miss has a wrong source */
};

struct processor {
	const char *name;
	uint32_t caps;
	unsigned int lvt_entry;
	unsigned int errata;
	bool later_fields;		/* has DATA3_LATER_FIELDS */
	uint8_t source[LEVEL_DRAM];	/* DataSrc of the levels that are caches */
};

enum behaviour {
	LATE_NMI,
	LOST_NMI,
	READ_RACE,
	FLUSHED_TAG,
	GARBAGE_COUNT,
	COUNT_LOAD,
	STALE_FIELDS,
	INVALID_RIP,
	KERNEL_ADDRESS,
	ERRATA,
	STRICT_MSRS,
	NR_BEHAVIOURS
};

struct access {
	uint64_t linear;
	uint64_t physical;
	unsigned int width;
	unsigned int direction;		/* IBS_LOAD, IBS_STORE or both; 0 for no access */
	unsigned int page_shift;	/* 0 if the physical address is not known */
	unsigned int tlb_misses;	/* in how many of the two TLBs */
	enum level level;
};

struct opcode {
	bool locked;
	bool branch;
	bool is_return;
	unsigned int conditional_length;	/* of a conditional branch, else 0 */
};

struct tagged_op {
	uint64_t rip;
	uint64_t next_rip;
	struct opcode opcode;
	struct access access;		/* the one that the sample reports */
	unsigned int nr_accesses;
};

enum tag_state {
	TAG_NONE,
	TAG_RUNNING,
	TAG_FINISHED,	/* an interrupt came between the op and the next one */
};

/* Only the CPU's own thread touches its unit, but for reading the counters. */
struct ibs_unit {
	/* A clock that ticks once an op, and when things are due on it. */
	uint64_t now;
	uint64_t next_event;
	uint64_t tag_at;		/* NEVER unless the unit is counting */
	uint64_t nmi_at;
	unsigned int nmi_repeats;
	bool nmi_withheld;		/* Val is set, and its NMI is late or lost */
	uint32_t held_count;		/* CurCnt while it is not counting */

	enum tag_state tag_state;
	struct tagged_op op;

	uint64_t regs[IBS_NR_REGISTERS];	/* OP_CTL without CurCnt */
	uint32_t lvt[IBS_NR_LVTS];
	uint64_t counters[IBS_NR_COUNTERS];

	CPUX86State *env;
	const struct processor *processor;
	unsigned int behaviours;	/* a bit for each enum behaviour */
	GRand *random;
	struct cpu_caches *caches;
	uint64_t l1_tlb[L1_TLB_ENTRIES];
	uint64_t l2_tlb[L2_TLB_ENTRIES];
};

static inline uint32_t random_below(struct ibs_unit *unit, uint32_t limit)
{
	return g_rand_int_range(unit->random, 0, limit);
}

static inline bool has_cap(const struct ibs_unit *unit, uint32_t cap)
{
	return unit->processor->caps & cap;
}

static inline unsigned int count_bits(const struct ibs_unit *unit)
{
	return has_cap(unit, CAP_WIDE_COUNT) ? 27 : 20;
}

static inline uint32_t period(const struct ibs_unit *unit)
{
	return (unit->regs[OP_CTL] & CTL_PERIOD_LOW) << 4 | (unit->regs[OP_CTL] & CTL_PERIOD_HIGH);
}

static inline void count_event(struct ibs_unit *unit, enum ibs_counter counter)
{
	qatomic_set(&unit->counters[counter], unit->counters[counter] + 1);
}

static inline bool is_hostile(const struct ibs_unit *unit, enum behaviour behaviour)
{
	return unit->behaviours & BIT(behaviour);
}

/* unit.c */
uint64_t unit_read_ctl(struct ibs_unit *unit);
void unit_write_ctl(struct ibs_unit *unit, uint64_t value);
void unit_stall(struct ibs_unit *unit, enum level level);

/* opcode.c */
struct opcode opcode_at(CPUX86State *env, uint64_t rip);

/* sample.c */
unsigned int level_latency(enum level level);
bool sample_fill(struct ibs_unit *unit);

/* hostile.c */
bool hostile_parse(const char *list, unsigned int *behaviours, Error **errp);
bool hostile_strikes(struct ibs_unit *unit, enum behaviour behaviour);
bool erratum_strikes(struct ibs_unit *unit, enum erratum erratum);
void hostile_spoil_sample(struct ibs_unit *unit, uint64_t previous_data3);

/* withheld.c */
void withhold(struct ibs_unit *unit, uint64_t ops);
uint64_t withheld_so_far(const CPUX86State *env);

#endif
