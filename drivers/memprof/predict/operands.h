/* SPDX-License-Identifier: GPL-2.0 */
/* Registers, flags and memory of a prediction, each either known or not. */
#ifndef MEMPROF_PREDICT_OPERANDS_H
#define MEMPROF_PREDICT_OPERANDS_H

#include "decode.h"

#define MAX_VECTOR_SIZE	64

static inline struct predict_value known(__u64 bits)
{
	return (struct predict_value){ bits, true };
}

static inline struct predict_value unknown(void)
{
	return (struct predict_value){ 0, false };
}

static inline __u64 low_bytes(__u64 bits, unsigned int size)
{
	return bits & (~0ULL >> (64 - 8 * size));
}

static inline __s64 signed_bytes(__u64 bits, unsigned int size)
{
	return (__s64)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

static inline struct predict_value whole_register(const struct predict *p, unsigned int n)
{
	return (struct predict_value){ p->registers[n & 15], p->known_registers >> (n & 15) & 1 };
}

static inline void set_whole_register(struct predict *p, unsigned int n, struct predict_value v)
{
	n &= 15;
	p->registers[n] = v.bits;
	p->known_registers = (p->known_registers & ~(1U << n)) | v.known << n;
}

/* Without REX, byte registers 4 to 7 are the second bytes of the first four. */
static inline bool is_high_byte(const struct instruction *insn, unsigned int n, unsigned int size)
{
	return size == 1 && !insn->rex && n >= 4;
}

static inline struct predict_value get_register(const struct predict *p,
						const struct instruction *insn,
						unsigned int n, unsigned int size)
{
	bool high = is_high_byte(insn, n, size);
	struct predict_value v = whole_register(p, high ? n - 4 : n);

	v.bits = low_bytes(v.bits >> (high ? 8 : 0), size);
	return v;
}

static inline void set_register(struct predict *p, const struct instruction *insn,
				unsigned int n, struct predict_value v)
{
	v.bits = low_bytes(v.bits, insn->size);
	if (insn->size < 4) {
		unsigned int shift = is_high_byte(insn, n, insn->size) ? 8 : 0;
		struct predict_value old;

		n -= shift / 2;
		old = whole_register(p, n);
		v.bits = v.bits << shift | (old.bits & ~(low_bytes(~0ULL, insn->size) << shift));
		v.known &= old.known;
	}
	set_whole_register(p, n, v);
}

/* Of the flags that an instruction has @changed, those in @defined get their value. */
static inline void set_flags(struct predict *p, __u32 changed, __u32 defined, __u32 flags)
{
	p->flags = (p->flags & ~changed) | (flags & changed);
	p->known_flags = (p->known_flags & ~changed) | (defined & changed);
}

static inline void spoil_flags(struct predict *p)
{
	p->known_flags = 0;
}

struct predict_value memprof_predict_offset(const struct predict *p,
					    const struct instruction *insn);
struct predict_value memprof_predict_segment(const struct predict *p,
					     const struct instruction *insn,
					     struct predict_value offset);

/* Each lists an access of the instruction at p->ip. A @size of 0 is some vector's. */
struct predict_value memprof_predict_load(struct predict *p, struct predict_value address,
					  unsigned int size);
void memprof_predict_store(struct predict *p, struct predict_value address, unsigned int size,
			   struct predict_value value);

/* The arithmetic, by the operation's number in its opcode group. They set the flags. */
enum { ALU_ADD, ALU_OR, ALU_ADC, ALU_SBB, ALU_AND, ALU_SUB, ALU_XOR, ALU_CMP };
enum { SHIFT_ROL, SHIFT_ROR, SHIFT_SHL = 4, SHIFT_SHR, SHIFT_SAR = 7 };

struct predict_value memprof_predict_alu(struct predict *p, unsigned int operation,
					 struct predict_value a, struct predict_value b,
					 unsigned int size);
struct predict_value memprof_predict_shift(struct predict *p, unsigned int operation,
					   struct predict_value a, struct predict_value count,
					   unsigned int size);
struct predict_value memprof_predict_condition(const struct predict *p, unsigned int code);

#endif
