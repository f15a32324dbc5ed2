# SPDX-License-Identifier: GPL-2.0
# The shared libraries. libmemprof talks to the kernel and needs the C library
# alone; libmemprof-trace reads traces. memprofctl links their objects directly.

CORE_UTIL_SRC := tools/libmemprof/util/timens.c
LIBRARIES := $(B)/lib/libmemprof.so $(B)/lib/libmemprof-trace.so
TOOLS += $(LIBRARIES)

link_library = $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),-z,defs,--as-needed \
	-Wl,--version-script=$(filter %.map,$^) -o $@ $(filter %.o,$^) -pthread

# It is never unloaded, since threads may still have to run its destructors.
$(B)/lib/libmemprof.so.1: $(CORE_OBJ) $(call objects,$(CORE_UTIL_SRC)) \
		tools/libmemprof/libmemprof.map
	$(call say,LD)
	@$(link_library) -Wl,-z,nodelete

# A trace holds its symbols, so reading one needs neither symbols/ nor elfutils.
$(B)/lib/libmemprof-trace.so.1: $(filter-out $(B)/obj/tools/libmemprof/symbols/%,$(TRACE_OBJ)) \
		tools/libmemprof/libmemprof-trace.map
	$(call say,LD)
	@$(link_library) -lzstd -lxxhash -Wl,--gc-sections

$(LIBRARIES): %: %.1
	@ln -sf $(<F) $@

# The tests run these two as 32-bit programs, which also proves that the library builds so.
PROGRAMS_32 := $(B)/tests/programs/known32 $(B)/tests/programs/library32
TEST_PROGRAMS += $(PROGRAMS_32)

$(B)/obj32/%.o: %.c
	$(call say,CC)
	@$(CC) -m32 $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(PROGRAMS_32): $(B)/%32: $(B)/obj32/tools/%.o \
		$(patsubst %.c,$(B)/obj32/%.o,$(CORE_SRC) $(CORE_UTIL_SRC))
	$(call say,LD)
	@$(CC) -m32 $(CFLAGS) $(LDFLAGS) -o $@ $^ -pthread

$(B)/tests/programs/library: $(B)/obj/tools/tests/programs/library.o $(B)/lib/libmemprof.so
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< -L$(B)/lib -lmemprof -Wl,-rpath,'$$ORIGIN/../../lib'

-include $(shell find $(B)/obj32 -name '*.d' 2>/dev/null)
