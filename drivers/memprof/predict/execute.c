// SPDX-License-Identifier: GPL-2.0
/* What each kind of instruction does to a prediction. */

#include "operands.h"

/**
 * struct step - one instruction on its way through
 * @p: the prediction
 * @insn: its fields
 * @address: of its memory operand, as of before it changes any register
 * @next: where the thread goes on; unknown ends the window
 */
struct step {
	struct predict *p;
	struct instruction insn;
	struct predict_value address;
	struct predict_value next;
};

static struct predict_value get_sized_rm(struct step *s, unsigned int size)
{
	if (s->insn.memory)
		return memprof_predict_load(s->p, s->address, size);
	return get_register(s->p, &s->insn, s->insn.rm, size);
}

static struct predict_value get_rm(struct step *s)
{
	return get_sized_rm(s, s->insn.size);
}

static void set_rm(struct step *s, struct predict_value v)
{
	if (s->insn.memory)
		memprof_predict_store(s->p, s->address, s->insn.size, v);
	else
		set_register(s->p, &s->insn, s->insn.rm, v);
}

static struct predict_value get(struct step *s, unsigned int n)
{
	return get_register(s->p, &s->insn, n, s->insn.size);
}

static void set(struct step *s, unsigned int n, struct predict_value v)
{
	set_register(s->p, &s->insn, n, v);
}

static struct predict_value immediate(struct step *s)
{
	return known(low_bytes(s->insn.immediate, s->insn.size));
}

static struct predict_value alu(struct step *s, unsigned int operation,
				struct predict_value a, struct predict_value b)
{
	return memprof_predict_alu(s->p, operation, a, b, s->insn.size);
}

static void push(struct step *s, struct predict_value v)
{
	struct predict_value sp = whole_register(s->p, PREDICT_SP);

	sp.bits -= 8;
	memprof_predict_store(s->p, sp, 8, v);
	set_whole_register(s->p, PREDICT_SP, sp);
}

static struct predict_value pop(struct step *s)
{
	struct predict_value sp = whole_register(s->p, PREDICT_SP);
	struct predict_value v = memprof_predict_load(s->p, sp, 8);

	sp.bits += 8;
	set_whole_register(s->p, PREDICT_SP, sp);
	return v;
}

static void two_operands(struct step *s)
{
	struct instruction *insn = &s->insn;
	unsigned int operation = insn->opcode >> 3 & 7;
	struct predict_value a, b;

	if (insn->kind == K_ALU_TO_AX) {
		insn->rm = PREDICT_AX;
		a = get_rm(s);
		b = immediate(s);
	} else if (insn->kind == K_ALU_IMMEDIATE) {
		operation = insn->reg & 7;
		a = get_rm(s);
		b = immediate(s);
	} else if (!insn->memory && insn->rm == insn->reg &&
		   (operation == ALU_XOR || operation == ALU_SUB || operation == ALU_SBB)) {
		/* The result does not depend on the register, known or not. */
		a = known(0);
		b = a;
	} else if (insn->kind == K_ALU_TO_RM) {
		a = get_rm(s);
		b = get(s, insn->reg);
	} else {
		a = get(s, insn->reg);
		b = get_rm(s);
	}

	a = alu(s, operation, a, b);
	if (operation == ALU_CMP)
		return;
	if (insn->kind == K_ALU_TO_REG)
		set(s, insn->reg, a);
	else
		set_rm(s, a);
}

static void extend(struct step *s)
{
	unsigned int size = s->insn.map ? 1 + (s->insn.opcode & 1) : s->insn.size == 2 ? 2 : 4;
	struct predict_value v = get_sized_rm(s, size);

	if (s->insn.kind == K_SIGN_EXTEND)
		v.bits = signed_bytes(v.bits, size);
	set(s, s->insn.reg, v);
}

static void exchange(struct step *s)
{
	struct predict_value v;

	/* xchg %eax,%eax is the NOP, and does not clear the upper half. */
	if (s->insn.opcode == 0x90 && s->insn.rm == PREDICT_AX)
		return;
	v = get_rm(s);
	set_rm(s, get(s, s->insn.reg));
	set(s, s->insn.reg, v);
	s->insn.locked = s->insn.memory;
}

static void shift(struct step *s)
{
	struct predict_value count = known(s->insn.opcode < 0xd0 ? s->insn.immediate : 1);

	if (s->insn.opcode >= 0xd2)
		count = whole_register(s->p, PREDICT_CX);
	set_rm(s, memprof_predict_shift(s->p, s->insn.reg & 7, get_rm(s), count, s->insn.size));
}

static void multiply(struct step *s)
{
	struct predict_value a = get_rm(s);
	struct predict_value b = s->insn.map ? get(s, s->insn.reg) : immediate(s);

	set(s, s->insn.reg, (struct predict_value){ a.bits * b.bits, a.known && b.known });
	spoil_flags(s->p);
}

/* mul, imul, div and idiv on AX and DX. Those that would need a wide division stay unknown. */
static void wide_arithmetic(struct step *s, unsigned int operation, struct predict_value b)
{
	struct predict_value a = get(s, PREDICT_AX), d = get(s, PREDICT_DX);
	unsigned int size = s->insn.size;
	bool usable = size >= 4 && a.known && b.known;
	__u64 low, high;

	spoil_flags(s->p);
	if (usable && operation < 6) {
		unsigned __int128 product = (unsigned __int128)a.bits * b.bits;

		if (operation == 5)
			product = (__int128)signed_bytes(a.bits, size) * signed_bytes(b.bits, size);
		low = product;
		high = size == 8 ? product >> 64 : product >> 32;
	} else if (usable && d.known && !d.bits && b.bits &&
		   (operation == 6 || signed_bytes(a.bits | b.bits, size) >= 0)) {
		low = a.bits / b.bits;
		high = a.bits % b.bits;
	} else {
		set_whole_register(s->p, PREDICT_AX, unknown());
		set_whole_register(s->p, PREDICT_DX, unknown());
		return;
	}
	set(s, PREDICT_AX, known(low));
	set(s, PREDICT_DX, known(high));
}

static void unary(struct step *s)
{
	unsigned int operation = s->insn.reg & 7;
	struct predict_value v = get_rm(s);

	if (operation < 2)
		alu(s, ALU_AND, v, immediate(s));
	else if (operation == 2)
		set_rm(s, (struct predict_value){ ~v.bits, v.known });
	else if (operation == 3)
		set_rm(s, alu(s, ALU_SUB, known(0), v));
	else
		wide_arithmetic(s, operation, v);
}

static void increment_or_call(struct step *s)
{
	__u32 flags = s->p->flags, known_flags = s->p->known_flags;
	unsigned int operation = s->insn.reg & 7;
	struct predict_value target;

	switch (operation) {
	case 0 ... 1:
		set_rm(s, alu(s, operation ? ALU_SUB : ALU_ADD, get_rm(s), known(1)));
		set_flags(s->p, PREDICT_CF, known_flags, flags);
		break;
	case 2:
		target = get_rm(s);
		push(s, s->next);
		s->next = target;
		break;
	case 4:
		s->next = get_rm(s);
		break;
	case 6:
		push(s, get_rm(s));
		break;
	default:
		s->next = unknown();
	}
}

static void conditional_move(struct step *s)
{
	struct predict_value taken = memprof_predict_condition(s->p, s->insn.opcode);
	struct predict_value v = get_rm(s);

	set(s, s->insn.reg, !taken.known ? unknown() : taken.bits ? v : get(s, s->insn.reg));
}

static void bit_test(struct step *s)
{
	bool by_register = s->insn.opcode == 0xa3;
	struct predict_value bit = by_register ? get(s, s->insn.reg) : immediate(s), v;

	/* A register's bit number can reach far outside the operand. */
	s->address.known &= !by_register;
	v = get_rm(s);
	set_flags(s->p, PREDICT_STATUS, v.known && bit.known ? PREDICT_CF : 0,
		  v.bits >> (bit.bits & (8 * s->insn.size - 1)) & 1);
	if (!by_register && (s->insn.reg & 7) != 4)
		set_rm(s, unknown());
}

/* Only where every processor agrees: bsf and tzcnt of a value that is not 0. */
static void bit_count(struct step *s)
{
	struct predict_value v = get_rm(s);

	spoil_flags(s->p);
	if (s->insn.opcode == 0xbc && v.known && v.bits)
		set(s, s->insn.reg, known(__builtin_ctzll(v.bits)));
	else
		set_whole_register(s->p, s->insn.reg, unknown());
}

static void bit_manipulation(struct step *s)
{
	__u32 flags = s->p->flags, known_flags = s->p->known_flags;
	struct instruction *insn = &s->insn;
	struct predict_value v = get_rm(s);
	unsigned int operation;

	if (insn->opcode == 0xf0) {
		v = memprof_predict_shift(s->p, SHIFT_ROR, v, immediate(s), insn->size);
	} else if (insn->opcode == 0xf7 && insn->prefix) {
		operation = insn->prefix == 0x66 ? SHIFT_SHL :
			    insn->prefix == 0xf2 ? SHIFT_SHR : SHIFT_SAR;
		v = memprof_predict_shift(s->p, operation, v, get(s, insn->extra), insn->size);
	} else {
		if (insn->opcode == 0xf3 || insn->opcode == 0xf6)
			set(s, insn->extra, unknown());
		if (insn->opcode != 0xf3)
			set(s, insn->reg, unknown());
		spoil_flags(s->p);
		return;
	}
	/* rorx, shlx, shrx and sarx leave the flags alone. */
	set_flags(s->p, PREDICT_STATUS, known_flags, flags);
	set(s, insn->reg, v);
}

/* Gives the accesses of the next iteration, and ends the window. */
static void string(struct step *s)
{
	struct predict_value count = whole_register(s->p, PREDICT_CX);
	struct predict_value from = whole_register(s->p, PREDICT_SI);
	struct predict_value to = whole_register(s->p, PREDICT_DI);
	unsigned int opcode = s->insn.opcode & ~1, size = s->insn.size;

	s->next = unknown();
	if (s->insn.short_address || (s->insn.prefix >= 0xf2 && (!count.known || !count.bits)))
		return;
	if (opcode != 0xaa && opcode != 0xae)
		memprof_predict_load(s->p, memprof_predict_segment(s->p, &s->insn, from), size);
	if (opcode == 0xa4 || opcode == 0xaa)
		memprof_predict_store(s->p, to, size, unknown());
	else if (opcode != 0xac)
		memprof_predict_load(s->p, to, size);
}

/* Vector registers are not modelled: such an instruction has an address, and spoils its result. */
static void vector(struct step *s)
{
	unsigned int kind = s->insn.kind;

	if (!s->insn.memory && kind == K_VECTOR_TO_RM)
		set_whole_register(s->p, s->insn.rm, unknown());
	else if (s->insn.memory && (kind == K_VECTOR_TO_RM || kind == K_VECTOR_STORE))
		memprof_predict_store(s->p, s->address, 0, unknown());
	else if (s->insn.memory)
		memprof_predict_load(s->p, s->address, 0);

	if (kind == K_VECTOR_TO_REG)
		set_whole_register(s->p, s->insn.reg, unknown());
	if (kind == K_VECTOR_TO_CX)
		set_whole_register(s->p, PREDICT_CX, unknown());
	if (kind == K_VECTOR_TO_CX || kind == K_VECTOR_TO_FLAGS)
		spoil_flags(s->p);
}

static void execute(struct step *s)
{
	struct instruction *insn = &s->insn;
	struct predict_value v;

	switch (insn->kind) {
	case K_NOP:
		/* rdssp hides among the hints. */
		if (insn->opcode == 0x1e && !insn->memory && (insn->reg & 7) == 1)
			set_whole_register(s->p, insn->rm, unknown());
		break;
	case K_ALU_TO_RM ... K_ALU_IMMEDIATE:
		two_operands(s);
		break;
	case K_TEST:
		alu(s, ALU_AND, get_rm(s), get(s, insn->reg));
		break;
	case K_TEST_AX:
		alu(s, ALU_AND, get(s, PREDICT_AX), immediate(s));
		break;
	case K_MOV_TO_RM:
		set_rm(s, get(s, insn->reg));
		break;
	case K_MOV_TO_REG:
		set(s, insn->reg, get_rm(s));
		break;
	case K_MOV_IMMEDIATE:
	case K_MOV_TO_OPCODE_REG:
		/* The others in that group begin and abort transactions. */
		if (insn->reg & 7)
			s->next = unknown();
		else
			set_rm(s, immediate(s));
		break;
	case K_ZERO_EXTEND:
	case K_SIGN_EXTEND:
		extend(s);
		break;
	case K_WIDEN_AX:
		v = get(s, PREDICT_AX);
		v.bits = signed_bytes(v.bits, insn->size / 2);
		set(s, PREDICT_AX, v);
		break;
	case K_SIGN_TO_DX:
		v = get(s, PREDICT_AX);
		v.bits = signed_bytes(v.bits, insn->size) >> 63;
		set(s, PREDICT_DX, v);
		break;
	case K_LEA:
		set(s, insn->reg, insn->memory ? memprof_predict_offset(s->p, insn) : unknown());
		break;
	case K_XCHG:
		exchange(s);
		break;
	case K_SHIFT:
		shift(s);
		break;
	case K_IMUL:
		multiply(s);
		break;
	case K_UNARY:
		unary(s);
		break;
	case K_INC_CALL:
		increment_or_call(s);
		break;
	case K_CMOV:
		conditional_move(s);
		break;
	case K_SET:
		set_rm(s, memprof_predict_condition(s->p, insn->opcode));
		break;
	case K_BIT_TEST:
		bit_test(s);
		break;
	case K_BIT_COUNT:
		bit_count(s);
		break;
	case K_BSWAP:
		v = get_rm(s);
		v.bits = __builtin_bswap64(v.bits) >> (64 - 8 * insn->size);
		set_rm(s, insn->size < 4 ? unknown() : v);
		break;
	case K_EXCHANGE_ADD:
		set_rm(s, unknown());
		s->next = unknown();
		break;
	case K_PUSH:
		push(s, get_rm(s));
		break;
	case K_PUSH_IMMEDIATE:
		push(s, immediate(s));
		break;
	case K_POP:
		set_rm(s, pop(s));
		break;
	case K_LEAVE:
		set(s, PREDICT_SP, get(s, PREDICT_BP));
		set(s, PREDICT_BP, pop(s));
		break;
	case K_BRANCH:
		v = memprof_predict_condition(s->p, insn->opcode);
		s->next.bits += v.bits ? insn->immediate : 0;
		s->next.known = v.known;
		break;
	case K_CALL:
		push(s, s->next);
		s->next.bits += insn->immediate;
		break;
	case K_JUMP:
		s->next.bits += insn->immediate;
		break;
	case K_RETURN:
		s->next = pop(s);
		break;
	case K_STRING:
		string(s);
		break;
	case K_BMI:
		bit_manipulation(s);
		break;
	default:
		vector(s);
	}
}

static bool fetch(struct predict *p, struct instruction *insn)
{
	__u64 offset = p->ip - p->code_start;

	if (offset >= p->code_size || p->code_size - offset < MAX_INSTRUCTION_LENGTH) {
		p->code_start = p->ip;
		p->code_size = p->read(p, p->ip, p->code, sizeof(p->code));
		offset = 0;
	}
	return memprof_decode(insn, p->code + offset, p->code_size - offset);
}

void memprof_predict(struct predict *p, unsigned int limit)
{
	struct step s = { .p = p };

	p->known_registers = (1U << PREDICT_REGISTERS) - 1;
	p->known_flags = PREDICT_STATUS;
	p->memory_unknown = false;
	p->nr_stores = 0;
	p->nr_accesses = 0;
	p->code_size = 0;

	for (p->nr_instructions = 0; p->nr_instructions < limit; p->nr_instructions++) {
		unsigned int accesses = p->nr_accesses;

		if (!fetch(p, &s.insn))
			return;
		if (s.insn.memory)
			s.address = memprof_predict_segment(p, &s.insn,
							    memprof_predict_offset(p, &s.insn));
		s.next = known(p->ip + s.insn.length);
		execute(&s);

		/* What an atomic instruction finds is other threads' doing. */
		if (s.insn.locked && p->nr_accesses > accesses)
			p->accesses[accesses].locked = true;
		if (s.insn.locked || !s.next.known)
			return;
		p->ip = s.next.bits;
	}
}
