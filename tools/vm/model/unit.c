// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a sample: count, tag, retire, interrupt.
 *
 * A tagged op retires when the next one starts. QEMU takes the NMI at the end
 * of that op's translation block, which gives a natural skid.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "unit.h"
#include "exec/helper-proto.h"

#define RESEED_RANGE		128
#define DISPATCH_GROUP		8
#define MISSES_IN_FLIGHT	32
#define MAX_NMI_DELAY_SHIFT	11
#define ERRATUM_420_NMIS	3
#define ERRATUM_420_GAP		5000

static bool is_counting(const struct ibs_unit *unit)
{
	return unit->tag_at != NEVER;
}

static uint32_t current_count(const struct ibs_unit *unit)
{
	if (!is_counting(unit))
		return unit->held_count;
	if (unit->tag_at <= unit->now)
		return period(unit) - 1;
	return extract32(period(unit) - (unit->tag_at - unit->now), 0, count_bits(unit));
}

static void count_from(struct ibs_unit *unit, uint32_t count)
{
	uint64_t ctl = unit->regs[OP_CTL];

	unit->held_count = count;
	if (!(ctl & CTL_ENABLE) || (ctl & CTL_VALID) || !period(unit))
		unit->tag_at = NEVER;
	else if (count < period(unit))
		unit->tag_at = unit->now + period(unit) - count;
	else if (count > period(unit) && is_hostile(unit, GARBAGE_COUNT))
		unit->tag_at = unit->now + BIT(count_bits(unit)) + period(unit) - count;
	else
		unit->tag_at = unit->now + 1;
}

static void request(struct ibs_unit *unit, int interrupt)
{
	CPUState *cpu = env_cpu(unit->env);
	bool locked = qemu_mutex_iothread_locked();
	uint32_t could_do_io = cpu->can_do_io;

	if (!locked)
		qemu_mutex_lock_iothread();
	/* -icount forbids this within a block, for fear of chance. The op clock has none. */
	cpu->can_do_io = 1;
	cpu_interrupt(cpu, interrupt);
	cpu->can_do_io = could_do_io;
	if (!locked)
		qemu_mutex_unlock_iothread();
}

/* Ends every change of state: plans the next event, and picks the kind of translation. */
static void plan(struct ibs_unit *unit)
{
	CPUX86State *env = unit->env;

	if (unit->tag_state != TAG_NONE || unit->nmi_withheld)
		unit->next_event = 0;
	else
		unit->next_event = MIN(unit->tag_at, unit->nmi_at);
	if (unit->next_event != NEVER) {
		env->hflags |= HF_IBS_MASK;
	} else if (env->hflags & HF_IBS_MASK) {
		env->hflags &= ~HF_IBS_MASK;
		/* The running block must not get chained to one of the other kind. */
		request(unit, CPU_INTERRUPT_EXITTB);
	}
}

static void send_nmi(struct ibs_unit *unit)
{
	uint32_t lvt = unit->lvt[unit->processor->lvt_entry];

	unit->nmi_at = NEVER;
	if (unit->nmi_repeats) {
		unit->nmi_repeats--;
		unit->nmi_at = unit->now + ERRATUM_420_GAP;
	}
	count_event(unit, IBS_COUNT_NMIS);
	if ((lvt & (LVT_MASKED | LVT_TYPE)) == LVT_TYPE_NMI)
		request(unit, CPU_INTERRUPT_NMI);
}

static void schedule_nmi(struct ibs_unit *unit)
{
	uint32_t delay = 0;

	unit->nmi_withheld = hostile_strikes(unit, LOST_NMI);
	if (unit->nmi_withheld)
		return;
	unit->nmi_withheld = hostile_strikes(unit, LATE_NMI);
	if (unit->nmi_withheld)
		delay = random_below(unit, 2 << random_below(unit, MAX_NMI_DELAY_SHIFT));
	unit->nmi_at = MIN(unit->nmi_at, unit->now + delay);
}

static void tag(struct ibs_unit *unit, uint64_t rip)
{
	unit->op = (struct tagged_op){ .rip = rip, .opcode = opcode_at(unit->env, rip) };
	unit->tag_state = TAG_RUNNING;
	count_from(unit, random_below(unit, RESEED_RANGE));
}

static void retire(struct ibs_unit *unit, uint64_t next_rip, bool may_flush)
{
	uint32_t count = current_count(unit);

	if (unit->tag_state == TAG_RUNNING)
		unit->op.next_rip = next_rip;
	unit->tag_state = TAG_NONE;
	if (may_flush && hostile_strikes(unit, FLUSHED_TAG)) {
		withhold(unit, period(unit) - count);
		return;
	}
	if (!sample_fill(unit)) {
		count_event(unit, IBS_COUNT_FILTERED);
		return;
	}
	count_event(unit, IBS_COUNT_SAMPLES);
	if (!(unit->regs[OP_CTL] & CTL_COUNT_OPS))
		count += extract64(unit->regs[OP_DATA], DATA_TAG_TO_RETIRE_SHIFT, 16);
	unit->regs[OP_CTL] |= CTL_VALID;
	count_from(unit, count);
	schedule_nmi(unit);
}

/* Cycle mode tags any op of the next dispatch group, so it does not lock on to a loop. */
static bool is_chosen(struct ibs_unit *unit)
{
	return (unit->regs[OP_CTL] & CTL_COUNT_OPS) || !random_below(unit, DISPATCH_GROUP);
}

static void __attribute__((noinline)) handle_event(struct ibs_unit *unit, uint64_t rip)
{
	if (unit->tag_state != TAG_NONE)
		retire(unit, rip, true);
	if (unit->nmi_withheld)
		withhold(unit, 1);
	if (unit->now >= unit->tag_at && is_chosen(unit))
		tag(unit, rip);
	if (unit->now >= unit->nmi_at)
		send_nmi(unit);
	plan(unit);
}

/* Runs before each instruction. */
void helper_ibs_op(CPUX86State *env, target_ulong rip)
{
	struct ibs_unit *unit = env->ibs;

	if (unlikely(++unit->now >= unit->next_event))
		handle_event(unit, rip);
}

/* In cycle mode an op takes one cycle, and a load that misses takes its share of the wait. */
void unit_stall(struct ibs_unit *unit, enum level level)
{
	if (is_counting(unit) && !(unit->regs[OP_CTL] & CTL_COUNT_OPS)) {
		unit->tag_at -= MIN(unit->tag_at, level_latency(level) / MISSES_IN_FLIGHT);
		plan(unit);
	}
}

void ibs_interrupt(CPUX86State *env, bool is_fault)
{
	struct ibs_unit *unit = env->ibs;

	if (!unit || unit->tag_state != TAG_RUNNING)
		return;
	unit->op.next_rip = env->eip;
	unit->tag_state = is_fault ? TAG_NONE : TAG_FINISHED;
}

/* The op clock stops in a halt, so nothing may be left waiting for it. */
void ibs_halt(CPUX86State *env)
{
	struct ibs_unit *unit = env->ibs;

	if (!(env->hflags & HF_IBS_MASK))
		return;
	if (unit->tag_state != TAG_NONE)
		retire(unit, env->eip, true);
	if (unit->nmi_at != NEVER)
		send_nmi(unit);
	plan(unit);
}

uint64_t unit_read_ctl(struct ibs_unit *unit)
{
	uint64_t ctl = unit->regs[OP_CTL];
	uint64_t count = current_count(unit);

	if (!is_counting(unit)) {
		if (is_hostile(unit, GARBAGE_COUNT))
			count = random_below(unit, BIT(count_bits(unit)));
	} else if (count >= period(unit) - period(unit) / 8 && hostile_strikes(unit, READ_RACE)) {
		/* Only a sample that is nearly due comes early: the rate stays about right. */
		tag(unit, unit->env->eip);
		retire(unit, 0, false);
		plan(unit);
	}
	return ctl | count << CTL_COUNT_SHIFT;
}

void unit_write_ctl(struct ibs_unit *unit, uint64_t value)
{
	uint32_t count = extract64(value, CTL_COUNT_SHIFT, count_bits(unit));

	if ((unit->regs[OP_CTL] & value & CTL_ENABLE) && is_hostile(unit, COUNT_LOAD))
		count = current_count(unit);
	if (is_counting(unit) && !(value & CTL_ENABLE) && erratum_strikes(unit, ERRATUM_420)) {
		unit->nmi_at = unit->now;
		unit->nmi_repeats = ERRATUM_420_NMIS - 1;
	}
	unit->regs[OP_CTL] = deposit64(value, CTL_COUNT_SHIFT, count_bits(unit), 0);
	unit->tag_state = TAG_NONE;
	unit->nmi_withheld = false;
	count_from(unit, count);
	plan(unit);
}

/* INIT and waking from suspend come here too: the registers survive neither. */
void ibs_reset(CPUX86State *env)
{
	struct ibs_unit *unit = env->ibs;

	if (!unit)
		return;
	memset(unit->regs, 0, sizeof(unit->regs));
	unit->regs[IBS_CONTROL] = CONTROL_LVT_VALID | unit->processor->lvt_entry;
	for (int entry = 0; entry < IBS_NR_LVTS; entry++)
		unit->lvt[entry] = LVT_MASKED;
	unit->tag_state = TAG_NONE;
	unit->nmi_at = NEVER;
	unit->nmi_repeats = 0;
	unit->nmi_withheld = false;
	count_from(unit, 0);
	plan(unit);
}
