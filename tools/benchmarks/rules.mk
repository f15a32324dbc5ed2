# SPDX-License-Identifier: GPL-2.0
# The programs that "make bench" runs. They are built with the tests, so that they cannot rot.

BENCH_PROGRAMS := $(B)/benchmarks/kernel-cost $(B)/benchmarks/measure
TEST_PROGRAMS += $(BENCH_PROGRAMS)

$(BENCH_PROGRAMS): $(B)/benchmarks/%: $(B)/obj/tools/benchmarks/%.o $(B)/obj/internal.a
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
