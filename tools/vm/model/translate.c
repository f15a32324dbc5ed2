// SPDX-License-Identifier: GPL-2.0
/* Plants the model's calls in translated code. */
#include "qemu/osdep.h"
#include "hooks.h"
#include "exec/exec-all.h"
#include "tcg/tcg-op.h"

__thread bool ibs_translating;

void ibs_gen_op(TCGv rip)
{
	gen_helper_ibs_op(cpu_env, rip);
	tcg_temp_free(rip);
}

/* The model hears of an access after it, when a load may have overwritten its address. */
TCGv ibs_gen_copy_address(TCGv address)
{
	TCGv copy = tcg_temp_new();

	tcg_gen_mov_tl(copy, address);
	return copy;
}

void ibs_gen_access(TCGv copy, MemOpIdx oi, unsigned int direction)
{
	gen_helper_ibs_access(cpu_env, copy, tcg_constant_i32(oi), tcg_constant_i32(direction));
	tcg_temp_free(copy);
}
