// SPDX-License-Identifier: GPL-2.0
/* Reads from a tagged instruction the little that its accesses do not tell. */
#include "qemu/osdep.h"
#include "unit.h"

#define LONGEST_INSTRUCTION	15
#define PREFIX_LOCK		0xf0

static bool is_prefix(CPUX86State *env, uint8_t byte)
{
	static const uint8_t legacy[] = {
		0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, PREFIX_LOCK, 0xf2, 0xf3
	};
	bool rex = (env->hflags & HF_CS64_MASK) && (byte & 0xf0) == 0x40;

	return rex || memchr(legacy, byte, sizeof(legacy));
}

struct opcode opcode_at(CPUX86State *env, uint64_t rip)
{
	uint8_t bytes[LONGEST_INSTRUCTION + 2] = {};
	struct opcode opcode = {};
	unsigned int at = 0;
	uint8_t next;

	/* This fails at an unmapped page, having read the bytes before it, which suffice. */
	cpu_memory_rw_debug(env_cpu(env), rip, bytes, LONGEST_INSTRUCTION, false);
	while (is_prefix(env, bytes[at]))
		opcode.locked |= bytes[at++] == PREFIX_LOCK;
	next = bytes[at + 1];

	switch (bytes[at]) {
	case 0x0f:		/* Jcc near */
		if ((next & 0xf0) == 0x80)
			opcode.conditional_length = at + 6;
		break;
	case 0x70 ... 0x7f:	/* Jcc short */
	case 0xe0 ... 0xe3:	/* LOOPcc, JrCXZ */
		opcode.conditional_length = at + 2;
		break;
	case 0x86 ... 0x87:	/* XCHG */
		opcode.locked = true;
		break;
	case 0xc2 ... 0xc3:	/* RET */
		opcode.is_return = true;
		break;
	case 0xe8 ... 0xe9:	/* CALL, JMP */
	case 0xeb:
		opcode.branch = true;
		break;
	case 0xff:		/* indirect CALL and JMP are /2 to /5 */
		opcode.branch = extract8(next, 3, 3) >= 2 && extract8(next, 3, 3) <= 5;
		break;
	}
	opcode.branch |= opcode.is_return || opcode.conditional_length;
	return opcode;
}
