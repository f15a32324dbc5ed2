// SPDX-License-Identifier: GPL-2.0
/* Integer arithmetic and its flags. A flag that the architecture leaves undefined is unknown. */

#include "operands.h"

#define RESULT_FLAGS	(PREDICT_ZF | PREDICT_SF | PREDICT_PF)

static bool sign_of(__u64 bits, unsigned int size)
{
	return bits >> (8 * size - 1) & 1;
}

static __u32 result_flags(__u64 bits, unsigned int size)
{
	/* A table of the sixteen nibbles, with a 1 for each of even parity. */
	bool even = 0x9669 >> ((bits ^ bits >> 4) & 15) & 1;

	return (bits ? 0 : PREDICT_ZF) | (sign_of(bits, size) ? PREDICT_SF : 0) |
	       (even ? PREDICT_PF : 0);
}

struct predict_value memprof_predict_alu(struct predict *p, unsigned int operation,
					 struct predict_value a, struct predict_value b,
					 unsigned int size)
{
	bool uses_carry = operation == ALU_ADC || operation == ALU_SBB;
	__u64 carry = uses_carry && (p->flags & PREDICT_CF);
	__u64 carries = 0, overflows = 0;
	struct predict_value r;

	r.known = a.known && b.known && (!uses_carry || (p->known_flags & PREDICT_CF));
	switch (operation) {
	case ALU_ADD:
	case ALU_ADC:
		r.bits = a.bits + b.bits + carry;
		carries = (a.bits & b.bits) | ((a.bits | b.bits) & ~r.bits);
		overflows = (a.bits ^ r.bits) & (b.bits ^ r.bits);
		break;
	case ALU_OR:
		r.bits = a.bits | b.bits;
		break;
	case ALU_AND:
		r.bits = a.bits & b.bits;
		break;
	case ALU_XOR:
		r.bits = a.bits ^ b.bits;
		break;
	default:
		r.bits = a.bits - b.bits - carry;
		carries = (~a.bits & b.bits) | ((~a.bits | b.bits) & r.bits);
		overflows = (a.bits ^ b.bits) & (a.bits ^ r.bits);
	}
	r.bits = low_bytes(r.bits, size);
	set_flags(p, PREDICT_STATUS, r.known ? PREDICT_STATUS : 0,
		  result_flags(r.bits, size) | (sign_of(carries, size) ? PREDICT_CF : 0) |
		  (sign_of(overflows, size) ? PREDICT_OF : 0));
	return r;
}

struct predict_value memprof_predict_shift(struct predict *p, unsigned int operation,
					   struct predict_value a, struct predict_value count,
					   unsigned int size)
{
	unsigned int bits = 8 * size, n = count.bits & (size == 8 ? 63 : 31);
	struct predict_value r = a;
	bool carry;

	if (count.known && !n)
		return a;
	spoil_flags(p);
	if (!a.known || !count.known || n >= bits)
		return unknown();

	switch (operation) {
	case SHIFT_ROL:
		return known(low_bytes(a.bits << n | a.bits >> (bits - n), size));
	case SHIFT_ROR:
		return known(low_bytes(a.bits >> n | a.bits << (bits - n), size));
	case SHIFT_SHL:
		r.bits = a.bits << n;
		carry = a.bits >> (bits - n) & 1;
		break;
	case SHIFT_SHR:
	case SHIFT_SAR:
		r.bits = operation == SHIFT_SHR ? a.bits >> n :
						  (__u64)(signed_bytes(a.bits, size) >> n);
		carry = a.bits >> (n - 1) & 1;
		break;
	default:
		return unknown();
	}
	r.bits = low_bytes(r.bits, size);
	set_flags(p, PREDICT_STATUS, RESULT_FLAGS | PREDICT_CF,
		  result_flags(r.bits, size) | (carry ? PREDICT_CF : 0));
	return r;
}

/* @code is the low four bits of a jcc, setcc or cmovcc opcode. */
struct predict_value memprof_predict_condition(const struct predict *p, unsigned int code)
{
	static const __u16 uses[] = {
		PREDICT_OF, PREDICT_CF, PREDICT_ZF, PREDICT_CF | PREDICT_ZF, PREDICT_SF, PREDICT_PF,
		PREDICT_SF | PREDICT_OF, PREDICT_SF | PREDICT_OF | PREDICT_ZF,
	};
	unsigned int test = code >> 1 & 7;
	__u32 flags = p->flags & uses[test];

	/* "Less" is SF != OF, so those two cancel. */
	if ((flags & PREDICT_SF) && (flags & PREDICT_OF))
		flags &= PREDICT_ZF;
	return (struct predict_value){ !!flags ^ (code & 1), !(uses[test] & ~p->known_flags) };
}
