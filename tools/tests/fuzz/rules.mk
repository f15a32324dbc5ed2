# SPDX-License-Identifier: GPL-2.0
# libFuzzer targets, with ASan and UBSan: "make -f tools/build.mk build/fuzz/NAME".
# Each names the sources that it needs as prerequisites, through fuzz_objects.

FUZZ_CC ?= clang
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

fuzz_objects = $(patsubst %.c,$(B)/obj/fuzz/%.o,$(call sources,$(1)))

$(B)/fuzz/trace: $(call fuzz_objects,$(addprefix tools/libmemprof/,util trace replay))
$(B)/fuzz/marshal: $(call fuzz_objects,drivers/memprof/marshal.c drivers/memprof/marshal_tables.c)
$(B)/fuzz/predict: $(call fuzz_objects,drivers/memprof/predict)
$(B)/fuzz/perf-data $(B)/fuzz/memprof: $(filter-out %/command.o,$(call fuzz_objects, \
	$(addprefix tools/libmemprof/,util trace replay symbols) \
	$(addprefix tools/memprofctl/,import convert)))

$(B)/obj/fuzz/%.o: %.c
	$(call say,CC)
	@$(FUZZ_CC) -std=gnu11 -w $(INCLUDES) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

# Where a kernel randomises addresses widely, a PIE may land on this ASan's heap.
$(B)/fuzz/%: $(B)/obj/fuzz/tools/tests/fuzz/%.o
	$(call say,LD)
	@$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -no-pie -o $@ $^ $(LIBS)
