# SPDX-License-Identifier: MIT
DPU_INFO := $(BUILD)/bin/dpu-info
SELF_TESTS := $(patsubst %.s,$(BUILD)/%,$(wildcard tools/dpu-info/*.s))

$(BUILD)/obj/tools/dpu-info/%.o: private OWN_CPPFLAGS += $(LIBDPU_CPPFLAGS)
$(call objects,tools/dpu-info/self-test.c): private OWN_CFLAGS += -Wa,-I$(BUILD)
$(call objects,tools/dpu-info/self-test.c): $(SELF_TESTS:=.v1A.dpu) $(SELF_TESTS:=.v1B.dpu)

$(DPU_INFO): private OWN_LIBS += $(LIBDPU_LIBS) -ljansson
$(DPU_INFO): $(call objects,$(wildcard tools/dpu-info/*.c) tools/lib/number.c tools/lib/output.c) $(LIBDPU)
	$(link)

all: $(DPU_INFO)
