/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Predicts a 64-bit thread's next memory accesses by interpreting a few of its
 * instructions on a copy of its registers.
 *
 * This is a pure function of the registers and of what the callback returns, so
 * it also builds on the host, where it is compared with the real processor. It
 * may answer "unknown". It may not answer wrongly.
 */
#ifndef MEMPROF_PREDICT_H
#define MEMPROF_PREDICT_H

#ifdef __KERNEL__
#include <linux/string.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <string.h>
#include <linux/types.h>
#endif

#define PREDICT_MAX_INSTRUCTIONS	32
#define PREDICT_MAX_ACCESSES		(2 * PREDICT_MAX_INSTRUCTIONS)
#define PREDICT_MAX_STORES		12

/* In the order of their encoding. */
enum {
	PREDICT_AX, PREDICT_CX, PREDICT_DX, PREDICT_BX,
	PREDICT_SP, PREDICT_BP, PREDICT_SI, PREDICT_DI,
	PREDICT_REGISTERS = 16
};

#define PREDICT_CF	0x001U
#define PREDICT_PF	0x004U
#define PREDICT_ZF	0x040U
#define PREDICT_SF	0x080U
#define PREDICT_OF	0x800U
#define PREDICT_STATUS	(PREDICT_CF | PREDICT_PF | PREDICT_ZF | PREDICT_SF | PREDICT_OF)

struct predict_value {
	__u64 bits;
	bool known;
};

struct predict_access {
	__u64 ip;
	__u64 address;
	__u8 width;	/* 0 if unknown */
	bool known;	/* the address */
	bool store;
	bool locked;
};

/* A store of the window, which later loads must see and the thread's memory must not. */
struct predict_store {
	__u64 address;
	struct predict_value value;
	unsigned int size;
};

/**
 * struct predict - the state of one prediction
 * @registers: set by the caller, and advanced
 * @ip: likewise
 * @flags: likewise
 * @fs_base: set by the caller
 * @gs_base: likewise
 * @read: copies up to @size bytes of the thread's memory, and returns how many
 * @known_registers: a bit for each
 * @known_flags: those of PREDICT_STATUS
 * @memory_unknown: a store went to an unknown address, or did not fit in @stores
 * @nr_stores: in @stores
 * @stores: oldest first
 * @nr_instructions: interpreted to their end
 * @nr_accesses: in @accesses
 * @accesses: in program order; the last may be of an instruction that ended the window
 * @code_start: the address of @code
 * @code_size: bytes in it
 * @code: the instructions last fetched
 */
struct predict {
	__u64 registers[PREDICT_REGISTERS];
	__u64 ip;
	__u32 flags;
	__u64 fs_base;
	__u64 gs_base;
	unsigned int (*read)(struct predict *p, __u64 address, void *to, unsigned int size);

	__u32 known_registers;
	__u32 known_flags;
	bool memory_unknown;
	unsigned int nr_stores;
	struct predict_store stores[PREDICT_MAX_STORES];
	unsigned int nr_instructions;
	unsigned int nr_accesses;
	struct predict_access accesses[PREDICT_MAX_ACCESSES];
	__u64 code_start;
	unsigned int code_size;
	__u8 code[96];
};

/*
 * Runs until @limit instructions, an unknown opcode, a branch on an unknown
 * value, an atomic or string instruction, or code that cannot be read.
 */
void memprof_predict(struct predict *p, unsigned int limit);

#endif
