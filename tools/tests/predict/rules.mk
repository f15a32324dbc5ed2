# SPDX-License-Identifier: GPL-2.0
# The timer engine's interpreter, built for the host.

PREDICT_OBJ := $(call objects,$(wildcard drivers/memprof/predict/*.c))
TEST_PROGRAMS += $(B)/tests/programs/step-compare

$(B)/tests/programs/step-compare: $(B)/obj/tools/tests/predict/step-compare.o $(PREDICT_OBJ)
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^
