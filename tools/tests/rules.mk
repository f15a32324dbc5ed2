# SPDX-License-Identifier: GPL-2.0
# Builds the kselftest suite outside a kernel tree, into build/selftests.

include selftests/programs.mk

SELFTEST_LIB := $(patsubst selftests/%.c,%.o,$(wildcard selftests/lib/*.c))
SELFTEST_PROGRAMS := $(addprefix $(B)/selftests/, \
	$(SELFTESTS) $(SELFTESTS_32) $(SELFTESTS_BY_NAME) $(SELFTEST_TARGETS))
HARNESS := $(B)/gen/kselftest/kselftest_harness.h
SELFTEST_CC = $(CC) $(SELFTEST_CFLAGS) $(if $(WERROR),-Werror) -D_GNU_SOURCE -Iinclude/uapi \
	-isystem $(dir $(HARNESS))

TEST_PROGRAMS += $(SELFTEST_PROGRAMS)

.PHONY: selftests
selftests: $(SELFTEST_PROGRAMS)
	@:

$(HARNESS):
	$(call say,COPY)
	@tools/tests/harness $(@D)

$(B)/obj/selftests/64/%.o: selftests/%.c selftests/programs.mk | $(HARNESS)
	$(call say,CC)
	@$(SELFTEST_CC) -MMD -MP -c -o $@ $<

$(B)/obj/selftests/32/%.o: selftests/%.c selftests/programs.mk | $(HARNESS)
	$(call say,CC)
	@$(SELFTEST_CC) -m32 -MMD -MP -c -o $@ $<

$(filter-out %_32,$(SELFTEST_PROGRAMS)): $(B)/selftests/%: $(B)/obj/selftests/64/%.o \
		$(addprefix $(B)/obj/selftests/64/,$(SELFTEST_LIB))
	$(call say,LD)
	@$(SELFTEST_CC) -static -o $@ $^

$(filter %_32,$(SELFTEST_PROGRAMS)): $(B)/selftests/%_32: $(B)/obj/selftests/32/%.o \
		$(addprefix $(B)/obj/selftests/32/,$(SELFTEST_LIB))
	$(call say,LD)
	@$(SELFTEST_CC) -m32 -static -o $@ $^
