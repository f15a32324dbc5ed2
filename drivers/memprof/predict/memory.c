// SPDX-License-Identifier: GPL-2.0
/* Addresses, loads and stores of a prediction. Stores go to a private list. */

#include "operands.h"

struct predict_value memprof_predict_offset(const struct predict *p,
					    const struct instruction *insn)
{
	struct predict_value offset = known(0);

	if (insn->base == RIP_REGISTER)
		offset.bits = p->ip + insn->length;
	else if (insn->base != NO_REGISTER)
		offset = whole_register(p, insn->base);
	if (insn->index != NO_REGISTER) {
		struct predict_value index = whole_register(p, insn->index);

		offset.bits += index.bits << insn->shift;
		offset.known &= index.known;
	}
	offset.bits += insn->displacement;
	if (insn->short_address)
		offset.bits = (__u32)offset.bits;
	offset.known &= !insn->scale_unknown;
	return offset;
}

struct predict_value memprof_predict_segment(const struct predict *p,
					     const struct instruction *insn,
					     struct predict_value offset)
{
	if (insn->segment)
		offset.bits += insn->segment == 0x64 ? p->fs_base : p->gs_base;
	return offset;
}

static void list_access(struct predict *p, struct predict_value address, unsigned int size,
			bool store)
{
	struct predict_access *last = p->nr_accesses ? &p->accesses[p->nr_accesses - 1] : NULL;

	/* A read-modify-write is one access, and a store. */
	if (store && last && last->ip == p->ip && !last->store && last->address == address.bits)
		last->store = true;
	else if (p->nr_accesses < PREDICT_MAX_ACCESSES)
		p->accesses[p->nr_accesses++] = (struct predict_access){
			p->ip, address.bits, size, address.known, store
		};
}

struct predict_value memprof_predict_load(struct predict *p, struct predict_value address,
					  unsigned int size)
{
	unsigned int i = p->nr_stores;
	__u64 bits = 0;

	list_access(p, address, size, false);
	if (!size || !address.known || p->memory_unknown)
		return unknown();

	while (i--) {
		const struct predict_store *store = &p->stores[i];
		__u64 offset = address.bits - store->address;

		if (offset >= store->size && -offset >= size)
			continue;
		if (!store->value.known || offset >= store->size || offset + size > store->size)
			return unknown();
		return known(low_bytes(store->value.bits >> 8 * offset, size));
	}
	return p->read(p, address.bits, &bits, size) == size ? known(bits) : unknown();
}

void memprof_predict_store(struct predict *p, struct predict_value address, unsigned int size,
			   struct predict_value value)
{
	list_access(p, address, size, true);
	if (!address.known || p->nr_stores == PREDICT_MAX_STORES)
		p->memory_unknown = true;
	else
		p->stores[p->nr_stores++] = (struct predict_store){
			address.bits, value, size ?: MAX_VECTOR_SIZE
		};
}
