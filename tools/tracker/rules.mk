# SPDX-License-Identifier: GPL-2.0
# The allocation tracker. It runs inside malloc(), so it needs the C library
# alone, is bound before it starts, and never asks for thread-local storage.

TRACKER := $(B)/lib/libmemprof-heap.so
TRACKER_OBJ := $(call objects,$(call sources,tools/tracker))
TOOLS += $(TRACKER)

$(TRACKER_OBJ): ALL_CFLAGS += -fPIC -fvisibility=hidden -ftls-model=initial-exec \
	-fasynchronous-unwind-tables -fno-builtin-malloc -fno-plt

$(TRACKER): $(TRACKER_OBJ) $(call objects,tools/libmemprof/util/timens.c) tools/tracker/exports.map
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,defs,-z,nodelete \
		-Wl,--version-script=$(filter %.map,$^) -o $@ $(filter %.o,$^)
