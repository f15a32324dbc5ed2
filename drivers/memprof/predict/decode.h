/* SPDX-License-Identifier: GPL-2.0 */
/* Splits an x86-64 instruction into its fields, if it is on the allow-list. */
#ifndef MEMPROF_PREDICT_DECODE_H
#define MEMPROF_PREDICT_DECODE_H

#include "predict.h"

#define MAX_INSTRUCTION_LENGTH	15
#define NO_REGISTER		0xff
#define RIP_REGISTER		0xfe

enum kind {
	K_UNKNOWN,
	K_NOP,
	K_ALU_TO_RM,	/* add to cmp; the operation is in the opcode */
	K_ALU_TO_REG,
	K_ALU_TO_AX,
	K_ALU_IMMEDIATE,
	K_TEST,
	K_TEST_AX,
	K_MOV_TO_RM,
	K_MOV_TO_REG,
	K_MOV_IMMEDIATE,
	K_MOV_TO_OPCODE_REG,
	K_ZERO_EXTEND,
	K_SIGN_EXTEND,
	K_WIDEN_AX,
	K_SIGN_TO_DX,
	K_LEA,
	K_XCHG,
	K_SHIFT,
	K_IMUL,
	K_UNARY,	/* F6 and F7 */
	K_INC_CALL,	/* FE and FF */
	K_CMOV,
	K_SET,
	K_BIT_TEST,
	K_BIT_COUNT,
	K_BSWAP,
	K_EXCHANGE_ADD,	/* and cmpxchg */
	K_PUSH,
	K_PUSH_IMMEDIATE,
	K_POP,
	K_LEAVE,
	K_BRANCH,
	K_JUMP,
	K_CALL,
	K_RETURN,
	K_STRING,
	K_BMI,
	K_VECTOR_LOAD,
	K_VECTOR_STORE,
	K_VECTOR_TO_REG,
	K_VECTOR_TO_RM,
	K_VECTOR_TO_FLAGS,
	K_VECTOR_TO_CX,	/* and the flags */
};

struct instruction {
	__s64 immediate;
	__s64 displacement;
	__u8 kind;
	__u8 length;
	__u8 map;		/* 0, or 1 to 3 for 0F, 0F 38 and 0F 3A */
	__u8 opcode;
	__u8 size;		/* of the operand, in bytes */
	__u8 prefix;		/* 0, 0x66, 0xf3 or 0xf2, also where VEX implies it */
	__u8 segment;		/* 0, 0x64 or 0x65 */
	__u8 reg;		/* ModRM.reg, extended */
	__u8 rm;		/* ModRM.rm or the opcode's register, if not @memory */
	__u8 extra;		/* VEX.vvvv */
	__u8 base;
	__u8 index;
	__u8 shift;
	bool memory;
	bool scale_unknown;	/* an EVEX displacement whose factor is not tabulated */
	bool rex;
	bool short_address;
	bool locked;
};

bool memprof_decode(struct instruction *insn, const __u8 *bytes, unsigned int available);

#endif
