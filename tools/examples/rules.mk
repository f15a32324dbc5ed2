# SPDX-License-Identifier: GPL-2.0
# The examples. They use the libraries as any program would, and keep their frame pointers for -g.

EXAMPLES := $(patsubst tools/%.c,$(B)/%,$(wildcard tools/examples/*.c))
TOOLS += $(EXAMPLES)

$(B)/obj/tools/examples/%.o: ALL_CFLAGS += -g -fno-omit-frame-pointer

$(EXAMPLES): $(B)/%: $(B)/obj/tools/%.o | $(B)/lib/libmemprof.so $(B)/lib/libmemprof-trace.so
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< -pthread -Wl,--as-needed -L$(B)/lib -lmemprof \
		-lmemprof-trace -lnuma -Wl,-rpath,'$$ORIGIN/../lib'
