# SPDX-License-Identifier: GPL-2.0
# The programs that "make bench" runs. They are built with the tests, so that they cannot rot.

TEST_PROGRAMS += $(B)/benchmarks/kernel-cost

$(B)/benchmarks/kernel-cost: $(B)/obj/tools/benchmarks/kernel-cost.o $(B)/obj/internal.a
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
