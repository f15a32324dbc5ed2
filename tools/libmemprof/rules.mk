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

$(B)/lib/libmemprof-trace.so.1: $(TRACE_OBJ) tools/libmemprof/libmemprof-trace.map
	$(call say,LD)
	@$(link_library) $(TRACE_LIBS) -Wl,--gc-sections

$(LIBRARIES): %: %.1
	@ln -sf $(<F) $@
