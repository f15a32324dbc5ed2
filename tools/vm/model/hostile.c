// SPDX-License-Identifier: GPL-2.0
/* The worst that the hardware is known or feared to do, and how often the model does it. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "unit.h"

/* Tests know a planted address by its upper half. */
#define PLANTED_ADDRESS		0xffffbad000000000ull
#define STICKY_BITS		(DATA3_L2_TLB_MISS | DATA3_L2_TLB_2M | DATA3_L2_TLB_1G)

static const struct {
	const char *name;
	unsigned int one_in;	/* 0 for what is a rule and not a chance */
} known[NR_BEHAVIOURS] = {
	[LATE_NMI] = { "late-nmi", 4 },
	[LOST_NMI] = { "lost-nmi", 512 },
	[READ_RACE] = { "read-race", 2 },
	[FLUSHED_TAG] = { "flushed-tag", 32 },
	[GARBAGE_COUNT] = { "garbage-count" },
	[COUNT_LOAD] = { "count-load" },
	[STALE_FIELDS] = { "stale-fields", 2 },
	[INVALID_RIP] = { "invalid-rip", 64 },
	[KERNEL_ADDRESS] = { "kernel-address", 64 },
	[ERRATA] = { "errata", 4 },
	[STRICT_MSRS] = { "strict-msrs" },
};

/* @list is names with commas between them, or "all". */
bool hostile_parse(const char *list, unsigned int *behaviours, Error **errp)
{
	g_auto(GStrv) names = g_strsplit(list, ",", 0);

	for (char **name = names; *name; name++) {
		unsigned int found = 0;

		for (int i = 0; i < NR_BEHAVIOURS; i++)
			if (!strcmp(*name, known[i].name) || !strcmp(*name, "all"))
				found |= BIT(i);
		if (!found) {
			error_setg(errp, "no hostile behaviour is called '%s'", *name);
			for (int i = 0; i < NR_BEHAVIOURS; i++)
				error_append_hint(errp, "  %s\n", known[i].name);
			return false;
		}
		*behaviours |= found;
	}
	return true;
}

bool hostile_strikes(struct ibs_unit *unit, enum behaviour behaviour)
{
	return is_hostile(unit, behaviour) && !random_below(unit, known[behaviour].one_in);
}

bool erratum_strikes(struct ibs_unit *unit, enum erratum erratum)
{
	return (unit->processor->errata & erratum) && hostile_strikes(unit, ERRATA);
}

static uint64_t planted_address(struct ibs_unit *unit)
{
	return PLANTED_ADDRESS | g_rand_int(unit->random);
}

static void scramble(struct ibs_unit *unit, enum ibs_register reg, uint64_t mask)
{
	uint64_t noise = (uint64_t)g_rand_int(unit->random) << 32;

	noise |= g_rand_int(unit->random);
	unit->regs[reg] ^= noise & mask;
}

static void scramble_source(struct ibs_unit *unit)
{
	scramble(unit, OP_DATA2, has_cap(unit, CAP_ZEN4) ? 0xf7 : 0x37);
}

/* Every field that is not valid for this op gets a value that would mislead. */
static void spoil_invalid_fields(struct ibs_unit *unit)
{
	uint64_t absent = unit->processor->later_fields ? 0 : DATA3_LATER_FIELDS;
	uint64_t *regs = unit->regs;
	uint64_t data3 = regs[OP_DATA3];
	bool missing_load = (data3 & DATA3_LOAD) && (data3 & DATA3_L1_MISS);

	if (!(regs[OP_DATA] & DATA_BRANCH)) {
		scramble(unit, OP_DATA, DATA_RETURN | DATA_TAKEN | DATA_MISPREDICTED);
		regs[BRANCH_TARGET] = planted_address(unit);
	}
	if (!(data3 & (DATA3_LOAD | DATA3_STORE))) {
		scramble(unit, OP_DATA3, ~(DATA3_LOAD | DATA3_STORE | absent));
		regs[DC_LINEAR] = planted_address(unit);
		scramble(unit, DC_PHYSICAL, UINT32_MAX);
	}
	if (!missing_load)
		scramble(unit, OP_DATA3, DATA3_LATENCY);
	if (!missing_load || !((data3 | absent) & DATA3_L2_MISS))
		scramble_source(unit);
}

static void apply_errata(struct ibs_unit *unit, uint64_t previous_data3)
{
	uint64_t *data3 = &unit->regs[OP_DATA3];

	if (!(*data3 & DATA3_L1_MISS) && erratum_strikes(unit, ERRATUM_717))
		*data3 |= DATA3_MERGED;
	if (is_hostile(unit, ERRATA) && (unit->processor->errata & ERRATUM_718))
		*data3 |= previous_data3 & STICKY_BITS;
	if ((*data3 & DATA3_MERGED) && erratum_strikes(unit, ERRATUM_1293)) {
		scramble(unit, OP_DATA3, DATA3_L2_MISS | DATA3_OPEN_REQUESTS);
		scramble_source(unit);
	}
}

void hostile_spoil_sample(struct ibs_unit *unit, uint64_t previous_data3)
{
	uint64_t *regs = unit->regs;
	bool useless = false;

	if (hostile_strikes(unit, KERNEL_ADDRESS)) {
		useless = regs[OP_DATA3] & DATA3_LINEAR_VALID;
		if (useless)
			regs[DC_LINEAR] = planted_address(unit);
		if (regs[OP_DATA] & DATA_BRANCH)
			regs[BRANCH_TARGET] = planted_address(unit);
	}
	if (has_cap(unit, CAP_RIP_INVALID) && hostile_strikes(unit, INVALID_RIP)) {
		regs[OP_DATA] |= DATA_RIP_INVALID;
		/* Half of them look like user addresses, whatever ran. */
		regs[OP_RIP] = random_below(unit, 2) ? planted_address(unit) :
						       g_rand_int(unit->random);
		useless = true;
	}
	if (useless)
		withhold(unit, period(unit));
	if (hostile_strikes(unit, STALE_FIELDS))
		spoil_invalid_fields(unit);
	apply_errata(unit, previous_data3);
}
