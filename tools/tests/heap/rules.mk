# SPDX-License-Identifier: GPL-2.0
# Programs for the allocation tracker's tests, each linked in a way of its own.

HEAP_TESTS := $(B)/tests/programs/heap
HEAP_WORK := $(call objects,$(addprefix tools/tests/heap/,work.c chains.c hostile.c))
TEST_PROGRAMS += $(addprefix $(HEAP_TESTS),work work-static work-own new wrapper.so plugin.so)

$(HEAP_WORK): ALL_CFLAGS += -O2 -fno-builtin -fomit-frame-pointer -fno-optimize-sibling-calls

$(HEAP_TESTS)work-static: HEAP_LINK := -static
$(HEAP_TESTS)work-own: $(call objects,tools/tests/heap/own.c)
$(addprefix $(HEAP_TESTS),work work-static work-own): $(HEAP_WORK)
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(HEAP_LINK) -pthread -o $@ $^

$(HEAP_TESTS)new: tools/tests/heap/new.cc
	$(call say,CXX)
	@$(CXX) -std=c++17 -Wall -Wextra -g -no-pie -o $@ $<

$(HEAP_TESTS)plugin.so: tools/tests/heap/new.cc
	$(call say,CXX)
	@$(CXX) -std=c++17 -g -shared -fPIC -o $@ $<

$(HEAP_TESTS)wrapper.so: tools/tests/heap/wrapper.c
	$(call say,CC)
	@$(CC) $(ALL_CFLAGS) -shared -fPIC -o $@ $<
