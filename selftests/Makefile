# SPDX-License-Identifier: GPL-2.0

include programs.mk

CFLAGS += $(SELFTEST_CFLAGS) -I.. $(KHDR_INCLUDES)
LDFLAGS += -static
LOCAL_HDRS += $(wildcard lib/*.h)

TEST_GEN_PROGS := $(SELFTESTS) $(SELFTESTS_32)
TEST_GEN_PROGS_EXTENDED := $(SELFTESTS_BY_NAME) $(SELFTEST_TARGETS)

include ../lib.mk

$(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED): $(wildcard lib/*.c)

$(OUTPUT)/%_32: %.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(LINK.c) -m32 $(filter %.c,$^) $(LDLIBS) -o $@
