# SPDX-License-Identifier: GPL-2.0
# The timer engine's interpreter, built for the host.

PREDICT_OBJ := $(call objects,$(wildcard drivers/memprof/predict/*.c))
TEST_PROGRAMS += $(addprefix $(B)/tests/programs/,step-compare predict-work predict-containers)

$(B)/tests/programs/step-compare: $(B)/obj/tools/tests/predict/step-compare.o $(PREDICT_OBJ)
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(B)/tests/programs/predict-work: $(B)/obj/tools/tests/predict/work.o
	$(call say,LD)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(B)/tests/programs/predict-containers: tools/tests/predict/containers.cc
	$(call say,CXX)
	@$(CXX) -O2 -Wall $(if $(WERROR),-Werror) -o $@ $<
