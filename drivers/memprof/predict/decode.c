// SPDX-License-Identifier: GPL-2.0
/*
 * The allow-list and the decoder. The kernel's own knows nothing of loads and
 * stores, and its address evaluation misreads VEX and EVEX operands.
 */

#include "decode.h"

/* A form is a kind, and what follows the opcode. */
#define MODRM		0x0100
#define BYTE		0x0200	/* the operand is one byte */
#define IMM8		0x0400
#define IMM		0x0800	/* of the operand's size, 4 bytes at most */
#define STACK		0x1000	/* the operand is 8 bytes, and no prefix may change that */

#define ALU(base)								\
	[(base) + 0] = K_ALU_TO_RM | MODRM | BYTE, K_ALU_TO_RM | MODRM,		\
	K_ALU_TO_REG | MODRM | BYTE, K_ALU_TO_REG | MODRM,			\
	K_ALU_TO_AX | BYTE | IMM, K_ALU_TO_AX | IMM

static const __u16 one_byte[256] = {
	ALU(0x00), ALU(0x08), ALU(0x10), ALU(0x18), ALU(0x20), ALU(0x28), ALU(0x30), ALU(0x38),
	[0x50 ... 0x57] = K_PUSH | STACK,
	[0x58 ... 0x5f] = K_POP | STACK,
	[0x63] = K_SIGN_EXTEND | MODRM,
	[0x68] = K_PUSH_IMMEDIATE | STACK | IMM,
	[0x69] = K_IMUL | MODRM | IMM,
	[0x6a] = K_PUSH_IMMEDIATE | STACK | IMM8,
	[0x6b] = K_IMUL | MODRM | IMM8,
	[0x70 ... 0x7f] = K_BRANCH | STACK | IMM8,
	[0x80] = K_ALU_IMMEDIATE | MODRM | BYTE | IMM,
	[0x81] = K_ALU_IMMEDIATE | MODRM | IMM,
	[0x83] = K_ALU_IMMEDIATE | MODRM | IMM8,
	[0x84] = K_TEST | MODRM | BYTE, K_TEST | MODRM,
	[0x86] = K_XCHG | MODRM | BYTE, K_XCHG | MODRM,
	[0x88] = K_MOV_TO_RM | MODRM | BYTE, K_MOV_TO_RM | MODRM,
	[0x8a] = K_MOV_TO_REG | MODRM | BYTE, K_MOV_TO_REG | MODRM,
	[0x8d] = K_LEA | MODRM,
	[0x90 ... 0x97] = K_XCHG,
	[0x98] = K_WIDEN_AX, K_SIGN_TO_DX,
	[0xa4] = K_STRING | BYTE, K_STRING, K_STRING | BYTE, K_STRING,
	[0xa8] = K_TEST_AX | BYTE | IMM, K_TEST_AX | IMM,
	[0xaa] = K_STRING | BYTE, K_STRING, K_STRING | BYTE, K_STRING, K_STRING | BYTE, K_STRING,
	[0xb0 ... 0xb7] = K_MOV_TO_OPCODE_REG | BYTE | IMM,
	[0xb8 ... 0xbf] = K_MOV_TO_OPCODE_REG | IMM,
	[0xc0] = K_SHIFT | MODRM | BYTE | IMM8, K_SHIFT | MODRM | IMM8,
	[0xc3] = K_RETURN | STACK,
	[0xc6] = K_MOV_IMMEDIATE | MODRM | BYTE | IMM, K_MOV_IMMEDIATE | MODRM | IMM,
	[0xc9] = K_LEAVE | STACK,
	[0xd0] = K_SHIFT | MODRM | BYTE, K_SHIFT | MODRM, K_SHIFT | MODRM | BYTE, K_SHIFT | MODRM,
	[0xe8] = K_CALL | STACK | IMM, K_JUMP | STACK | IMM,
	[0xeb] = K_JUMP | STACK | IMM8,
	[0xf6] = K_UNARY | MODRM | BYTE, K_UNARY | MODRM,
	[0xfe] = K_INC_CALL | MODRM | BYTE, K_INC_CALL | MODRM,
};

/* Prefetches and hints are no accesses. 0F 1A and 1B, once MPX, are left out. */
static const __u16 legacy_0f[256] = {
	[0x0d] = K_NOP | MODRM,
	[0x18] = K_NOP | MODRM,
	[0x1e ... 0x1f] = K_NOP | MODRM,
	[0x40 ... 0x4f] = K_CMOV | MODRM,
	[0x80 ... 0x8f] = K_BRANCH | STACK | IMM,
	[0x90 ... 0x9f] = K_SET | MODRM | BYTE,
	[0xa3] = K_BIT_TEST | MODRM,
	[0xaf] = K_IMUL | MODRM,
	[0xb0] = K_EXCHANGE_ADD | MODRM | BYTE, K_EXCHANGE_ADD | MODRM,
	[0xb6 ... 0xb7] = K_ZERO_EXTEND | MODRM,
	[0xb8] = K_BIT_COUNT | MODRM,
	[0xba] = K_BIT_TEST | MODRM | IMM8,
	[0xbc ... 0xbd] = K_BIT_COUNT | MODRM,
	[0xbe ... 0xbf] = K_SIGN_EXTEND | MODRM,
	[0xc0] = K_EXCHANGE_ADD | MODRM | BYTE, K_EXCHANGE_ADD | MODRM,
	[0xc8 ... 0xcf] = K_BSWAP,
};

#define LOAD		(K_VECTOR_LOAD | MODRM)
#define STORE		(K_VECTOR_STORE | MODRM)
#define FULL		0x2000	/* EVEX scales a byte displacement by the vector or element */
#define PACKED		0x4000	/* likewise, but F3 and F2 make it a scalar */

/* Gathers, scatters, masked moves and the narrowing stores of AVX-512 are left out. */
static const __u16 vector[3][256] = {
	{
		[0x10] = LOAD | PACKED, STORE | PACKED, LOAD, STORE, LOAD, LOAD, LOAD, STORE,
		[0x28] = LOAD | PACKED, STORE | PACKED, LOAD, STORE | PACKED,
		[0x2c ... 0x2d] = K_VECTOR_TO_REG | MODRM,
		[0x2e ... 0x2f] = K_VECTOR_TO_FLAGS | MODRM,
		[0x50] = K_VECTOR_TO_REG | MODRM,
		[0x51 ... 0x59] = LOAD | PACKED,
		[0x5a ... 0x5b] = LOAD,
		[0x5c ... 0x5f] = LOAD | PACKED,
		[0x60 ... 0x6d] = LOAD | FULL,
		[0x6e] = LOAD, LOAD | FULL,
		[0x70 ... 0x73] = LOAD | IMM8 | FULL,
		[0x74 ... 0x76] = LOAD | FULL,
		[0x77] = K_NOP,
		[0x7c ... 0x7d] = LOAD,
		[0x7e] = K_VECTOR_TO_RM | MODRM, STORE | FULL,
		[0xc2] = LOAD | IMM8 | PACKED,
		[0xc4] = LOAD | IMM8, K_VECTOR_TO_REG | MODRM | IMM8, LOAD | IMM8 | PACKED,
		[0xd0 ... 0xd3] = LOAD,
		[0xd4] = LOAD | FULL, LOAD | FULL, STORE, K_VECTOR_TO_REG | MODRM,
		[0xd8 ... 0xe0] = LOAD | FULL,
		[0xe1 ... 0xe6] = LOAD,
		[0xe7] = STORE | FULL,
		[0xe8 ... 0xef] = LOAD | FULL,
		[0xf0 ... 0xf6] = LOAD,
		[0xf8 ... 0xfe] = LOAD | FULL,
	}, {
		[0x00 ... 0x0d] = LOAD,
		[0x0e ... 0x0f] = K_VECTOR_TO_FLAGS | MODRM,
		[0x10 ... 0x16] = LOAD,
		[0x17] = K_VECTOR_TO_FLAGS | MODRM,
		[0x18 ... 0x25] = LOAD,
		[0x26 ... 0x27] = LOAD | FULL,
		[0x28 ... 0x2b] = LOAD,
		[0x30 ... 0x36] = LOAD,
		[0x37 ... 0x40] = LOAD | FULL,
		[0x45 ... 0x47] = LOAD,
		[0x58 ... 0x5b] = LOAD,
		[0x78 ... 0x7c] = LOAD,
		[0x96 ... 0x9f] = LOAD,
		[0xa6 ... 0xaf] = LOAD,
		[0xb6 ... 0xbf] = LOAD,
		[0xdb ... 0xdf] = LOAD,
	}, {
		[0x00 ... 0x0f] = LOAD | IMM8,
		[0x14 ... 0x17] = K_VECTOR_TO_RM | MODRM | IMM8,
		[0x18] = LOAD | IMM8, STORE | IMM8,
		[0x1e ... 0x1f] = LOAD | IMM8 | FULL,
		[0x20 ... 0x22] = LOAD | IMM8,
		[0x25] = LOAD | IMM8 | FULL,
		[0x38] = LOAD | IMM8, STORE | IMM8,
		[0x3e ... 0x3f] = LOAD | IMM8 | FULL,
		[0x40 ... 0x46] = LOAD | IMM8,
		[0x4a ... 0x4c] = LOAD | IMM8,
		[0x60] = K_VECTOR_TO_FLAGS | MODRM | IMM8, K_VECTOR_TO_CX | MODRM | IMM8,
		[0x62] = K_VECTOR_TO_FLAGS | MODRM | IMM8, K_VECTOR_TO_CX | MODRM | IMM8,
	},
};

/* The bytes, and the fields that matter only until the operands are known. */
struct decoder {
	const __u8 *at;
	const __u8 *end;
	bool cut;
	bool vex;
	bool evex;
	bool broadcast;
	bool narrow;
	__u8 vector_size;
	__u8 wrxb;
};

static __s64 take(struct decoder *d, unsigned int size)
{
	__u64 value = 0;
	unsigned int i;

	if (d->end - d->at < size) {
		d->cut = true;
		return 0;
	}
	for (i = 0; i < size; i++)
		value |= (__u64)*d->at++ << 8 * i;
	return (__s64)(value << (64 - 8 * size)) >> (64 - 8 * size);
}

static __u8 take_byte(struct decoder *d)
{
	if (d->at < d->end)
		return *d->at++;
	d->cut = true;
	return 0;
}

/* Returns the first byte that is no prefix. */
static __u8 take_prefixes(struct decoder *d, struct instruction *insn)
{
	for (;;) {
		__u8 byte = take_byte(d);

		switch (byte) {
		case 0x66:
			d->narrow = true;
			insn->prefix = insn->prefix ?: byte;
			break;
		case 0xf2 ... 0xf3:
			insn->prefix = byte;
			break;
		case 0x64 ... 0x65:
			insn->segment = byte;
			break;
		case 0x67:
			insn->short_address = true;
			break;
		case 0xf0:
			insn->locked = true;
			break;
		case 0x26: case 0x2e: case 0x36: case 0x3e:
			break;
		case 0x40 ... 0x4f:
			insn->rex = true;
			d->wrxb = byte & 15;
			return take_byte(d);
		default:
			return byte;
		}
	}
}

/* Returns false for APX and for the maps beyond 0F 3A. */
static bool take_vex(struct decoder *d, struct instruction *insn, __u8 escape)
{
	static const __u8 implied[] = { 0, 0x66, 0xf3, 0xf2 };
	__u8 first = take_byte(d), last = first;

	d->vex = true;
	d->evex = escape == 0x62;
	if (escape == 0xc5) {
		insn->map = 1;
		d->wrxb = first & 0x80 ? 0 : 4;
	} else {
		last = take_byte(d);
		insn->map = first & (d->evex ? 15 : 31);
		d->wrxb = (last & 0x80) >> 4 | (first >> 5 ^ 7);
	}
	insn->prefix = implied[last & 3];
	insn->extra = (last >> 3 & 15) ^ 15;
	if (d->evex) {
		__u8 third = take_byte(d);

		d->vector_size = 16 << (third >> 5 & 3);
		d->broadcast = third & 0x10;
	}
	return insn->map >= 1 && insn->map <= 3 && (!d->evex || (last & 4));
}

static unsigned int escaped_form(const struct decoder *d, const struct instruction *insn)
{
	unsigned int opcode = insn->opcode, code = insn->map << 8 | opcode;

	if (!d->vex && insn->map == 1 && legacy_0f[opcode])
		return legacy_0f[opcode];
	if (code == 0x17e && insn->prefix == 0xf3)
		return LOAD;
	if (d->evex && insn->map == 2 && insn->prefix == 0xf3 && opcode != 0x26 && opcode != 0x27)
		return K_UNKNOWN;
	if (d->vex && !d->evex) {
		switch (code) {
		case 0x141 ... 0x14b:	/* on mask registers */
		case 0x190: case 0x192:
			return LOAD;
		case 0x191:
			return STORE;
		case 0x193:
			return K_VECTOR_TO_REG | MODRM;
		case 0x198 ... 0x199:
			return K_VECTOR_TO_FLAGS | MODRM;
		case 0x2f2 ... 0x2f3:
		case 0x2f5 ... 0x2f7:
			return K_BMI | MODRM;
		case 0x3f0:
			return K_BMI | MODRM | IMM8;
		}
	}
	return vector[insn->map - 1][opcode];
}

static unsigned int take_opcode(struct decoder *d, struct instruction *insn)
{
	__u8 byte = take_prefixes(d, insn);

	if (byte == 0xc4 || byte == 0xc5 || byte == 0x62) {
		if (insn->rex || insn->prefix || !take_vex(d, insn, byte))
			return K_UNKNOWN;
		byte = take_byte(d);
	} else if (byte == 0x0f) {
		byte = take_byte(d);
		insn->map = byte == 0x38 ? 2 : byte == 0x3a ? 3 : 1;
		if (insn->map > 1)
			byte = take_byte(d);
	}
	insn->opcode = byte;
	return insn->map ? escaped_form(d, insn) : one_byte[byte];
}

static void scale_displacement(const struct decoder *d, struct instruction *insn, unsigned int form)
{
	if (!(form & (FULL | PACKED)))
		insn->scale_unknown = insn->displacement;
	else if ((form & PACKED) && insn->prefix >= 0xf2)
		insn->displacement *= insn->prefix == 0xf2 ? 8 : 4;
	else if (d->broadcast)
		insn->displacement *= d->wrxb & 8 ? 8 : 4;
	else
		insn->displacement *= d->vector_size;
}

static void take_modrm(struct decoder *d, struct instruction *insn, unsigned int form)
{
	__u8 modrm = take_byte(d), mod = modrm >> 6, base = modrm & 7;

	insn->reg = (modrm >> 3 & 7) | (d->wrxb & 4) << 1;
	insn->rm = base | (d->wrxb & 1) << 3;
	if (mod == 3)
		return;

	insn->memory = true;
	insn->index = NO_REGISTER;
	if (base == 4) {
		__u8 sib = take_byte(d), index = (sib >> 3 & 7) | (d->wrxb & 2) << 2;

		base = sib & 7;
		insn->shift = sib >> 6;
		if (index != PREDICT_SP)
			insn->index = index;
	}
	insn->base = base | (d->wrxb & 1) << 3;

	if (mod == 0 && base == 5) {
		insn->base = (modrm & 7) == 4 ? NO_REGISTER : RIP_REGISTER;
		insn->displacement = take(d, 4);
	} else if (mod) {
		insn->displacement = take(d, mod == 1 ? 1 : 4);
		if (mod == 1 && d->evex)
			scale_displacement(d, insn, form);
	}
}

bool memprof_decode(struct instruction *insn, const __u8 *bytes, unsigned int available)
{
	struct decoder d = { .at = bytes };
	unsigned int form;

	d.end = bytes + (available < MAX_INSTRUCTION_LENGTH ? available : MAX_INSTRUCTION_LENGTH);
	memset(insn, 0, sizeof(*insn));
	form = take_opcode(&d, insn);
	insn->kind = form & 0xff;
	insn->size = form & BYTE ? 1 : d.wrxb & 8 ? 8 : d.narrow ? 2 : 4;

	if (form & MODRM)
		take_modrm(&d, insn, form);
	else
		insn->rm = (insn->opcode & 7) | (d.wrxb & 1) << 3;

	/* Two groups have members of another form. */
	if (insn->kind == K_UNARY && (insn->reg & 7) < 2)
		form |= IMM;
	if (insn->kind == K_INC_CALL && (insn->reg & 7) >= 2)
		form |= STACK;
	if (form & STACK) {
		if (insn->size < 4)
			return false;
		insn->size = 8;
	}

	if (form & IMM8)
		insn->immediate = take(&d, 1);
	else if (form & IMM)
		insn->immediate = take(&d, insn->size == 8 && insn->kind != K_MOV_TO_OPCODE_REG ?
					   4 : insn->size);
	insn->length = d.at - bytes;
	return insn->kind != K_UNKNOWN && !d.cut;
}
