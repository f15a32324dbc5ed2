// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "tracker/cfi.h"
#include "util/bisect.h"

#define REG_RBP		6
#define REG_RSP		7
#define REG_RETURN	16
#define MAX_REMEMBERED	8

/* Reads past the end give zeros. */
struct bytes {
	const uint8_t *at, *end;
};

struct row {
	struct frame_rule rule;
	bool returns;		/* the return address is where a call puts it */
};

struct machine {
	uint64_t location, target;
	uint64_t code_factor;
	int64_t data_factor;
	struct row row, initial, remembered[MAX_REMEMBERED];
	unsigned int nr_remembered;
};

struct search_table {
	uint8_t version, frame_encoding, count_encoding, entry_encoding;
	int32_t frame;
	uint32_t count;
	struct {
		int32_t start, description;
	} entries[];
};

static uint64_t read_fixed(struct bytes *in, size_t size)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size && in->at < in->end; i++)
		value |= (uint64_t)*in->at++ << 8 * i;
	return value;
}

static uint64_t read_leb(struct bytes *in, bool is_signed)
{
	unsigned int shift = 0;
	uint64_t value = 0, byte;

	do {
		byte = read_fixed(in, 1);
		value |= (byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 64);
	if (is_signed && byte & 0x40 && shift < 64)
		value |= ~0ULL << shift;
	return value;
}

static uint64_t read_unsigned(struct bytes *in)
{
	return read_leb(in, false);
}

static int64_t read_signed(struct bytes *in)
{
	return read_leb(in, true);
}

/* Only lengths are needed, and pointers are only skipped, so nothing is relocated. */
static uint64_t read_encoded(struct bytes *in, unsigned int encoding)
{
	switch (encoding & 7) {
	case DW_EH_PE_uleb128:
		return read_unsigned(in);
	case DW_EH_PE_udata2:
		return read_fixed(in, 2);
	case DW_EH_PE_udata4:
		return read_fixed(in, 4);
	default:
		return read_fixed(in, 8);
	}
}

static struct bytes read_block(struct bytes *in)
{
	uint64_t length = read_unsigned(in), left = in->end - in->at;
	struct bytes block = { in->at, in->at + (length < left ? length : left) };

	in->at = block.end;
	return block;
}

static struct bytes open_entry(const uint8_t *at)
{
	uint32_t length;

	memcpy(&length, at, sizeof(length));
	return (struct bytes){ at + 4, at + 4 + (length == UINT32_MAX ? 0 : length) };
}

/* @offset is from the CFA; 0 stands for every rule but "saved at an offset". */
static void set_saved(struct row *row, uint64_t reg, int64_t offset)
{
	if (reg == REG_RBP)
		row->rule.rbp_offset = -offset;
	else if (reg == REG_RETURN)
		row->returns = offset == -8;
}

static void restore(struct machine *m, uint64_t reg)
{
	if (reg == REG_RBP)
		m->row.rule.rbp_offset = m->initial.rule.rbp_offset;
	else if (reg == REG_RETURN)
		m->row.returns = m->initial.returns;
}

static enum cfa_base base_of(uint64_t reg)
{
	return reg == REG_RSP ? CFA_RSP : reg == REG_RBP ? CFA_RBP : CFA_UNKNOWN;
}

static void set_cfa_expression(struct frame_rule *rule, struct bytes expression)
{
	bool from_rbp = read_fixed(&expression, 1) == DW_OP_breg6;

	rule->cfa_offset = -read_signed(&expression);
	if (from_rbp && read_fixed(&expression, 1) == DW_OP_deref &&
	    expression.at == expression.end)
		rule->base = CFA_BELOW_RBP;
	else
		rule->base = CFA_UNKNOWN;
}

static bool execute_cfa(struct machine *m, unsigned int op, struct bytes *in)
{
	struct frame_rule *rule = &m->row.rule;

	if (op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_sf || op == DW_CFA_def_cfa_register)
		rule->base = base_of(read_unsigned(in));
	if (op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_offset)
		rule->cfa_offset = read_unsigned(in);
	else if (op == DW_CFA_def_cfa_sf || op == DW_CFA_def_cfa_offset_sf)
		rule->cfa_offset = read_signed(in) * m->data_factor;
	else if (op == DW_CFA_def_cfa_expression)
		set_cfa_expression(rule, read_block(in));
	else
		return op == DW_CFA_def_cfa_register;
	return true;
}

static bool execute(struct machine *m, struct bytes *in)
{
	unsigned int op = read_fixed(in, 1);
	uint64_t operand = op & 0x3f;

	switch (op & 0xc0 ?: op) {
	case DW_CFA_nop:
		return true;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		operand = read_fixed(in, 1 << (op - DW_CFA_advance_loc1));
		__attribute__((fallthrough));
	case DW_CFA_advance_loc:
		m->location += operand * m->code_factor;
		return true;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		operand = read_unsigned(in);
		__attribute__((fallthrough));
	case DW_CFA_offset:
		set_saved(&m->row, operand,
			  read_leb(in, op == DW_CFA_offset_extended_sf) * m->data_factor);
		return true;
	case DW_CFA_restore_extended:
		operand = read_unsigned(in);
		__attribute__((fallthrough));
	case DW_CFA_restore:
		restore(m, operand);
		return true;
	case DW_CFA_undefined:
	case DW_CFA_same_value:
		set_saved(&m->row, read_unsigned(in), 0);
		return true;
	case DW_CFA_register:
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		set_saved(&m->row, read_unsigned(in), 0);
		read_unsigned(in);
		return true;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		set_saved(&m->row, read_unsigned(in), 0);
		read_block(in);
		return true;
	case DW_CFA_GNU_args_size:
		read_unsigned(in);
		return true;
	case DW_CFA_remember_state:
		if (m->nr_remembered == MAX_REMEMBERED)
			return false;
		m->remembered[m->nr_remembered++] = m->row;
		return true;
	case DW_CFA_restore_state:
		if (!m->nr_remembered)
			return false;
		m->row = m->remembered[--m->nr_remembered];
		return true;
	default:
		return execute_cfa(m, op, in);
	}
}

static bool run(struct machine *m, struct bytes in)
{
	while (in.at < in.end && m->location <= m->target)
		if (!execute(m, &in))
			return false;
	return true;
}

/* Runs the part that descriptions share, and gives the encoding of their addresses. */
static bool run_common(struct machine *m, struct bytes in, unsigned int *encoding)
{
	const char *letters;
	struct bytes extra;

	read_fixed(&in, 5);	/* the id and the version */
	letters = (const char *)in.at;
	if (read_fixed(&in, 1) != 'z')
		return false;
	while (read_fixed(&in, 1))
		;
	m->code_factor = read_unsigned(&in);
	m->data_factor = read_signed(&in);
	if (read_unsigned(&in) != REG_RETURN)
		return false;
	extra = read_block(&in);
	*encoding = DW_EH_PE_absptr;
	while (*++letters) {
		unsigned int byte = read_fixed(&extra, 1);

		if (*letters == 'R')
			*encoding = byte;
		else if (*letters == 'P')
			read_encoded(&extra, byte);
		else if (*letters != 'L')
			return false;	/* a signal frame, for one */
	}
	return run(m, in);
}

/* The last entry that starts at or before @pc, or -1. */
static long search(const struct search_table *table, uint64_t pc)
{
	int64_t wanted = pc - (uintptr_t)table;

	if (table->version != 1 || (table->frame_encoding & 7) != DW_EH_PE_udata4 ||
	    table->count_encoding != DW_EH_PE_udata4 ||
	    table->entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return -1;
	return (long)bisect(i, table->count, table->entries[i].start <= wanted) - 1;
}

bool cfi_find_rule(const void *header, uint64_t pc, struct frame_rule *rule)
{
	const struct search_table *table = header;
	struct machine m = { .target = pc };
	long index = search(table, pc);
	const uint8_t *common;
	unsigned int encoding;
	struct bytes in;

	if (index < 0)
		return false;
	in = open_entry((const uint8_t *)header + table->entries[index].description);
	common = in.at;
	common -= read_fixed(&in, 4);
	if (in.at == in.end || !run_common(&m, open_entry(common), &encoding))
		return false;
	m.initial = m.row;
	m.location = (uintptr_t)header + table->entries[index].start;
	read_encoded(&in, encoding);
	if (pc - m.location >= read_encoded(&in, encoding))
		return false;
	read_block(&in);
	if (!run(&m, in))
		return false;
	*rule = m.row.rule;
	return m.row.returns;
}
