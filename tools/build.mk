# SPDX-License-Identifier: GPL-2.0
# Builds user space into build/. Run from the top of the tree.
#
# Sources are found by their folder, so a new file needs no edit here. A part
# with rules of its own keeps them in a rules.mk, and adds to TOOLS or
# TEST_PROGRAMS.

B := build
VERSION := 1.0.0

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
INCLUDES := -D_GNU_SOURCE -DMEMPROF_VERSION='"$(VERSION)"' -Iinclude/uapi -Idrivers \
	-Itools/libmemprof/include -Itools/libmemprof -Itools/memprofctl -Itools -I$(B)/gen
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS)

sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(B)/obj/%.o,$(1))

# The part that is loaded into users' programs needs the C library alone.
CORE_SRC := $(call sources,tools/libmemprof/kernel) $(wildcard drivers/memprof/marshal*.c)
CORE_SRC := $(filter-out %_kunit.c,$(CORE_SRC))
TRACE_SRC := $(filter-out $(CORE_SRC),$(call sources,tools/libmemprof))
CTL_SRC := $(call sources,tools/memprofctl)
CORE_OBJ := $(call objects,$(CORE_SRC))
TRACE_OBJ := $(call objects,$(TRACE_SRC))
CTL_OBJ := $(call objects,$(CTL_SRC))

TRACE_LIBS := -ldw -lelf -liberty -lzstd -lxxhash -lm
CTL_LIBS := -lnuma -lpfm -lsqlite3 -lncursesw -llzo2
LIBS = -Wl,--as-needed $(CTL_LIBS) $(TRACE_LIBS) -pthread

TOOLS := $(B)/bin/memprofctl
UNIT_TESTS := $(patsubst tools/tests/%.c,$(B)/tests/%,$(wildcard tools/tests/unit/*.c))
HELPERS := $(patsubst tools/tests/%.c,$(B)/tests/%,$(wildcard tools/tests/programs/*.c))
TEST_PROGRAMS := $(UNIT_TESTS) $(HELPERS)

say = @printf '  %-5s %s\n' $(1) $@ >&2; mkdir -p $(@D)

.PHONY: tools test-programs
.SECONDARY:
.DELETE_ON_ERROR:
.DEFAULT_GOAL := tools

include $(sort $(wildcard tools/*/rules.mk tools/*/*/rules.mk))
include tools/install.mk

tools: $(TOOLS)
	@:
test-programs: $(TEST_PROGRAMS)
	@:

$(CORE_OBJ) $(TRACE_OBJ): ALL_CFLAGS += -fPIC -fno-semantic-interposition

$(B)/obj/%.o: %.c
	$(call say,CC)
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(B)/bin/memprofctl: $(CTL_OBJ) $(TRACE_OBJ) $(CORE_OBJ)
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# Tests link against everything but main().
$(B)/obj/internal.a: $(filter-out %/memprofctl/main.o,$(CTL_OBJ)) $(TRACE_OBJ) $(CORE_OBJ)
	$(call say,AR)
	@rm -f $@ && $(AR) qcsT $@ $^

$(B)/tests/%: $(B)/obj/tools/tests/%.o $(B)/obj/internal.a
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

-include $(shell find $(B)/obj -name '*.d' 2>/dev/null)
